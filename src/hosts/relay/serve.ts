import { anInteger, anything, checkFields, optional } from "../../base/validate.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import { GATE_OPTIONS, type ServerOptions } from "../options.ts";
import { addresses, detach, upgrade } from "../process/requests.ts";
import type { Listen } from "../process/runtime.ts";
import { LISTEN_OPTIONS, type ListenOptions, type Server, startServer } from "../process/server.ts";
import { guardPages, socketRoutes, withSlash } from "../socket-routes.ts";
import { pathOfQueue, relayLobby } from "./lobby.ts";
import { Relay } from "./relay.ts";
import { passOn, Upstream } from "./upstream.ts";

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
  const address = addresses(options);
  const routes = socketRoutes(options, {
    address,
    upgrade,
    socket(c, roomId) {
      const request = detach(c.req.raw);
      return upgrade(c, (socket) => relay.connect(socket, roomId, request));
    },
    queueSocket(c, queue) {
      const request = detach(c.req.raw);
      const url = upstream.lobbyUrl(`${pathOfQueue(queue)}/socket`, request).replace("http", "ws");
      return upgrade(c, (socket) => relay.connect(socket, "", request, url));
    },
  });
  // This is also how a relay further down authorizes its spectators.
  guardPages(routes, options, "/rooms/:id").on("GET", withSlash("/rooms/:id"), async (c) => {
    return passOn(await upstream.status(normalizeRoomId(c.req.param("id")), c.req.raw));
  });
  relayLobby(routes, options, upstream, address);
  return startServer(listen, options, routes, () => relay.close());
}
