import { getHeapStatistics } from "node:v8";
import type { Game, GameTypes } from "../sim/game-types.ts";
import type { Accept } from "../stream/transport.ts";
import type { Listen } from "./process/runtime.ts";
import {
  type RoomServer,
  type ServeOptions,
  serveOn,
  type TypedServeOptions,
} from "./process/serve.ts";
import type { Server } from "./process/server.ts";
import { requireRuntime } from "./process/versions.ts";
import { type RelayOptions, relayOn } from "./relay/serve.ts";
import type { AnyDecision } from "./typed-authorize.ts";
import { fromEventData, wrapWebSocket } from "./upgrade.ts";

export type * from "./process/public-types.ts";
export type { RelayOptions };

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

const listen: Listen = async (address, fetch) => {
  const stopping = new AbortController();
  const server = Deno.serve(
    { ...address, signal: stopping.signal, onListen() {} },
    (request, info) =>
      fetch(request, {
        upgrade: (accept) => upgrade(request, accept),
        peer: () => info.remoteAddr.hostname,
      }),
  );
  return {
    port: server.addr.port,
    close() {
      stopping.abort();
      return server.finished;
    },
  };
};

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
  options?: TypedServeOptions<NoInfer<T>, Answer>,
): Promise<RoomServer<T>> {
  requireRuntime("Deno", version(), "serve");
  return serveOn(
    listen,
    game,
    (options ?? {}) as ServeOptions,
    getHeapStatistics().heap_size_limit,
  );
}

/**
 * Stands between clients and rooms that live elsewhere. Spectators of a room share one stream.
 *
 * @example
 * await serveRelay({ upstream: "https://my-game.example.workers.dev", hostname: "0.0.0.0" });
 */
export async function serveRelay(options: RelayOptions): Promise<Server> {
  requireRuntime("Deno", version(), "serveRelay");
  return relayOn(listen, options);
}
