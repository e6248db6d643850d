import { malformed } from "../../base/bytes.ts";
import type { Values } from "../../sim/input/layout.ts";
import type { InputEntry } from "../../sim/input/queue.ts";
import { mapDelays, PRESENT, STAMP_STEPS, type ViewStamp } from "../../sim/input/stamp.ts";
import type { Rewind } from "../../sim/rewind/rewind.ts";

/** Ten seconds of pings. */
const SAMPLES = 20;
/** High, so that the limit follows a link that gets worse before the view does. */
const QUANTILE = 0.8;
/** For a short stall, a slow draw and the view's own margin, on top of two frames. */
const SLACK_MS = 150;
const SLACK_FRAMES = 2;

/** Keeps the stamps of one player's inputs to what that player's link explains. */
export class RewindLimit {
  readonly #rewind: Rewind;
  readonly #frameMs: number;
  #roundTrips: number[] = [];
  #linkMs = 0;

  constructor(rewind: Rewind, tickRate: number) {
    this.#rewind = rewind;
    this.#frameMs = 1000 / tickRate;
  }

  /** A ping has come, and the newest frame that it acknowledges was made `ageMs` ago. */
  measured(ageMs: number): void {
    this.#roundTrips = [Math.max(0, ageMs), ...this.#roundTrips].slice(0, SAMPLES);
    const sorted = Float64Array.from(this.#roundTrips).sort();
    this.#linkMs = sorted[Math.round(QUANTILE * (sorted.length - 1))] as number;
  }

  /**
   * The stamp that `input` gets. It reaches back from the input's arrival, which was `spareMs`
   * before its frame: a client chooses the frame, and could otherwise name an old one.
   *
   * @throws `bad_message`
   */
  apply(
    input: Omit<InputEntry, "frame">,
    previous: Values,
    spareMs: number,
  ): ViewStamp | undefined {
    const { seen } = input;
    // A listed input always replaces the player's stamp, so that an old one cannot be kept in use.
    if (!seen) return this.#rewind.isListed(input, previous) ? PRESENT : undefined;
    if (seen.length % 2 === 0 || seen.length > 1 + 2 * this.#rewind.maxOwners) {
      malformed("a bad stamp");
    }
    const reachFrames = (spareMs + this.#linkMs + SLACK_MS) / this.#frameMs + SLACK_FRAMES;
    const longest = Math.floor(STAMP_STEPS * reachFrames);
    return mapDelays(seen, (delay) => Math.min(Math.max(0, delay), longest));
  }
}
