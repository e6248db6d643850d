import type { FrameRecord } from "../../sim/record.ts";
import { asksToSleep } from "../../sim/sleep.ts";
import { startsBatch } from "../options.ts";
import type { LoopParts } from "./parts.ts";

/** How much state is hashed in a second, by its size in a snapshot: 256 bytes on each of 60 frames. */
const HASHED_BYTES_PER_SECOND = 60 * 256;
const MIN_HASHES_PER_SECOND = 4;

/**
 * Picks the frames that carry a hash. A client hears of a batch all at once, so one hash for each is
 * enough, and a large state waits for several. Only the room decides: all else checks the hashes that
 * it finds.
 */
export class HashCadence {
  readonly #match: LoopParts;
  #hashedFrame: number;

  constructor(match: LoopParts) {
    this.#match = match;
    this.#hashedFrame = match.simulation.frame;
  }

  /**
   * Of the frame that was just made from `record`, if it is to have one. `isPromised`: it has a request,
   * or an effect for the backend.
   *
   * @throws `bad_state`
   */
  hashAfter(record: FrameRecord, isPromised: boolean): number | null {
    const { simulation } = this.#match;
    if (simulation.result === null && !this.#isDue(record, isPromised)) return null;
    this.#hashedFrame = simulation.frame;
    return simulation.hash();
  }

  #isDue({ joins, leaves, events }: FrameRecord, isPromised: boolean): boolean {
    const { room, simulation, journal } = this.#match;
    const { frame } = simulation;
    const { tickRate } = room.game;
    const { hashEveryFrames } = room.settings;
    // A restore vouches for frames by their hashes, and this one was promised to someone.
    if (isPromised) return true;
    if (hashEveryFrames) return frame % hashEveryFrames === 0;
    // The next frame may be days away.
    if (asksToSleep(simulation)) return true;
    // Pages and the backend were told of these, so a restore must vouch for them too.
    if (joins.length + leaves.length + events.length) return true;
    const waited = frame - this.#hashedFrame;
    if ((waited + 1) * MIN_HASHES_PER_SECOND > tickRate) return true;
    const isPaidFor = waited * HASHED_BYTES_PER_SECOND >= journal.stateSize.bytes * tickRate;
    return isPaidFor && startsBatch(room, frame - 1, frame);
  }
}
