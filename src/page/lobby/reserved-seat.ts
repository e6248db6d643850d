import { type ErrorCode, RollroomError } from "../../base/error.ts";
import type { ClientRoom } from "../../client-sdk/types.ts";
import type { Game } from "../../sim/game-types.ts";
import { type JoinOptions, joinWithKey } from "../join.ts";

/** After these no one knows whether the room has seated the player. */
const UNANSWERED: readonly ErrorCode[] = ["unreachable", "timeout", "restarting"];
const TRY_FOR_MS = 15_000;
const RETRY_MS = 500;

export const hasCode = (thrown: unknown, codes: readonly ErrorCode[]): boolean =>
  thrown instanceof RollroomError && codes.includes(thrown.code);

/**
 * Takes the seat that a room holds for `key`. It keeps asking that room until it has an answer,
 * since a player who went elsewhere without one could end up with two seats.
 */
export async function takeReservedSeat(
  game: Game,
  options: JoinOptions,
  key: string,
): Promise<ClientRoom> {
  const untilMs = performance.now() + TRY_FOR_MS;
  for (;;) {
    try {
      return await joinWithKey(game, { ...options, create: false }, key);
    } catch (thrown) {
      if (!hasCode(thrown, UNANSWERED) || performance.now() >= untilMs) throw thrown;
    }
    await new Promise((wake) => setTimeout(wake, RETRY_MS * (1 - Math.random() / 2)));
  }
}
