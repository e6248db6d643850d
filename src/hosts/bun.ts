import type { AnyDecision } from "../server/admission/typed-authorize.ts";
import type { Game, GameTypes } from "../sim/game-types.ts";
import { MAX_UNSENT_BYTES } from "../stream/limits.ts";
import type { Accept, SocketHandlers } from "../stream/transport.ts";
import { type Listen, MAX_FRAME_BYTES } from "./process/runtime.ts";
import {
  type RoomServer,
  type ServeOptions,
  serveOn,
  type TypedServeOptions,
} from "./process/serve.ts";
import { type RelayOptions, relayOn } from "./process/serve-relay.ts";
import type { Server } from "./process/server.ts";
import { requireRuntime } from "./process/versions.ts";

export type * from "./process/public-types.ts";
export type { RelayOptions };

interface BunSocket {
  readonly data: { readonly accept: Accept; handlers?: SocketHandlers };
  send(bytes: Uint8Array): number;
  close(code: number, reason: string): void;
  getBufferedAmount(): number;
}

interface BunServer {
  readonly port: number;
  upgrade(request: Request, options: Pick<BunSocket, "data">): boolean;
  requestIP(request: Request): { address: string } | null;
  stop(closeConnections: boolean): Promise<void>;
}

declare const Bun: { serve(options: object): BunServer };

const version = (): string | undefined => Object(globalThis).Bun?.version;

const listen: Listen = async (address, fetch) => {
  const server = Bun.serve({
    ...address,
    fetch: (request: Request) =>
      fetch(request, {
        upgrade: (accept) =>
          new Response(null, { status: server.upgrade(request, { data: { accept } }) ? 200 : 400 }),
        peer: () => server.requestIP(request)?.address,
      }),
    websocket: {
      maxPayloadLength: MAX_FRAME_BYTES,
      // The room's own limit comes first, and says why it closes.
      backpressureLimit: 2 * MAX_UNSENT_BYTES,
      closeOnBackpressureLimit: true,
      open(socket: BunSocket) {
        socket.data.handlers = socket.data.accept({
          send: (bytes) => void socket.send(bytes),
          close: (code, reason) => socket.close(code, reason),
          unsentBytes: () => socket.getBufferedAmount(),
        });
      },
      message: (socket: BunSocket, data: Uint8Array | string) =>
        socket.data.handlers?.received(data),
      // Bun calls this from inside `socket.close`, and a room must not be re-entered.
      close: (socket: BunSocket) => queueMicrotask(() => socket.data.handlers?.closed()),
    },
  });
  // Not awaited: the promise can outlast sockets that were closed from this side.
  return { port: server.port, close: async () => void server.stop(true) };
};

/**
 * Hosts a game's rooms in this Bun process.
 *
 * @throws `bad_option`, also if the port or the data folder is taken.
 * @example
 * const server = await serve(game, { port: 8787, publicDir: "public", dataDir: "data" });
 */
export async function serve<T extends GameTypes, Answer extends AnyDecision = AnyDecision>(
  game: Game<T>,
  options?: TypedServeOptions<NoInfer<T>, Answer>,
): Promise<RoomServer<T>> {
  requireRuntime("Bun", version(), "serve");
  return serveOn(listen, game, (options ?? {}) as ServeOptions);
}

/**
 * Stands between clients and rooms that live elsewhere. Spectators of a room share one stream.
 *
 * @example
 * await serveRelay({ upstream: "https://my-game.example.workers.dev", port: 8788 });
 */
export async function serveRelay(options: RelayOptions): Promise<Server> {
  requireRuntime("Bun", version(), "serveRelay");
  return relayOn(listen, options);
}
