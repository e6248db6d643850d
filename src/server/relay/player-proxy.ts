import type { Bytes } from "../../base/bytes.ts";
import { RollroomError } from "../../base/error.ts";
import { CLOSE_NORMAL, CLOSE_PASSING } from "../../protocol/closing.ts";
import { MAX_MESSAGE_BYTES } from "../../protocol/limits.ts";
import { MAX_LAG_BYTES, MAX_UNSENT_BYTES } from "../../stream/limits.ts";
import { refuse } from "../../stream/peer.ts";
import type { Socket, SocketHandlers } from "../../stream/transport.ts";
import { type UpstreamEvents, upstreamLost } from "./upstream.ts";

/** Pings pile up while the upstream connects, and no more than this of them. */
const MAX_WAITING = 64;

/** Joins a player's socket to one of its own upstream, where a room or a queue does all the judging. */
export function proxyPlayer(
  client: Socket,
  first: Bytes[],
  connect: (events: UpstreamEvents) => Socket,
  lost: () => RollroomError = upstreamLost,
): SocketHandlers {
  let waiting: Bytes[] | undefined = first;
  const end = (error?: RollroomError): void => {
    if (error) refuse(client, error);
    upstream.close(CLOSE_NORMAL, "");
  };
  const upstream = connect({
    opened() {
      for (const bytes of waiting ?? []) upstream.send(bytes);
      waiting = undefined;
    },
    received(data) {
      if (typeof data === "string") end(lost());
      else if (client.unsentBytes() < MAX_UNSENT_BYTES) client.send(data as Bytes);
      else end(new RollroomError("too_slow", "The client fell too far behind the room."));
    },
    closed(code) {
      // The room has said why, unless it never got to close the socket itself.
      if (code === CLOSE_NORMAL || (code >= 4000 && code <= CLOSE_PASSING)) client.close(code, "");
      else refuse(client, lost());
    },
  });
  return {
    received(data) {
      if (typeof data === "string" || data.length > MAX_MESSAGE_BYTES) {
        end(
          new RollroomError(
            "bad_message",
            `Messages are binary, of up to ${MAX_MESSAGE_BYTES} bytes.`,
          ),
        );
      } else if ((waiting?.length ?? 0) >= MAX_WAITING || upstream.unsentBytes() > MAX_LAG_BYTES) {
        end(lost());
      } else if (waiting) {
        waiting.push(new Uint8Array(data));
      } else {
        upstream.send(data as Bytes);
      }
    },
    closed: () => end(),
  };
}
