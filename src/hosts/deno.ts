import { getHeapStatistics } from "node:v8";
import { isObject } from "../base/validate.ts";
import type { AnyDecision } from "../server/admission/typed-authorize.ts";
import { fromEventData, wrapWebSocket } from "../server/http/web-socket.ts";
import type { LogOptions } from "../server/log/log.ts";
import type { Game, GameTypes } from "../sim/game-types.ts";
import type { Accept } from "../stream/transport.ts";
import type { Listen } from "./process/runtime.ts";
import {
  type RoomServer,
  type ServeOptions,
  serveOn,
  type TypedServeOptions,
} from "./process/serve.ts";
import { type RelayOptions, relayOn } from "./process/serve-relay.ts";
import type { Server } from "./process/server.ts";
import { requireRuntime } from "./process/versions.ts";
import { DatagramEndpoint } from "./webtransport/endpoint.ts";
import type { DatagramOptions, WebTransportOptions } from "./webtransport/options.ts";

export type * from "./process/public-types.ts";
export type { DatagramOptions, RelayOptions, WebTransportOptions };

declare const Deno: {
  serve(
    options: object,
    handler: (
      request: Request,
      info: { remoteAddr: { hostname: string } },
    ) => Response | Promise<Response>,
  ): { addr: { port: number }; finished: Promise<void> };
  upgradeWebSocket(request: Request): { socket: WebSocket; response: Response };
};

/** Deno cannot limit a message's size as it arrives. The room refuses a long one once it is in. */
function upgrade(request: Request, accept: Accept): Response {
  const { socket, response } = Deno.upgradeWebSocket(request);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    const { received, closed } = accept(wrapWebSocket(socket));
    socket.onmessage = ({ data }) => received(fromEventData(data));
    socket.onclose = socket.onerror = closed;
  };
  return response;
}

const version = (): string | undefined => Object(globalThis).Deno?.version.deno;

const listenWith =
  (options: DatagramOptions & LogOptions): Listen =>
  async (address, fetch) => {
    let datagrams: DatagramEndpoint | undefined;
    const stopping = new AbortController();
    const server = Deno.serve(
      { ...address, signal: stopping.signal, onListen() {} },
      (request, info) =>
        fetch(request, {
          upgrade: (accept) => upgrade(request, datagrams?.offer(request, accept) ?? accept),
          peer: () => info.remoteAddr.hostname,
        }),
    );
    const { port } = server.addr;
    const close = (): Promise<void> => {
      datagrams?.close();
      stopping.abort();
      return server.finished;
    };
    if (options.webTransport === undefined) return { port, close };
    try {
      requireRuntime("Deno", version(), "webTransport");
      datagrams = await DatagramEndpoint.open(options.webTransport, { ...address, port }, options);
    } catch (thrown) {
      await close();
      throw thrown;
    }
    return { port, close };
  };

/** The options that every runtime takes. What is no object is left for their check to refuse. */
const common = <O>(options: O): O =>
  isObject(options) ? { ...options, webTransport: undefined } : options;

/**
 * Hosts a game's rooms in this Deno process. Not for Deno Deploy, which cannot keep a room's
 * players on one instance: run a relay there.
 *
 * @throws `bad_option`, also if the port or the data folder is taken.
 * @example
 * const server = await serve(game, { port: 8787, publicDir: "public", dataDir: "data" });
 */
export async function serve<T extends GameTypes, Answer extends AnyDecision = AnyDecision>(
  game: Game<T>,
  options?: TypedServeOptions<NoInfer<T>, Answer> & DatagramOptions,
): Promise<RoomServer<T>> {
  const given = (options ?? {}) as ServeOptions;
  requireRuntime("Deno", version(), "serve");
  return serveOn(listenWith(given), game, common(given), getHeapStatistics().heap_size_limit);
}

/**
 * Stands between clients and rooms that live elsewhere. Spectators of a room share one stream.
 *
 * @example
 * await serveRelay({ upstream: "https://my-game.example.workers.dev", hostname: "0.0.0.0" });
 */
export async function serveRelay(options: RelayOptions & DatagramOptions): Promise<Server> {
  requireRuntime("Deno", version(), "serveRelay");
  return relayOn(listenWith(options), common(options));
}
