// A network path on a virtual clock, as `simulate`, the playground and the overlay shape it.
import type { VirtualTime } from "../virtual-time.ts";
import { Loss, type Random } from "./loss.ts";

export interface LinkShape {
  /** Half of it each way. Default: 0. */
  rttMs?: number;
  /** Each message takes up to this much longer. */
  jitterMs?: number;
  /** On average this often, nothing moves for up to `stallMs`. */
  stallEveryMs?: number;
  stallMs?: number;
  /** The share of packets lost each way, up to 0.9. A socket sends them again, as TCP does. */
  loss?: number;
  /** Losses come in bursts of about this long. Default: each packet has its own luck. */
  lossBurstMs?: number;
  /** The share of packets that take up to 30 ms longer, and are overtaken. */
  reorder?: number;
  /** Bandwidth toward the client. Default: unlimited. */
  downBytesPerSecond?: number;
  /** Recorded round trips, in place of `rttMs`. */
  trace?: { readonly medianMs: number; rttAt(atMs: number): number } | undefined;
}

const REORDER_MS = 30;
/** Linux waits this much longer than a round trip for a lone segment, and doubles that each time. */
const MIN_TIMEOUT_MS = 200;
const MAX_TIMEOUT_MS = 8000;
const QUICK_TRIES = 3;

export class Link {
  /** Until then, nothing is delivered. */
  stalledUntilMs = 0;
  /** Until then, new connections fail: at once, or by never being answered. */
  refusedUntilMs = 0;
  silentUntilMs = 0;
  udpBlockedUntilMs = 0;
  readonly time: VirtualTime;
  readonly #random: Random;
  #shape: LinkShape = {};
  #nextStallMs = Infinity;
  /** Toward the room, and toward the client. */
  #losses: Loss[] = [];

  constructor(time: VirtualTime, random: Random, shape: LinkShape) {
    this.time = time;
    this.#random = random;
    this.set(shape);
  }

  set(shape: LinkShape): void {
    this.#shape = shape;
    this.#planStall(this.time.nowMs);
    const { loss = 0, lossBurstMs = 0 } = shape;
    this.#losses = [0, 1].map(() => new Loss(this.#random, loss, lossBurstMs, this.time.nowMs));
  }

  /** Leaves a link that is steady, and good enough to play on. */
  heal(): void {
    const { trace, rttMs = 0 } = this.#shape;
    this.set({ rttMs: trace ? Math.min(trace.medianMs, 100) : rttMs });
  }

  sendingMs(bytes: number): number {
    return (1000 * bytes) / (this.#shape.downBytesPerSecond ?? Infinity);
  }

  /** When something sent at `sentMs` arrives, if nothing is ahead of it. */
  arrivalMs(sentMs: number): number {
    const { rttMs = 0, jitterMs = 0, stallMs = 0, trace } = this.#shape;
    while (this.#nextStallMs <= this.time.nowMs) {
      const endMs = this.#nextStallMs + stallMs * this.#random.next();
      this.stalledUntilMs = Math.max(this.stalledUntilMs, endMs);
      this.#planStall(endMs);
    }
    const oneWayMs = (trace?.rttAt(sentMs) ?? rttMs) / 2 + jitterMs * this.#random.next();
    return Math.max(sentMs + oneWayMs, this.stalledUntilMs);
  }

  loses(toClient: boolean, sentMs: number): boolean {
    return (this.#losses[+toClient] as Loss).loses(sentMs, this.time.nowMs);
  }

  /** How much longer than its neighbours a packet takes. */
  detourMs(): number {
    const { reorder } = this.#shape;
    return reorder && this.#random.next() < reorder ? REORDER_MS * this.#random.next() : 0;
  }

  /**
   * How long TCP takes to get a segment sent that is not lost. The acknowledgement of the next one,
   * `gapMs` later, reveals a loss; with no next one, or after a few tries, it takes a timeout.
   * The congestion window is left out, which flatters TCP on large messages.
   */
  resendingMs(toClient: boolean, sentMs: number, gapMs: number): number {
    if (!this.loses(toClient, sentMs)) return 0;
    const { rttMs: steadyMs = 0, jitterMs = 0, trace } = this.#shape;
    const rttMs = (trace?.rttAt(sentMs) ?? steadyMs) + jitterMs;
    let timeoutMs = rttMs + MIN_TIMEOUT_MS;
    const quickMs = Math.min(Math.max(gapMs, rttMs / 4) + rttMs, timeoutMs);
    let waitMs = quickMs;
    for (let tries = 1; this.loses(toClient, sentMs + waitMs); tries++) {
      waitMs += tries < QUICK_TRIES ? quickMs : timeoutMs;
      if (tries >= QUICK_TRIES) timeoutMs = Math.min(2 * timeoutMs, MAX_TIMEOUT_MS);
    }
    return waitMs;
  }

  #planStall(fromMs: number): void {
    const { stallEveryMs } = this.#shape;
    this.#nextStallMs = stallEveryMs ? fromMs + 2 * stallEveryMs * this.#random.next() : Infinity;
  }
}
