import { Lead } from "../../client-sdk/clock/lead.ts";

/** About five seconds of pongs. Older ones may be of a clock that has since drifted or stalled. */
const ORIGIN_SAMPLES = 10;

/** One room's time as this process knows it, which all of its clients in that room share. */
export class RoomClock {
  /** While the match sleeps, and before anyone has joined. */
  stands = true;
  readonly frameMs: number;
  #lead = new Lead(0, 0);
  #startedAtMs = 0;
  /** This process's time at the room's frame 0, by each recent pong. The quickest counts. */
  #originsMs: number[] = [];
  #originMs = 0;

  constructor(tickRate: number) {
    this.frameMs = 1000 / tickRate;
  }

  /** `frame` has just come, and what is sent now arrives when the room's time is `leadMs` more. */
  start(frame: number, leadMs: number, nowMs: number): void {
    this.stands = false;
    this.#lead = new Lead(leadMs, nowMs);
    this.#startedAtMs = nowMs;
    this.#originMs = nowMs - frame * this.frameMs;
    this.#originsMs = [this.#originMs];
  }

  /** A ping that left at `sentMs` arrived at the room's `timeMs`. */
  ponged(sentMs: number, timeMs: number, nowMs: number): void {
    if (this.stands || sentMs < this.#startedAtMs) return;
    this.#lead.observe(sentMs, timeMs - sentMs);
    this.#originsMs = [nowMs - timeMs, ...this.#originsMs].slice(0, ORIGIN_SAMPLES);
    this.#originMs = Math.min(...this.#originsMs);
  }

  /** When `frame` would arrive by the quickest way, had the room sent it on time. */
  dueMs(frame: number): number {
    return this.#originMs + frame * this.frameMs;
  }

  /** The fractional frame that a page's clock would show, which runs ahead by its lead. */
  position(nowMs: number): number {
    this.#lead.steer(nowMs);
    return (nowMs + this.#lead.ms) / this.frameMs;
  }
}
