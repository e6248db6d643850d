import { anAmount, aString, checkFields, either, optional } from "../base/validate.ts";
import type { VirtualTime } from "../base/virtual-time.ts";
import type { Random } from "../sim/math/random.ts";
import { Loss } from "./loss.ts";
import { Trace } from "./trace.ts";

/** The path between one client and the room. */
export interface LinkOptions {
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
  /** A recording, in place of `rttMs`: text or rows, each with ms since the start and a round trip. */
  trace?: string | readonly (readonly number[])[];
}

const MAX_LOSS = 0.9;
const REORDER_MS = 30;
const SEGMENT_BYTES = 1400;
/** Linux waits this much longer than a round trip for a lone segment, and doubles that each time. */
const MIN_TIMEOUT_MS = 200;
const MAX_TIMEOUT_MS = 8000;
const QUICK_TRIES = 3;

/** Made-up links, of the kinds that players have. */
export const links = {
  perfect: {},
  cable: { rttMs: 30, jitterMs: 2 },
  wifi: { rttMs: 50, jitterMs: 12, stallEveryMs: 8000, stallMs: 200 },
  mobile: { rttMs: 110, jitterMs: 30, stallEveryMs: 5000, stallMs: 600 },
  farAway: { rttMs: 300, jitterMs: 10 },
} as const satisfies Record<string, LinkOptions>;

const isBurst = (value: unknown): boolean =>
  typeof value === "number" && (value === 0 || (value >= 1 && value <= 10_000));

export class Link {
  /** Until then, nothing is delivered. */
  stalledUntilMs = 0;
  /** Until then, new connections fail: at once, or by never being answered. */
  refusedUntilMs = 0;
  silentUntilMs = 0;
  udpBlockedUntilMs = 0;
  readonly time: VirtualTime;
  readonly #random: Random;
  #options: LinkOptions = {};
  #trace: Trace | undefined;
  #nextStallMs = Infinity;
  /** Toward the room, and toward the client. */
  #losses: Loss[] = [];

  constructor(time: VirtualTime, random: Random, options: LinkOptions) {
    this.time = time;
    this.#random = random;
    this.set(options);
  }

  set(options: LinkOptions): void {
    const amount = optional(anAmount(Infinity));
    checkFields("bad_option", "link", options, {
      rttMs: amount,
      jitterMs: amount,
      stallEveryMs: amount,
      stallMs: amount,
      loss: optional(anAmount(MAX_LOSS)),
      lossBurstMs: optional(["0, or a number from 1 to 10000", isBurst]),
      reorder: optional(anAmount(1)),
      downBytesPerSecond: amount,
      trace: optional(either(aString, ["a list of rows", Array.isArray])),
    });
    this.#options = options;
    this.#trace = options.trace === undefined ? undefined : new Trace(options.trace);
    this.#planStall(this.time.nowMs);
    const { loss = 0, lossBurstMs = 0 } = options;
    this.#losses = [0, 1].map(() => new Loss(this.#random, loss, lossBurstMs, this.time.nowMs));
  }

  /** Leaves a link that is steady, and good enough to play on. */
  heal(): void {
    const rttMs = Math.min(
      this.#trace?.medianMs ?? this.#options.rttMs ?? 0,
      this.#trace ? 100 : Infinity,
    );
    this.set({ rttMs });
  }

  sendingMs(bytes: number): number {
    return (1000 * bytes) / (this.#options.downBytesPerSecond ?? Infinity);
  }

  /** When something sent at `sentMs` arrives, if nothing is ahead of it. */
  arrivalMs(sentMs: number): number {
    const { rttMs = 0, jitterMs = 0, stallMs = 0 } = this.#options;
    while (this.#nextStallMs <= this.time.nowMs) {
      const endMs = this.#nextStallMs + stallMs * this.#random.next();
      this.stalledUntilMs = Math.max(this.stalledUntilMs, endMs);
      this.#planStall(endMs);
    }
    const oneWayMs = (this.#trace?.rttAt(sentMs) ?? rttMs) / 2 + jitterMs * this.#random.next();
    return Math.max(sentMs + oneWayMs, this.stalledUntilMs);
  }

  loses(toClient: boolean, sentMs: number): boolean {
    return (this.#losses[+toClient] as Loss).loses(sentMs, this.time.nowMs);
  }

  /** How much longer than its neighbours a packet takes. */
  detourMs(): number {
    const { reorder } = this.#options;
    return reorder && this.#random.next() < reorder ? REORDER_MS * this.#random.next() : 0;
  }

  /**
   * How long TCP takes to get a segment sent that is not lost. The acknowledgement of the next one,
   * `gapMs` later, reveals a loss; with no next one, or after a few tries, it takes a timeout.
   * The congestion window is left out, which flatters TCP on large messages.
   */
  resendingMs(toClient: boolean, sentMs: number, gapMs: number): number {
    if (!this.loses(toClient, sentMs)) return 0;
    const { rttMs: steadyMs = 0, jitterMs = 0 } = this.#options;
    const rttMs = (this.#trace?.rttAt(sentMs) ?? steadyMs) + jitterMs;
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
    const { stallEveryMs } = this.#options;
    this.#nextStallMs = stallEveryMs ? fromMs + 2 * stallEveryMs * this.#random.next() : Infinity;
  }
}

/** One direction of one connection. */
export class Pipe {
  /** Nothing more comes out, not even what is on its way. */
  broken = false;
  bytesInFlight = 0;
  readonly #link: Link;
  readonly #toClient: boolean;
  #freeAtMs = 0;
  #lastArrivalMs = 0;

  constructor(link: Link, toClient: boolean) {
    this.#link = link;
    this.#toClient = toClient;
  }

  /** As TCP does: in order, so that a lost segment holds up all that follow it. */
  send(bytes: number, deliver: () => void): void {
    if (this.broken) return;
    const link = this.#link;
    const beforeMs = this.#freeAtMs;
    const arrivalMs = this.#depart(bytes);
    let extraMs = link.detourMs();
    for (let left = bytes || 1; left > 0; left -= SEGMENT_BYTES) {
      // The next message is taken to follow as soon as this one followed the last.
      const gapMs = left > SEGMENT_BYTES ? 0 : this.#freeAtMs - beforeMs;
      extraMs = Math.max(extraMs, link.resendingMs(this.#toClient, this.#freeAtMs, gapMs));
    }
    this.#lastArrivalMs = Math.max(this.#lastArrivalMs, arrivalMs + extraMs);
    this.#deliverAt(this.#lastArrivalMs, bytes, deliver);
  }

  /** As UDP does: the packet may be lost or overtaken. */
  sendOnce(bytes: number, deliver: () => void): void {
    const link = this.#link;
    this.#lastArrivalMs = Math.max(this.#lastArrivalMs, this.#depart(bytes));
    if (link.loses(this.#toClient, this.#freeAtMs)) return;
    this.#deliverAt(this.#lastArrivalMs + link.detourMs(), bytes, deliver);
  }

  /** Returns when the bytes arrive if nothing is lost, and nothing is ahead of them. */
  #depart(bytes: number): number {
    const link = this.#link;
    this.#freeAtMs =
      Math.max(this.#freeAtMs, link.time.nowMs) + (this.#toClient ? link.sendingMs(bytes) : 0);
    return link.arrivalMs(this.#freeAtMs);
  }

  #deliverAt(atMs: number, bytes: number, deliver: () => void): void {
    this.bytesInFlight += bytes;
    this.#link.time.at(atMs, () => {
      this.bytesInFlight -= bytes;
      if (!this.broken) deliver();
    });
  }
}
