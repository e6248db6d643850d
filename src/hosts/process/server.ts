import { statSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import type { Awaitable } from "../../base/awaitable.ts";
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import { aFunction, anInteger, aString, optional, type Rule } from "../../base/validate.ts";
import { aTrustProxy, type TrustProxy } from "../../server/admission/address.ts";
import type { Metrics } from "./metrics.ts";
import type { Address, Fetch, Listen, Listener } from "./runtime.ts";

export interface App {
  fetch(request: Request, env: never): Response | Promise<Response>;
}

export interface ListenOptions {
  /** Default: 8787. With 0, any free port. */
  port?: number;
  /** Default: "127.0.0.1". Use "0.0.0.0" to let other machines in. */
  hostname?: string;
  /** A folder of static files, for the page. Files and folders that start with a dot are not served. */
  publicDir?: string;
  /**
   * How to find a client's address behind proxies: how many of them add to `X-Forwarded-For`, or
   * the name of the header that has it. Default: no header is believed.
   */
  trustProxy?: TrustProxy;
  /** Returns an app of your own with `routes` mounted in it, to be served instead. */
  mount?(routes: Hono): App;
}

export const LISTEN_OPTIONS: Record<keyof ListenOptions | "webTransport", Rule> = {
  port: optional(anInteger(0, 65_535)),
  hostname: optional(aString),
  publicDir: optional(aString),
  trustProxy: optional(aTrustProxy),
  mount: optional(aFunction),
  // The Deno adapter takes it out before this check.
  webTransport: optional(["left out, since only rollroom/deno can serve it", () => false]),
};

export interface Server {
  /** Like "http://127.0.0.1:8787". */
  readonly url: string;
  /** Stores every room, tells clients to reconnect, and stops. SIGTERM and SIGINT do the same. */
  close(): Promise<void>;
  /** What `GET /metrics` answers, for a program that serves it in a place of its own. */
  metrics(): Promise<string>;
}

/** @internal What stands behind a server's routes. */
export interface Service {
  /** Sees each request before the program's own app does. */
  intercept?(next: Fetch): Fetch;
  /** The server has started once this resolves. */
  listening?(address: Address): Promise<void>;
  /** The routes are served until it is done. */
  close(): Awaitable<void>;
}

/** Time for goodbyes to leave before their connections are cut. */
const FAREWELL_MS = 50;
type Signal = "SIGINT" | "SIGTERM" | "SIGBREAK";
const open = new Set<Server>();

async function closeAll(signal: Signal): Promise<void> {
  // A program with a handler of its own decides for itself when to exit.
  const alone = process.listenerCount(signal) === 1;
  await Promise.all([...open].map((server) => server.close()));
  if (alone) process.exit(0);
}

const HANDLERS = {
  SIGINT: () => void closeAll("SIGINT"),
  SIGTERM: () => void closeAll("SIGTERM"),
  SIGBREAK: () => void closeAll("SIGBREAK"),
};

/** Windows has no SIGTERM, and Deno throws there when asked to listen for it. */
const signals = (): Signal[] => ["SIGINT", process.platform === "win32" ? "SIGBREAK" : "SIGTERM"];

function withFiles(fetch: Fetch, publicDir: string): Fetch {
  const root = resolve(publicDir);
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    fail("bad_option", `options.publicDir must be a folder, and ${root} is not.`);
  }
  const files = new Hono()
    .get("*", (c, next) => (/[/\\]\./.test(c.req.path) ? c.notFound() : next()))
    .get("*", serveStatic({ root }));
  return async (request, env) => {
    const response = await fetch(request, env);
    if (response?.status !== 404) return response;
    const file = await files.fetch(request);
    return file.status === 404 ? response : file;
  };
}

/** @internal Serves `routes` until `close`, which first closes `service`. So does a failure to start. */
export async function startServer(
  listen: Listen,
  options: ListenOptions,
  routes: Hono,
  metrics: Metrics,
  service: Service,
): Promise<Server> {
  const { port = 8787, publicDir } = options;
  const hostname = options.hostname?.trim() ?? "127.0.0.1";
  let opened: Listener | undefined;
  try {
    const app = options.mount?.(routes) ?? routes;
    if (typeof app.fetch !== "function") {
      fail("bad_option", "options.mount must return an app that has fetch, such as a Hono.");
    }
    const ofApp: Fetch = (request, env) => app.fetch(request, env as never);
    const withPage = publicDir ? withFiles(ofApp, publicDir) : ofApp;
    const served = service.intercept?.(withPage) ?? withPage;
    const fetch: Fetch = (request, env) =>
      served(request, { ...env, upgrade: (accept) => env.upgrade(metrics.watch(accept)) });
    const listener = await listen({ port, hostname }, fetch).catch((thrown) => {
      if (thrown instanceof RollroomError) throw thrown;
      return fail("bad_option", `Could not listen on ${hostname}:${port}: ${messageOf(thrown)}`);
    });
    opened = listener;
    await service.listening?.({ hostname, port: listener.port });

    let closing: Promise<void> | undefined;
    const close = async (): Promise<void> => {
      await service.close();
      await new Promise((wake) => setTimeout(wake, FAREWELL_MS));
      await listener.close();
      open.delete(server);
      if (!open.size) for (const signal of signals()) process.off(signal, HANDLERS[signal]);
    };
    const host = { "0.0.0.0": "127.0.0.1", "::": "::1" }[hostname] ?? hostname;
    const server: Server = {
      url: `http://${host.includes(":") ? `[${host}]` : host}:${listener.port}`,
      metrics: () => metrics.text(),
      close: () => (closing ??= close()),
    };
    if (!open.size)
      for (const signal of signals()) process.prependListener(signal, HANDLERS[signal]);
    open.add(server);
    return server;
  } catch (thrown) {
    await service.close();
    await opened?.close();
    throw thrown;
  }
}
