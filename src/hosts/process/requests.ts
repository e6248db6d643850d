// What the routes of a process ask of a request's connection.
import type { Context } from "hono";
import { clientAddress } from "../../server/admission/address.ts";
import { type LogOptions, writeLog } from "../../server/log/log.ts";
import type { Accept } from "../../stream/transport.ts";
import type { Bindings } from "./runtime.ts";
import type { ListenOptions } from "./server.ts";

export const upgrade = (c: Context, accept: Accept): Response =>
  (c.env as Bindings).upgrade(accept);

/** Gives each request's client address, and says once if an undeclared proxy hides it. */
export function addresses(options: ListenOptions & LogOptions): (c: Context) => string | undefined {
  let warned = false;
  return (c) => {
    const peer = (c.env as Bindings).peer();
    const address = clientAddress(c.req.raw.headers, peer, options.trustProxy);
    if (peer && !address && !warned) {
      warned = true;
      const message =
        "Requests come through a proxy, so limits by address are off. Set trustProxy.";
      writeLog(options, { level: "warn", event: "proxy_undeclared", roomId: "", message });
    }
    return address;
  };
}

/** The request without its connection, which some runtimes take away at the upgrade. */
export const detach = ({ url, headers }: Request): Request => new Request(url, { headers });
