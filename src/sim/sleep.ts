// A match's own time, and the game's wish for no more frames. src/room/match/sleep.ts acts on it.
import { checkFields, optional } from "../base/validate.ts";
import type { Game, SleepOptions } from "./game-types.ts";
import { MAX_SLEEP_DAYS } from "./limits.ts";

/** The part of a frame that says how the match has slept, and means to. */
export interface SleepState {
  /** In all, before this frame. */
  readonly sleptMs: number;
  /** Set if the game asked to sleep after this frame: the deadline, or Infinity. */
  readonly untilMs?: number | undefined;
}

interface Timed {
  readonly game: Game;
  readonly frame: number;
  readonly sleep?: SleepState | undefined;
}

/** `ctx.timeMs` on a simulation's frame, or on a later one that comes with no sleep before it. */
export const timeOf = ({ game, frame, sleep }: Timed, framesLater = 0): number =>
  ((frame + framesLater) * 1000) / game.tickRate + (sleep?.sleptMs ?? 0);

export const asksToSleep = ({ sleep }: Pick<Timed, "sleep">): boolean =>
  sleep?.untilMs !== undefined;

/** A new frame has asked for nothing yet. A match that has never slept has no such state at all. */
export function afterSleep(before: SleepState | undefined, ms = 0): SleepState | undefined {
  const sleptMs = (before?.sleptMs ?? 0) + ms;
  return sleptMs ? { sleptMs } : undefined;
}

/** The deadline of one call of `ctx.sleep`. @throws `bad_game` */
export function deadlineOf(simulation: Timed, options: SleepOptions = {}): number {
  const latestMs = timeOf(simulation) + MAX_SLEEP_DAYS * 86_400_000;
  checkFields("bad_game", "ctx.sleep's options", options, {
    untilMs: optional([
      `a time by ctx.timeMs, at most ${MAX_SLEEP_DAYS} days off`,
      (ms) => typeof ms === "number" && (ms <= latestMs || ms === Infinity),
    ]),
  });
  return Math.ceil(options.untilMs ?? Infinity);
}
