/** Arrivals older than this are forgotten. */
const WINDOW_MS = 5000;
/** The share of recent arrivals that the lead would have covered. */
const QUANTILE = 0.97;
/**
 * The lead goes at most this far above the best arrival of the last `FLOOR_MS`. A stall delays
 * everything in it by far more than any lead could cover, and says nothing about the next input.
 */
const CAP_MS = 100;
const FLOOR_MS = 2000;
const MARGIN_MS = 10;
/** How much faster or slower than real time the clock may run to reach its target. */
const BEND = 0.05;
/** It jumps instead when it has been this far off for this long. */
const JUMP_MS = 150;
const JUMP_AFTER_MS = 1000;
const RETARGET_MS = 100;
/**
 * For this long after the start, an arrival that beats the lead by this much shows that those before
 * it had waited out a freeze at one end, such as a room's loading. The lead starts over from it.
 */
const START_MS = 1000;
const FALSE_START_MS = 60;

/**
 * How much time to allow for a message, as the difference of two clocks: the receiver's on arrival
 * minus the sender's on sending. Neither clock's zero nor the one-way delay has to be known, and
 * since steering changes no measurement, nothing can oscillate.
 */
export class Lead {
  ms: number;
  #samples: (readonly [atMs: number, ms: number])[];
  #targetMs: number;
  #targetAtMs: number;
  #steeredAtMs: number;
  #nearAtMs: number;
  readonly #startedAtMs: number;

  constructor(firstMs: number, nowMs: number) {
    this.#samples = [[nowMs, firstMs]];
    this.ms = this.#targetMs = firstMs + MARGIN_MS;
    this.#targetAtMs = this.#steeredAtMs = this.#nearAtMs = this.#startedAtMs = nowMs;
  }

  /** The fastest recent arrival. */
  get bestMs(): number {
    const newest = this.#samples.at(-1)?.[0] as number;
    return Math.min(
      ...this.#samples.map(([atMs, ms]) => (atMs > newest - FLOOR_MS ? ms : Infinity)),
    );
  }

  observe(atMs: number, ms: number): void {
    if (atMs < this.#startedAtMs + START_MS && ms < this.ms - FALSE_START_MS) {
      this.#samples = [];
      this.ms = this.#targetMs = ms + MARGIN_MS;
    }
    this.#samples.push([atMs, ms]);
    while ((this.#samples[0]?.[0] as number) < atMs - WINDOW_MS) this.#samples.shift();
  }

  /** Between two calls of `steer` too, so that a view which is drawn more often moves evenly. */
  at(nowMs: number): number {
    const reach = BEND * (nowMs - this.#steeredAtMs);
    return this.ms + Math.max(-reach, Math.min(reach, this.#targetMs - this.ms));
  }

  steer(nowMs: number): void {
    this.ms = this.at(nowMs);
    this.#steeredAtMs = nowMs;
    if (nowMs - this.#targetAtMs >= RETARGET_MS) {
      const sorted = Float64Array.from(this.#samples, ([, ms]) => ms).sort();
      const high = sorted[Math.floor(QUANTILE * sorted.length)] as number;
      this.#targetMs = Math.min(high, this.bestMs + CAP_MS) + MARGIN_MS;
      this.#targetAtMs = nowMs;
    }
    if (Math.abs(this.#targetMs - this.ms) < JUMP_MS) this.#nearAtMs = nowMs;
    if (nowMs - this.#nearAtMs > JUMP_AFTER_MS) this.ms = this.#targetMs;
  }
}
