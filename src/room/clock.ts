/**
 * The room's own time, which never jumps while a match makes frames.
 *
 * A running room looks at the wall clock every frame, so a long step means that the host stalled
 * or that someone set the clock. Counting such a step would fast-forward the match, time out every
 * socket and expire every seat, so it is cut short. While no frames are due, all time counts.
 */
export class RoomClock {
  nowMs = 0;
  wallMs: number;

  constructor(wallMs: number) {
    this.wallMs = wallMs;
  }

  advance(wallMs: number, maxStepMs: number): void {
    this.nowMs += Math.min(Math.max(0, wallMs - this.wallMs), maxStepMs);
    this.wallMs = wallMs;
  }

  toWall(ms: number): number {
    return ms - this.nowMs + this.wallMs;
  }

  fromWall(wallMs: number): number {
    return wallMs - this.wallMs + this.nowMs;
  }
}
