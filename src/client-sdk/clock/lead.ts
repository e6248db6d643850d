import { CLOCK_BEND } from "../../protocol/limits.ts";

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
/** The clock jumps to its target when it has been this far off for this long. */
const JUMP_MS = 150;
const JUMP_AFTER_MS = 1000;
const RETARGET_MS = 100;
/**
 * For this long after the start, an arrival that beats the lead by this much shows that those before
 * it had waited out a freeze at one end, such as a room's loading. The lead starts over from it.
 */
const START_MS = 1000;
const FALSE_START_MS = 60;
/** In that time, a clock that is further than this from a shared one is set to it at once. */
const SHARED_START_MS = 20;
/** With each ping, the best reading of the room's clock counts as if its round trip were this much longer. */
const READING_AGES_MS = 3;

/**
 * How much time to allow for a message, as the difference of two clocks: the receiver's on arrival
 * minus the sender's on sending. Neither clock's zero nor the one-way delay has to be known, and
 * since steering changes no measurement, nothing can oscillate.
 */
export class Lead {
  ms: number;
  /** What this link needs. */
  neededMs: number;
  /** How far past that the clock aims: forward to a shared clock, or back by an input delay. */
  shiftMs: number;
  /** With a shared clock: the room's time, less this machine's. */
  #roomMs: number | undefined;
  #readingRttMs = Infinity;
  #samples: (readonly [atMs: number, ms: number])[];
  #targetMs: number;
  #targetAtMs: number;
  #steeredAtMs: number;
  #nearAtMs: number;
  readonly #startedAtMs: number;

  constructor(firstMs: number, nowMs: number, shiftMs = 0) {
    this.#samples = [[nowMs, firstMs]];
    this.neededMs = firstMs + MARGIN_MS;
    this.shiftMs = shiftMs;
    this.ms = this.#targetMs = this.neededMs + shiftMs;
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
    if (atMs < this.#startedAtMs + START_MS && ms < this.ms - this.shiftMs - FALSE_START_MS) {
      this.#samples = [];
      this.neededMs = ms + MARGIN_MS;
      this.ms = this.#targetMs = this.neededMs + this.shiftMs;
    }
    this.#samples.push([atMs, ms]);
    while ((this.#samples[0]?.[0] as number) < atMs - WINDOW_MS) this.#samples.shift();
  }

  /**
   * Reads the room's clock from a ping that `observe` has had, taking the way there as half its round
   * trip. The quickest ping is the truest, unless a later one rules it out. Returns what the link needs.
   */
  readRoomClock(ms: number, rttMs: number): number {
    const roomMs = ms - rttMs / 2;
    this.#readingRttMs += READING_AGES_MS;
    const errorMs = Math.abs(roomMs - (this.#roomMs ?? Infinity));
    if (rttMs <= this.#readingRttMs || 2 * errorMs > rttMs) {
      this.#roomMs = roomMs;
      this.#readingRttMs = rttMs;
    }
    return this.neededMs - (this.#roomMs as number);
  }

  /** Between two calls of `steer` too, so that a view which is drawn more often moves evenly. */
  at(nowMs: number): number {
    const reach = CLOCK_BEND * (nowMs - this.#steeredAtMs);
    return this.ms + Math.max(-reach, Math.min(reach, this.#targetMs - this.ms));
  }

  /** `sharedMs` is how far ahead of its own clock the room wants this one. */
  steer(nowMs: number, sharedMs?: number): void {
    this.ms = this.at(nowMs);
    this.#steeredAtMs = nowMs;
    if (nowMs - this.#targetAtMs >= RETARGET_MS) {
      const sorted = Float64Array.from(this.#samples, ([, ms]) => ms).sort();
      const high = sorted[Math.floor(QUANTILE * sorted.length)] as number;
      this.neededMs = Math.min(high, this.bestMs + CAP_MS) + MARGIN_MS;
      this.#targetAtMs = nowMs;
    }
    const shares = sharedMs !== undefined && this.#roomMs !== undefined;
    if (shares) this.shiftMs = (this.#roomMs as number) + sharedMs - this.neededMs;
    this.#targetMs = this.neededMs + this.shiftMs;
    const offMs = Math.abs(this.#targetMs - this.ms);
    if (offMs < JUMP_MS) this.#nearAtMs = nowMs;
    const starts = shares && offMs > SHARED_START_MS && nowMs < this.#startedAtMs + START_MS;
    if (starts || nowMs - this.#nearAtMs > JUMP_AFTER_MS) this.ms = this.#targetMs;
  }
}
