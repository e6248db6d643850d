import { backoffMs, retry } from "../../base/backoff.ts";
import { type ErrorCode, hasCode } from "../../base/error.ts";
import type { ClientRoom } from "../../client-sdk/types.ts";
import type { Game } from "../../sim/game-types.ts";
import { type JoinOptions, joinWithKey } from "../join.ts";

/** After these no one knows whether the room has seated the player. */
const UNANSWERED: readonly ErrorCode[] = ["unreachable", "timeout", "restarting"];
const TRY_FOR_MS = 15_000;
/** Steady, since the seat is held for only a few seconds. */
const BACKOFF = { firstMs: 500, maxMs: 500 };

/**
 * Takes the seat that a room holds for `key`. It keeps asking that room until it has an answer,
 * since a player who went elsewhere without one could end up with two seats.
 */
export function takeReservedSeat(
  game: Game,
  options: JoinOptions,
  key: string,
): Promise<ClientRoom> {
  const untilMs = performance.now() + TRY_FOR_MS;
  return retry(
    () => joinWithKey(game, { ...options, create: false }, key),
    (thrown, retries) =>
      hasCode(thrown, UNANSWERED) &&
      performance.now() < untilMs &&
      backoffMs(BACKOFF, retries, Math.random),
  );
}
