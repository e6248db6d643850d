import type { RoomContext } from "../context.ts";
import { MAX_CATCH_UP_MS, MAX_TICK_GAP_MS } from "../limits.ts";

/** When each of a match's frames is due. Times are the room's. */
export class FrameClock {
  /** The frame that the clock has reached. It goes on after the end, for delayed spectators. */
  head: number;
  /** The time at frame 0, had the match never stopped or slept. Frame n is due n frames after it. */
  originMs = 0;
  readonly frameMs: number;
  /** How many frames may wait for one tick, since none of them would be sent sooner. */
  readonly framesPerTick: number;
  readonly #room: RoomContext;

  constructor(room: RoomContext, frame: number) {
    const { tickRate } = room.game;
    const { sendRateHz, lateWindowFrames } = room.settings;
    const batch = tickRate / sendRateHz;
    const fits = Number.isInteger(batch) && 1000 / sendRateHz <= MAX_TICK_GAP_MS;
    this.#room = room;
    this.head = frame;
    this.frameMs = 1000 / tickRate;
    this.framesPerTick = fits && !lateWindowFrames ? batch : 1;
  }

  /** Room time as clients know it. */
  get timeMs(): number {
    return this.#room.clock.nowMs - this.originMs;
  }

  get nextFrameAtMs(): number {
    return this.originMs + (this.head + 1) * this.frameMs;
  }

  /** How long after the next frame the last one of its batch is due. */
  get restOfBatchMs(): number {
    const batch = this.framesPerTick;
    return (batch - 1 - (this.head % batch)) * this.frameMs;
  }

  /** Goes on from `frame`, in step with the host's other rooms if it wakes them together. */
  start(frame: number): void {
    const { clock, port } = this.#room;
    this.head = frame;
    this.originMs = clock.nowMs - frame * this.frameMs;
    const sharedMs = port.shareWakeUp?.();
    if (sharedMs === undefined) return;
    // Back, and not forward, so that no one waits longer for the first frame.
    const tickMs = this.framesPerTick * this.frameMs;
    const offsetMs = this.originMs - clock.fromWall(sharedMs);
    this.originMs -= offsetMs - tickMs * Math.floor(offsetMs / tickMs);
  }

  setNextFrameAt(dueMs: number): void {
    this.originMs = dueMs - (this.head + 1) * this.frameMs;
  }

  /** A room that cannot keep time is forgiven what it is behind by, so that it runs slow instead. */
  limitCatchUp(): void {
    const behindMs = this.#room.clock.nowMs - this.nextFrameAtMs - this.frameMs;
    if (behindMs > MAX_CATCH_UP_MS) this.originMs += behindMs - MAX_CATCH_UP_MS;
  }
}
