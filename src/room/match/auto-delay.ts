import { framesIn, MAX_AUTO_DELAY_MS } from "../../protocol/limits.ts";

/** A step is taken once it has been wanted for this long. */
const STEP_MS = 1000;
/** A step down is wanted only if a path this much longer would want it too, so that it does not flap. */
const HYSTERESIS_MS = 8;

/**
 * The input delay of a shared clock that is set to "auto". It covers half of the longest way from one
 * player to another, and leaves half to rollback.
 */
export class AutoDelay {
  frames: number;
  /** The way that it wants to step: -1, 0 or 1. */
  trend = 0;
  readonly #tickRate: number;
  readonly #fallsFreelyUntilMs: number;
  #trendSinceMs = 0;

  /**
   * `formerFrames` is the delay that the pages have from before a restart, or 0. Without one it starts
   * from the first pings, which may have waited for a page or the room to load: see `settledAtMs`.
   */
  constructor(tickRate: number, pathMs: number, formerFrames: number, settledAtMs: number) {
    this.#tickRate = tickRate;
    this.frames = Math.min(formerFrames, this.#framesFor(Infinity)) || this.#framesFor(pathMs);
    this.#fallsFreelyUntilMs = formerFrames ? -Infinity : settledAtMs;
  }

  follow(pathMs: number, nowMs: number): void {
    const wanted = this.#framesFor(pathMs);
    if (nowMs < this.#fallsFreelyUntilMs) this.frames = Math.min(this.frames, wanted);
    const falls = this.#framesFor(pathMs + HYSTERESIS_MS) < this.frames;
    const trend = wanted > this.frames ? 1 : falls ? -1 : 0;
    if (trend !== this.trend) {
      this.trend = trend;
      this.#trendSinceMs = nowMs;
    } else if (nowMs - this.#trendSinceMs >= STEP_MS) {
      this.frames += trend;
      this.trend = 0;
    }
  }

  #framesFor(pathMs: number): number {
    return Math.max(1, framesIn(Math.min(pathMs / 2, MAX_AUTO_DELAY_MS), this.#tickRate));
  }
}
