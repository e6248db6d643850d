/**
 * The updates that reach one player in each room, by a rule that fits any server. Some keep to no
 * clock, so an update is due one period after the one before, and is late a frame after that. It
 * stands for all the time since then, so that a long stall counts for more than a short one.
 */
export class Updates {
  count = 0;
  onTimeMs = 0;
  lateMs = 0;

  came(gapMs: number, periodMs: number, frameMs: number): void {
    this.count++;
    if (gapMs > periodMs + frameMs) this.lateMs += gapMs;
    else this.onTimeMs += gapMs;
  }

  /** The share of play that came on time. */
  get onTime(): number {
    return this.onTimeMs / (this.onTimeMs + this.lateMs);
  }
}
