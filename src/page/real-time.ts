import { VirtualTime } from "../base/virtual-time.ts";

/** A long wait for the next event, as in a sleeping match, must not look like a frozen tab. */
const MAX_WAIT_MS = 100;

/**
 * Virtual time that follows the real clock. Its events run in order and at their exact virtual
 * times, however late the platform's timers are.
 */
export class RealTime extends VirtualTime {
  readonly #counts: (elapsedMs: number) => boolean;
  #paused = false;
  #catchingUp = false;
  #caughtUpAtMs = performance.now();
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `counts` says whether a stretch of real time passes here too. */
  constructor(counts: (elapsedMs: number) => boolean = () => true) {
    super();
    this.#counts = counts;
  }

  get paused(): boolean {
    return this.#paused;
  }

  set paused(paused: boolean) {
    this.catchUp();
    this.#paused = paused;
    this.#arm();
  }

  override at(atMs: number, run: () => void): () => void {
    const cancel = super.at(atMs, run);
    this.#arm();
    return cancel;
  }

  /** Runs the events that are due by the real clock, and those of the next `aheadMs`. */
  catchUp(aheadMs = 0): void {
    if (this.#catchingUp) return;
    const elapsedMs = performance.now() - this.#caughtUpAtMs;
    this.#caughtUpAtMs += elapsedMs;
    const passes = !this.#paused && this.#counts(elapsedMs);
    this.#catchingUp = true;
    try {
      if (passes || aheadMs) this.runUntil(this.nowMs + (passes ? elapsedMs : 0) + aheadMs);
    } finally {
      this.#catchingUp = false;
      this.#arm();
    }
  }

  #arm(): void {
    if (this.#catchingUp) return;
    clearTimeout(this.#timer);
    if (this.#paused || this.nextMs === Infinity) return;
    this.#timer = setTimeout(
      () => this.catchUp(),
      Math.max(1, Math.min(MAX_WAIT_MS, Math.ceil(this.nextMs - this.nowMs))),
    );
  }
}
