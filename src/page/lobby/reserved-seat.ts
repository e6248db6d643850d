import { backoffMs, retry } from "../../base/backoff.ts";
import { type ErrorCode, hasCode } from "../../base/error.ts";
import type { ClientRoom } from "../../client-sdk/types.ts";
import type { Game } from "../../sim/game-types.ts";
import { type JoinOptions, joinWithKey } from "../join.ts";
import { NO_SEAT } from "../last-rematch.ts";
import type { QueueSocket } from "./queue-socket.ts";

/** After these no one knows whether the room has seated the player. */
export const UNANSWERED: readonly ErrorCode[] = ["unreachable", "timeout", "restarting"];
const TRY_FOR_MS = 15_000;
/** Steady, since the seat is held for only a few seconds. */
const BACKOFF = { firstMs: 500, maxMs: 500 };
/** Rooms that may refuse a player whom the queue sent. A match that is cancelled does not count. */
const MAX_REFUSALS = 8;

/**
 * Keeps asking a room that holds a seat until it has an answer, since a player who went elsewhere
 * without one could end up with two seats.
 */
export function untilAnswered<T>(join: () => Promise<T>): Promise<T> {
  const untilMs = performance.now() + TRY_FOR_MS;
  return retry(
    join,
    (thrown, retries) =>
      hasCode(thrown, UNANSWERED) &&
      performance.now() < untilMs &&
      backoffMs(BACKOFF, retries, Math.random),
  );
}

/** Takes the seat that a room holds for `key`. */
export const takeReservedSeat = (
  game: Game,
  options: JoinOptions,
  key: string,
): Promise<ClientRoom> =>
  untilAnswered(() => joinWithKey(game, { ...options, create: false }, key));

/** Goes to each room that the queue names, until one of them seats the player. */
export async function seatFromQueue<T>(
  place: QueueSocket,
  take: (roomId: string) => Promise<T>,
): Promise<T> {
  for (let refusals = 0; ; ) {
    const roomId = await place.next();
    try {
      const seat = await take(roomId);
      place.seated();
      return seat;
    } catch (thrown) {
      if (!hasCode(thrown, ["match_cancelled"])) refusals++;
      if (!hasCode(thrown, NO_SEAT) || refusals > MAX_REFUSALS) throw thrown;
    }
  }
}
