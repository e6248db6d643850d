import type { Context } from "hono";
import { type AddressOptions, type Source, sourceOf } from "../../server/admission/address.ts";
import { bearerToken, type Platform } from "../../server/http/platform.ts";
import { type LogOptions, writeLog } from "../../server/log/log.ts";
import type { Metrics } from "./metrics.ts";
import type { Bindings } from "./runtime.ts";
import type { ListenOptions } from "./server.ts";

/** What the routes of a process or a relay learn from a request's connection. */
export function processPlatform(
  options: Pick<ListenOptions, "trustProxy"> & AddressOptions & LogOptions,
  metrics: Metrics,
): Platform<undefined> {
  let warned = false;
  function sourceIn(c: Context): Source {
    const source = sourceOf(c.req.raw.headers, (c.env as Bindings).peer(), options);
    if (source.behind !== undefined && !warned) {
      warned = true;
      const message = `If ${source.address} is a proxy of yours, its players share its limits. Set trustProxy, or for a relay, relaySecret.`;
      writeLog(options, { level: "warn", event: "proxy_undeclared", roomId: "", message });
    }
    return source;
  }

  return {
    caller(c) {
      const { raw } = c.req;
      // Some runtimes take a request away at its upgrade.
      const isUpgrade = raw.headers.has("upgrade");
      const request = isUpgrade ? new Request(raw.url, { headers: raw.headers }) : raw;
      return { request, env: undefined, token: bearerToken(raw), ...sourceIn(c) };
    },
    upgrade: (c, accept) => (c.env as Bindings).upgrade(accept),
    refused: (code) => metrics.refused(code),
  };
}
