import { createServer, IncomingMessage, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { getHeapStatistics } from "node:v8";
import { getRequestListener } from "@hono/node-server";
import { type WebSocket, WebSocketServer } from "ws";
import type { AnyDecision } from "../server/admission/typed-authorize.ts";
import { wrapWebSocket } from "../server/http/web-socket.ts";
import type { Game, GameTypes } from "../sim/game-types.ts";
import type { Accept, Socket } from "../stream/transport.ts";
import { type Fetch, type Listen, MAX_FRAME_BYTES } from "./process/runtime.ts";
import {
  type RoomServer,
  type ServeOptions,
  serveOn,
  type TypedServeOptions,
} from "./process/serve.ts";

export type * from "./process/public-types.ts";

/** The first byte of a whole binary message, and the longest whose second byte is its length. */
const BINARY = 0x82;
const MAX_SHORT_BYTES = 125;

let lastMessage: Uint8Array | undefined;
let lastFramed: Buffer;

/** A room sends the same bytes to all its sockets in a row, so they are framed once. */
function framed(message: Uint8Array): Buffer {
  if (message === lastMessage) return lastFramed;
  lastMessage = message;
  lastFramed = Buffer.allocUnsafe(2 + message.length);
  lastFramed[0] = BINARY;
  lastFramed[1] = message.length;
  lastFramed.set(message, 2);
  return lastFramed;
}

/**
 * Short messages go straight to the stream: `ws` would frame each anew, and write it in two parts.
 * Without compression it holds nothing back, so the order is kept.
 */
function wrap(socket: WebSocket, stream: Duplex): Socket {
  const wrapped = wrapWebSocket(socket as never);
  // Bun puts a module of its own in place of `ws`, which does not write to the stream.
  if (process.versions.bun) return wrapped;
  return {
    ...wrapped,
    send(bytes) {
      if (bytes.length > MAX_SHORT_BYTES) wrapped.send(bytes);
      else if (socket.readyState === socket.OPEN) stream.write(framed(bytes));
    },
  };
}

/** Node hands an upgrade over as a bare stream, so the routes are asked by hand. */
async function route(fetch: Fetch, incoming: IncomingMessage): Promise<Accept | Response> {
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [
    name,
    `${value}`,
  ]);
  const request = new Request(`http://${incoming.headers.host}${incoming.url}`, { headers });
  let accepted: Accept | undefined;
  const response = await fetch(request, {
    upgrade(accept) {
      accepted = accept;
      return new Response();
    },
    peer: () => incoming.socket.remoteAddress,
  });
  return accepted ?? response;
}

/** The adapter's stand-in for a request cannot be copied, as Hono's `bodyLimit` does with one in chunks. */
function copyable(request: Request): Request {
  if (!request.headers.has("transfer-encoding")) return request;
  const { url, method, headers, body } = request;
  return new Request(url, { method, headers, body, duplex: "half" } as RequestInit);
}

/**
 * Node hands every request that has an `Upgrade` header to the upgrade listener, as a bare stream with
 * no body. Java and `curl --http2` offer h2c on ordinary requests, so only a WebSocket counts as one.
 */
class Incoming extends IncomingMessage {
  get upgrade(): boolean {
    return this.method === "GET" && this.headers.upgrade?.toLowerCase() === "websocket";
  }

  set upgrade(_: boolean) {}
}

const listen: Listen = async ({ port, hostname }, fetch) => {
  const notAnUpgrade = () => new Response(null, { status: 426 });
  const server = createServer(
    { IncomingMessage: Incoming },
    getRequestListener(
      (request, { incoming }) =>
        fetch(copyable(request), {
          upgrade: notAnUpgrade,
          peer: () => incoming.socket.remoteAddress,
        }),
      { overrideGlobalObjects: false, autoCleanupIncoming: false },
    ),
  );
  // The next request on a connection comes after the rest of a body that was refused. The adapter's
  // own clean-up cuts the connection instead, once that takes half a second.
  server.on("request", (incoming, outgoing) =>
    outgoing.once(
      "finish",
      () => incoming.complete || incoming.removeAllListeners("data").resume(),
    ),
  );
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });

  async function upgrade(incoming: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    const outcome = await route(fetch, incoming);
    if (outcome instanceof Response) {
      const { status } = outcome;
      stream.end(
        `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n${await outcome.text()}`,
        () => stream.destroy(),
      );
      return;
    }
    sockets.handleUpgrade(incoming, stream, head, (socket) => {
      const { received, closed } = outcome(wrap(socket, stream));
      socket.on("message", (data: Buffer, binary) => received(binary ? data : data.toString()));
      socket.on("close", closed).on("error", closed);
    });
  }
  server.on("upgrade", (incoming, stream, head) => {
    stream.on("error", () => stream.destroy());
    upgrade(incoming, stream, head).catch(() => stream.destroy());
  });

  await new Promise<void>((resolve, reject) =>
    server.once("error", reject).listen(port, hostname, resolve),
  );
  return {
    port: (server.address() as AddressInfo).port,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
        for (const socket of sockets.clients) socket.terminate();
      }),
  };
};

/**
 * Hosts a game's rooms in this Node process.
 *
 * @throws `bad_option`, also if the port or the data folder is taken.
 * @example
 * const server = await serve(game, { port: 8787, publicDir: "public", dataDir: "data" });
 */
export const serve = <T extends GameTypes, Answer extends AnyDecision = AnyDecision>(
  game: Game<T>,
  options?: TypedServeOptions<NoInfer<T>, Answer>,
): Promise<RoomServer<T>> =>
  serveOn(listen, game, (options ?? {}) as ServeOptions, getHeapStatistics().heap_size_limit);
