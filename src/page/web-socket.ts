import { messageOf, RollroomError } from "../base/error.ts";
import { check, optional } from "../base/validate.ts";
import { beatAsBytes, beatAsText } from "../protocol/beat.ts";
import { MAX_TOKEN_LENGTH } from "../protocol/limits.ts";
import type { ClientSocket, SocketEvents } from "../stream/transport.ts";

/** Any class that behaves like the browser's WebSocket, such as the one in `ws`. */
export type WebSocketClass = new (url: string) => object;

export type Token = string | (() => string | undefined | Promise<string | undefined>);

/** A way to reach the room besides a plain WebSocket, such as `webTransport()`. */
export interface Transport {
  readonly transport: unique symbol;
}

/** @internal Fetches the token afresh, since it may have expired, and then opens the socket. */
export function openSocket(
  Socket: WebSocketClass,
  url: string,
  token: Token | undefined,
  events: SocketEvents,
): ClientSocket {
  let socket: WebSocket | undefined;
  let closed = false;
  const unreachable = (why: string): void =>
    events.lost(new RollroomError("unreachable", `No connection to ${url.split("?")[0]}: ${why}`));

  async function open(): Promise<void> {
    const text = await (typeof token === "function" ? token() : token);
    const fits = typeof text === "string" && text.length <= MAX_TOKEN_LENGTH;
    check(
      "bad_option",
      "token",
      text,
      optional([`a string of up to ${MAX_TOKEN_LENGTH} characters`, () => fits]),
    );
    if (closed) return;
    socket = new Socket(url) as WebSocket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => events.opened(text?.trim());
    socket.onmessage = ({ data }) => {
      const message = beatAsBytes(typeof data === "string" ? data : new Uint8Array(data));
      if (typeof message === "string") unreachable("it is no Rollroom server. Check the url.");
      else events.received(message);
    };
    socket.onclose = socket.onerror = () =>
      unreachable("check the url, and that the server is running.");
  }
  open().catch((thrown) =>
    thrown instanceof RollroomError ? events.lost(thrown) : unreachable(messageOf(thrown)),
  );

  return {
    send(bytes) {
      if (socket?.readyState === 1) socket.send(beatAsText(bytes));
    },
    close() {
      closed = true;
      socket?.close();
    },
  };
}
