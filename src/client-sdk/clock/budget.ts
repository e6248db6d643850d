import { clamp } from "../../sim/input/steps.ts";

const DEFAULT_BUDGET_MS = 6;
/** A frame over the budget gives up a share of the prediction: all of it, if it took this long. */
const GIVE_UP_MS = 128;
/** A frame within it takes back this much of a frame, so the picture runs 1% fast. */
const FALL = 0.01;
/** Or this, after a rollback in under half the budget. A page's first seconds are its slowest. */
const QUICK_FALL = 0.2;
/** The first frame of the level delays nothing, so a pause of the garbage collector goes unnoticed. */
const GRACE_FRAMES = 1;

/**
 * Keeps a slow device drawing. While predicting takes too long, the screen falls back from the
 * client's clock, so each rollback is shorter. Inputs leave when they would have, for the same frames:
 * the player sees their own that much later, and no one else sees a difference.
 */
export class PredictionBudget {
  /** How far the screen is behind the clock. */
  delayFrames = 0;
  /** On rollbacks, since the last frame. */
  spentMs = 0;
  readonly #budgetMs: number;
  #level = 0;

  constructor(budgetMs = DEFAULT_BUDGET_MS) {
    this.#budgetMs = budgetMs;
  }

  /** Once a frame, with how far the clock is past the confirmed frame. The screen stays past it too. */
  settle(aheadFrames: number): void {
    const { spentMs, delayFrames } = this;
    const rise = ((aheadFrames - delayFrames) * spentMs) / GIVE_UP_MS;
    const fall = spentMs && spentMs < this.#budgetMs / 2 ? QUICK_FALL : FALL;
    this.#level = clamp(this.#level + (spentMs > this.#budgetMs ? rise : -fall), 0, aheadFrames);
    this.delayFrames = Math.max(0, this.#level - GRACE_FRAMES);
    this.spentMs = 0;
  }
}
