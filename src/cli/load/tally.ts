import { createHistogram } from "node:perf_hooks";
import type { ErrorCode, RollroomError } from "../../base/error.ts";

/** Times in milliseconds, in a fixed amount of memory. */
export class Durations {
  readonly #microseconds = createHistogram();

  get count(): number {
    return this.#microseconds.count;
  }

  add(ms: number): void {
    this.#microseconds.record(Math.max(1, Math.round(1000 * ms)));
  }

  /** The time that `share` of them do not exceed. */
  quantile(share: number): number {
    return this.#microseconds.percentile(100 * share) / 1000;
  }
}

/** Errors counted by their code, each with the first of its kind. */
export class Causes {
  count = 0;
  readonly byCode = new Map<ErrorCode, { count: number; readonly first: RollroomError }>();

  add(error: RollroomError): void {
    const cause = this.byCode.get(error.code) ?? { count: 0, first: error };
    this.byCode.set(error.code, cause);
    cause.count++;
    this.count++;
  }
}

/** What a crowd has met with. */
export class Tally {
  /** From asking for a room or a match until the state had come. */
  readonly joins = new Durations();
  readonly refusals = new Causes();
  /** Players who had joined, and were sent away or gave up reconnecting. */
  readonly drops = new Causes();
  /** Sockets that were lost in mid-match. */
  readonly interruptions = new Causes();
  /** For each return to a seat, the time from the last frame before it. */
  readonly gaps = new Durations();
  /** The most by which a returning player's room had gone back. */
  undoneFrames = 0;
  /** Players whose match came to its end. */
  finishes = 0;
  readonly frameDelays = new Durations();
  /** The same, for whoever shows progress to replace. */
  recentFrameDelays = new Durations();
  /** Those that came within one frame of their time. */
  framesOnTime = 0;
  readonly roundTrips = new Durations();
  /** Those that the room has answered. */
  inputs = 0;
  lateInputs = 0;
  droppedInputs = 0;

  frameCame(delayMs: number, frameMs: number): void {
    this.frameDelays.add(delayMs);
    this.recentFrameDelays.add(delayMs);
    if (delayMs <= frameMs) this.framesOnTime++;
  }
}
