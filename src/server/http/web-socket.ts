import { quietly, type RollroomError } from "../../base/error.ts";
import { beatAsBytes } from "../../protocol/beat.ts";
import { refuse } from "../../stream/peer.ts";
import type { Accept, Socket } from "../../stream/transport.ts";

/** A browser cannot read why an upgrade failed, so a refusal is spoken over the socket. */
export const refusing =
  (error: RollroomError): Accept =>
  (socket) => {
    refuse(socket, error);
    return { received() {}, closed() {} };
  };

export const fromEventData = (data: string | ArrayBuffer): Uint8Array | string =>
  typeof data === "string" ? beatAsBytes(data) : new Uint8Array(data);

/** A socket that the other end has closed may throw on use, and its close event is on the way. */
export function wrapWebSocket(
  socket: Pick<WebSocket, "send" | "close" | "bufferedAmount">,
): Socket {
  return {
    send: (bytes) => quietly(() => socket.send(bytes)),
    close: (code, reason) => quietly(() => socket.close(code, reason)),
    unsentBytes: () => socket.bufferedAmount ?? 0,
  };
}
