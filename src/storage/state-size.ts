import { fail } from "../base/error.ts";
import { MAX_STATE_BYTES } from "../sim/limits.ts";
import type { StorageContext } from "./context.ts";

/** A state is warned of each time that it doubles, from this size on. */
const NOTICEABLE_BYTES = 1 << 20;
/** Beside the state, a snapshot holds the players' data and the result. */
const MAX_SNAPSHOT_BYTES = MAX_STATE_BYTES + (2 << 20);
/** Nothing is known of a state's growth until it has been measured twice. */
const FIRST_LOOK_MS = 5000;
const MIN_LOOK_AGAIN_MS = 1000;

/** Follows the size of a room's snapshots, which is the one measure that every kind of state has. */
export class StateSize {
  bytes: number;
  /** How soon the state would reach its limit, if it went on growing as it last did. */
  fullInMs = FIRST_LOOK_MS;
  readonly #room: StorageContext;
  #frame: number;
  #warnAtBytes = 0;

  /** A room that is new has no snapshot yet, and starts from 0 bytes. */
  constructor(room: StorageContext, frame: number, bytes: number) {
    this.#room = room;
    this.#frame = frame;
    this.bytes = bytes;
  }

  /** @throws `bad_state` past the limit. */
  measured(frame: number, bytes: number): void {
    if (bytes > MAX_SNAPSHOT_BYTES) {
      fail("bad_state", `The state is over its limit of ${MAX_STATE_BYTES} bytes.`);
    }
    this.#warnAtBytes ||= Math.max(NOTICEABLE_BYTES, 2 * (this.bytes || bytes));
    if (bytes >= this.#warnAtBytes) {
      this.#warnAtBytes = 2 * bytes;
      const message = `The state keeps growing, and the room will stop at ${MAX_STATE_BYTES} bytes. Remove what the game no longer needs.`;
      this.#room.log("warn", "state_growing", { frame, bytes, message });
    }
    if (frame > this.#frame) {
      const tookMs = ((frame - this.#frame) * 1000) / this.#room.game.tickRate;
      const bytesPerMs = Math.max(0, bytes - this.bytes) / tookMs;
      this.fullInMs = Math.max(MIN_LOOK_AGAIN_MS, (MAX_SNAPSHOT_BYTES + 1 - bytes) / bytesPerMs);
    }
    this.#frame = frame;
    this.bytes = bytes;
  }
}
