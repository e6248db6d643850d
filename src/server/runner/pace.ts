import type { Log } from "../../storage/context.ts";

/** A room that is catching up lets the others have their turn after this long. */
const TURN_MS = 8;
/**
 * A room is overloaded once its turns have taken this much longer than the frames that they made,
 * and until quick ones have made that good.
 */
const OVERLOADED_MS = 250;
/** Frames are quick while they take less than this, in a mean over about so many turns. */
const QUICK_MS = 1;
const MEAN_TURNS = 16;
const REPORT_EVERY_MS = 60_000;

export interface PaceOptions {
  readonly tickRate: number;
  /** For a host whose clock stands still while code runs, and so never ends a turn. */
  readonly maxFramesPerTurn?: number | undefined;
  now(): number;
  /** After each turn that made frames. */
  framesTook?(frames: number, ms: number): void;
  readonly log: Log;
}

/** Decides how many frames a room may make before others get to run, and whether it keeps time. */
export class Pace {
  /** The room cannot keep time even with the whole core. */
  overloaded = false;
  readonly #options: PaceOptions;
  #startMs = 0;
  #frames = 0;
  #allowed = 0;
  #excessMs = 0;
  #meanFrameMs = 0;
  #reportAtMs = 0;

  constructor(options: PaceOptions) {
    this.#options = options;
  }

  /** Never where frames cannot be timed. */
  get framesAreQuick(): boolean {
    return !this.#options.maxFramesPerTurn && this.#meanFrameMs < QUICK_MS;
  }

  /** The host spaces out an overloaded room's ticks, so it makes no frames on other events. */
  begin(nowMs: number, isTick: boolean): void {
    this.#startMs = nowMs;
    this.#frames = 0;
    this.#allowed = this.overloaded && !isTick ? 0 : (this.#options.maxFramesPerTurn ?? Infinity);
  }

  /** Asked before each frame. A yes counts that frame. */
  mayStep(): boolean {
    const turnIsOver = this.#frames > 0 && this.#options.now() - this.#startMs >= TURN_MS;
    if (turnIsOver || this.#frames >= this.#allowed) return false;
    this.#frames++;
    return true;
  }

  end(): void {
    const frames = this.#frames;
    if (!frames) return;
    const { tickRate, now, framesTook, log } = this.#options;
    const tookMs = now() - this.#startMs;
    const excessMs = tookMs - (frames * 1000) / tickRate;
    this.#frames = 0;
    this.#excessMs = Math.min(Math.max(0, this.#excessMs + excessMs), OVERLOADED_MS);
    this.overloaded = this.#excessMs > 0 && (this.overloaded || this.#excessMs === OVERLOADED_MS);
    this.#meanFrameMs += (tookMs / frames - this.#meanFrameMs) / MEAN_TURNS;
    framesTook?.(frames, tookMs);
    if (!this.overloaded || this.#startMs < this.#reportAtMs) return;
    this.#reportAtMs = this.#startMs + REPORT_EVERY_MS;
    const frameMs = Math.round(tookMs / frames);
    const message = `A frame took ${frameMs} ms and lasts ${Math.round(1000 / tickRate)}, so the room runs slow. Make step quicker, or lower tickRate.`;
    log("warn", "overloaded", { frameMs, message });
  }
}
