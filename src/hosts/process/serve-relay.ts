import { anInteger, anything, checkFields, optional } from "../../base/validate.ts";
import type { AuthorizeAdmin } from "../../server/admission/access.ts";
import { countingRepeats } from "../../server/log/repeats.ts";
import { COMMON_OPTIONS, type ServerOptions } from "../../server/options.ts";
import { Relay } from "../../server/relay/relay.ts";
import { relayRoutes } from "../../server/relay/routes.ts";
import { Upstream } from "../../server/relay/upstream.ts";
import { addMetricsRoute, Metrics } from "./metrics.ts";
import { processPlatform } from "./platform.ts";
import type { Listen } from "./runtime.ts";
import { LISTEN_OPTIONS, type ListenOptions, type Server, startServer } from "./server.ts";

export interface RelayOptions
  extends ListenOptions,
    Pick<ServerOptions, "origins" | "relaySecret" | "log"> {
  /** The server that has the rooms, or another relay. */
  upstream: string | URL;
  /** Players and spectators together. Default: 10,000. */
  maxSockets?: number;
  /** Asked only about `GET /metrics`. The upstream decides on all else. */
  authorizeAdmin?: AuthorizeAdmin<undefined>;
}

export async function relayOn(listen: Listen, given: RelayOptions): Promise<Server> {
  checkFields("bad_option", "options", given, {
    ...LISTEN_OPTIONS,
    ...COMMON_OPTIONS,
    upstream: anything,
    maxSockets: optional(anInteger(1)),
  });
  const options = { ...given, log: countingRepeats(given) };
  const upstream = new Upstream(options.upstream, options);
  const relay = new Relay(upstream, options.maxSockets ?? 10_000);
  const metrics = new Metrics("relay");
  metrics.read = () => relay.readings;
  const platform = processPlatform(options, metrics);
  const routes = relayRoutes(options, platform, relay, upstream);
  addMetricsRoute(routes, options, platform, metrics);
  return startServer(listen, options, routes, metrics, relay);
}
