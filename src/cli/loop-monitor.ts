import { performance } from "node:perf_hooks";

const PERIOD_MS = 10;
/** A timer that is later than this has waited for the process, and not for the timer's own grain. */
const STALL_MS = 15;
const MAX_STALLED_SHARE = 0.1;
const MAX_BUSY_SHARE = 0.9;

export interface LoopReading {
  /** The share of the time in which the process was not waiting for something to do. */
  readonly busy: number;
  /** The share in which its timers were overdue, whether it was at work or the machine was. */
  readonly stalled: number;
  /** What it measured of others then says more about itself. */
  readonly overloaded: boolean;
}

/** Tells whether this process keeps up, since one that does not sees every server as slow. */
export class LoopMonitor {
  readonly #startMs = performance.now();
  readonly #start = performance.eventLoopUtilization();
  readonly #timer = setInterval(() => this.#tick(), PERIOD_MS).unref();
  #tickedAtMs = this.#startMs;
  #stalledMs = 0;

  /** Of all the time since it was made. */
  read(): LoopReading {
    this.#tick();
    const busy = performance.eventLoopUtilization(this.#start).utilization;
    const stalled = this.#stalledMs / (this.#tickedAtMs - this.#startMs);
    return { busy, stalled, overloaded: busy > MAX_BUSY_SHARE || stalled > MAX_STALLED_SHARE };
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #tick(): void {
    const nowMs = performance.now();
    const lateMs = nowMs - this.#tickedAtMs - PERIOD_MS;
    if (lateMs > STALL_MS) this.#stalledMs += lateMs;
    this.#tickedAtMs = nowMs;
  }
}
