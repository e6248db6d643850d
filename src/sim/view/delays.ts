import { WORLD } from "./view.ts";

/** Inputs remembered for each player, and the share of them that the delay should hide. */
const SAMPLES = 40;
const QUANTILE = 0.95;
const MARGIN_FRAMES = 0.25;
/** While a delay changes, its player moves this much slower or faster than they really do. */
const SLEW = 0.06;
/** Above any room's players. Whoever was neither heard nor drawn for longest is pushed out. */
const MAX_TRACKED = 512;

interface Track {
  /** Oldest first, and the same by size. */
  readonly lateness: number[];
  readonly sorted: number[];
  target: number;
  frames: number;
  /** How many tracks had been made when this one was last used. */
  usedAt: number;
}

/**
 * How far in the past each remote player is drawn: far enough that their input is nearly always
 * known by the time it shows, so there is nothing to correct.
 */
export class Delays {
  readonly #maxFrames: number;
  readonly #tracks = new Map<number, Track>();
  /** A newcomer's input most likely comes as late as the last one heard. */
  #usualTarget = 0;
  #made = 0;

  constructor(maxFrames: number) {
    this.#maxFrames = maxFrames;
  }

  /** One delay for each frame on which some player is drawn at this time. */
  distinctAt(time: number): number[] {
    const byFrame = new Map<number, number>();
    for (const { frames } of this.#tracks.values()) {
      const frame = Math.ceil(time - frames);
      if (!byFrame.has(frame)) byFrame.set(frame, frames);
    }
    return [...byFrame.values()];
  }

  of(playerId: number): number {
    return this.#track(playerId).frames;
  }

  heard(playerId: number, lateFrames: number): void {
    const track = this.#track(playerId);
    const { lateness, sorted } = track;
    if (lateness.push(lateFrames) > SAMPLES) {
      sorted.splice(sorted.indexOf(lateness.shift() as number), 1);
    }
    let at = sorted.length;
    for (; at > 0 && (sorted[at - 1] as number) > lateFrames; at--)
      sorted[at] = sorted[at - 1] as number;
    sorted[at] = lateFrames;
    const late = sorted[Math.floor(QUANTILE * (sorted.length - 1))] as number;
    track.target = Math.max(0, Math.min(late + MARGIN_FRAMES, this.#maxFrames));
    // A bot says nothing of how late people are.
    if (late > -Infinity) this.#usualTarget = track.target;
    // Until the world trails far enough, it moves in jerks.
    if (playerId === WORLD && track.lateness.length === 1) track.frames = track.target;
  }

  advance(elapsedFrames: number): void {
    const reach = SLEW * elapsedFrames;
    for (const track of this.#tracks.values()) {
      const target = track.lateness.length ? track.target : this.#usualTarget;
      track.frames += Math.max(-reach, Math.min(reach, target - track.frames));
    }
  }

  #track(playerId: number): Track {
    let track = this.#tracks.get(playerId);
    if (!track) {
      if (this.#tracks.size === MAX_TRACKED) {
        const [id] = [...this.#tracks].reduce((a, b) => (b[1].usedAt < a[1].usedAt ? b : a));
        this.#tracks.delete(id);
      }
      const target = this.#usualTarget;
      track = { lateness: [], sorted: [], target, frames: target, usedAt: ++this.#made };
      this.#tracks.set(playerId, track);
    }
    track.usedAt = this.#made;
    return track;
  }
}
