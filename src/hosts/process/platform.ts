import type { Context } from "hono";
import { clientAddress } from "../../server/admission/address.ts";
import { bearerToken, type Platform } from "../../server/http/platform.ts";
import { type LogOptions, writeLog } from "../../server/log/log.ts";
import type { Metrics } from "./metrics.ts";
import type { Bindings } from "./runtime.ts";
import type { ListenOptions } from "./server.ts";

/** What the routes of a process or a relay learn from a request's connection. */
export function processPlatform(
  options: Pick<ListenOptions, "trustProxy"> & LogOptions,
  metrics: Metrics,
): Platform<undefined> {
  let warned = false;
  function addressOf(c: Context): string | undefined {
    const peer = (c.env as Bindings).peer();
    const address = clientAddress(c.req.raw.headers, peer, options.trustProxy);
    if (peer && !address && !warned) {
      warned = true;
      const message =
        "Requests come through a proxy, so limits by address are off. Set trustProxy.";
      writeLog(options, { level: "warn", event: "proxy_undeclared", roomId: "", message });
    }
    return address;
  }

  return {
    caller(c) {
      const { raw } = c.req;
      // Some runtimes take a request away at its upgrade.
      const isUpgrade = raw.headers.has("upgrade");
      const request = isUpgrade ? new Request(raw.url, { headers: raw.headers }) : raw;
      return { request, env: undefined, token: bearerToken(raw), address: addressOf(c) };
    },
    upgrade: (c, accept) => (c.env as Bindings).upgrade(accept),
    refused: (code) => metrics.refused(code),
  };
}
