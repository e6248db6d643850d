import { AUTHORIZE_TIMEOUT_MS } from "../../stream/limits.ts";
import type { RoomClock } from "../clock.ts";

/** Follows each user who has left, until the calls for the frames that they were in have been tried. */
export class Leavers {
  readonly #clock: RoomClock;
  /** By user, the frame of the leave. */
  readonly #waiting = new Map<string, number>();
  /** Oldest first, for as long as an `authorize` that began before then may still answer. */
  readonly #triedAtMs = new Map<string, number>();

  constructor(clock: RoomClock) {
    this.#clock = clock;
  }

  add(userId: string, frame: number): void {
    this.#waiting.set(userId, frame);
  }

  /** `wereTried` says it of the calls up to a frame. */
  update(wereTried: (frame: number) => boolean): void {
    if (!this.#waiting.size) return;
    const { nowMs } = this.#clock;
    for (const [userId, atMs] of this.#triedAtMs) {
      if (nowMs - atMs <= AUTHORIZE_TIMEOUT_MS) break;
      this.#triedAtMs.delete(userId);
    }
    for (const [userId, frame] of this.#waiting) {
      if (!wereTried(frame)) continue;
      this.#waiting.delete(userId);
      this.#triedAtMs.delete(userId);
      this.#triedAtMs.set(userId, nowMs);
    }
  }

  isWaiting(userId: string): boolean {
    return this.#waiting.has(userId);
  }

  triedAgoMs(userId: string): number | null {
    const atMs = this.#triedAtMs.get(userId);
    return atMs === undefined ? null : this.#clock.nowMs - atMs;
  }
}
