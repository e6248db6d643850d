import type { Context } from "hono";
import { aFunction, anInteger, anything, checkFields, optional } from "../../base/validate.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import type { Authorize } from "../../server/admission/access.ts";
import { guardPages, socketRoutes, withSlash } from "../../server/http/socket-routes.ts";
import { countingRepeats } from "../../server/log/repeats.ts";
import { GATE_OPTIONS, type ServerOptions } from "../../server/options.ts";
import { pathOfQueue, relayLobby } from "../../server/relay/lobby.ts";
import { Relay } from "../../server/relay/relay.ts";
import { fromAddress, passOn, Upstream } from "../../server/relay/upstream.ts";
import { addMetricsRoute, Metrics } from "./metrics.ts";
import { addresses, upgrade } from "./requests.ts";
import type { Listen } from "./runtime.ts";
import { LISTEN_OPTIONS, type ListenOptions, type Server, startServer } from "./server.ts";

export interface RelayOptions extends ListenOptions, Pick<ServerOptions, "origins" | "log"> {
  /** The server that has the rooms, or another relay. */
  upstream: string | URL;
  /** Players and spectators together. Default: 10,000. */
  maxSockets?: number;
  /** Asked only about `GET /metrics`, with the action "admin". The upstream decides on all else. */
  authorize?: Authorize<undefined>;
}

export async function relayOn(listen: Listen, given: RelayOptions): Promise<Server> {
  checkFields("bad_option", "options", given, {
    ...LISTEN_OPTIONS,
    ...GATE_OPTIONS,
    upstream: anything,
    maxSockets: optional(anInteger(1)),
    authorize: optional(aFunction),
  });
  const options = { ...given, log: countingRepeats(given) };
  const upstream = new Upstream(options.upstream, options);
  const relay = new Relay(upstream, options.maxSockets ?? 10_000);
  const address = addresses(options);
  const callerOf = (c: Context): Request => fromAddress(c.req.raw, address(c));
  const metrics = new Metrics("relay");
  metrics.read = () => relay.readings;
  const routes = socketRoutes(options, {
    refused: (code) => metrics.refused(code),
    address,
    upgrade,
    socket(c, roomId) {
      const request = callerOf(c);
      return upgrade(c, (socket) => relay.connect(socket, roomId, request));
    },
    queueSocket(c, queue) {
      const request = callerOf(c);
      const url = upstream.lobbyUrl(`${pathOfQueue(queue)}/socket`, request).replace("http", "ws");
      return upgrade(c, (socket) => relay.connect(socket, "", request, url));
    },
  });
  // This is also how a relay further down authorizes its spectators.
  guardPages(routes, options, "/rooms/:id").on("GET", withSlash("/rooms/:id"), async (c) => {
    return passOn(await upstream.status(normalizeRoomId(c.req.param("id")), callerOf(c)));
  });
  relayLobby(routes, options, upstream, address);
  addMetricsRoute(routes, options, metrics);
  return startServer(listen, options, routes, metrics, () => relay.close());
}
