import { anInteger, anything, checkFields, optional } from "../../base/validate.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import { GATE_OPTIONS, type ServerOptions } from "../options.ts";
import { addresses, detach, upgrade } from "../process/requests.ts";
import type { Listen } from "../process/runtime.ts";
import { LISTEN_OPTIONS, type ListenOptions, type Server, startServer } from "../process/server.ts";
import { guardPages, socketRoutes, withSlash } from "../socket-routes.ts";
import { Relay } from "./relay.ts";
import { Upstream } from "./upstream.ts";

export interface RelayOptions extends ListenOptions, Pick<ServerOptions, "origins" | "log"> {
  /** The server that has the rooms, or another relay. */
  upstream: string | URL;
  /** Players and spectators together. Default: 10,000. */
  maxSockets?: number;
}

export async function relayOn(listen: Listen, options: RelayOptions): Promise<Server> {
  checkFields("bad_option", "options", options, {
    ...LISTEN_OPTIONS,
    ...GATE_OPTIONS,
    upstream: anything,
    maxSockets: optional(anInteger(1)),
  });
  const upstream = new Upstream(options.upstream);
  const relay = new Relay(upstream, options.maxSockets ?? 10_000);
  const routes = socketRoutes(options, {
    address: addresses(options),
    upgrade,
    socket(c, roomId) {
      const request = detach(c.req.raw);
      return upgrade(c, (socket) => relay.connect(socket, roomId, request));
    },
  });
  // This is also how a relay further down authorizes its spectators.
  guardPages(routes, options, "/rooms/:id").on("GET", withSlash("/rooms/:id"), async (c) => {
    const response = await upstream.status(normalizeRoomId(c.req.param("id")), c.req.raw);
    return new Response(response.body, {
      status: response.status,
      headers: { "Content-Type": "application/json" },
    });
  });
  return startServer(listen, options, routes, () => relay.close());
}
