import { anAmount, aString, checkFields, either, optional } from "../base/validate.ts";
import type { VirtualTime } from "../base/virtual-time.ts";
import type { Random } from "../sim/math/random.ts";
import { Trace } from "./trace.ts";

/** The path between one client and the room. Like TCP, it delays and never reorders or loses. */
export interface LinkOptions {
  /** Half of it each way. Default: 0. */
  rttMs?: number;
  /** Each message takes up to this much longer. */
  jitterMs?: number;
  /** On average this often, nothing moves for up to `stallMs`. */
  stallEveryMs?: number;
  stallMs?: number;
  /** Bandwidth toward the client. Default: unlimited. */
  downBytesPerSecond?: number;
  /** A recording, in place of `rttMs`: text or rows, each with ms since the start and a round trip. */
  trace?: string | readonly (readonly number[])[];
}

/** Made-up links, of the kinds that players have. */
export const links = {
  perfect: {},
  cable: { rttMs: 30, jitterMs: 2 },
  wifi: { rttMs: 50, jitterMs: 12, stallEveryMs: 8000, stallMs: 200 },
  mobile: { rttMs: 110, jitterMs: 30, stallEveryMs: 5000, stallMs: 600 },
  farAway: { rttMs: 300, jitterMs: 10 },
} as const satisfies Record<string, LinkOptions>;

export class Link {
  /** Until then, nothing is delivered. */
  stalledUntilMs = 0;
  /** Until then, new connections fail: at once, or by never being answered. */
  refusedUntilMs = 0;
  silentUntilMs = 0;
  readonly time: VirtualTime;
  readonly #random: Random;
  #options: LinkOptions = {};
  #trace: Trace | undefined;
  #nextStallMs = Infinity;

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
      downBytesPerSecond: amount,
      trace: optional(either(aString, ["a list of rows", Array.isArray])),
    });
    this.#options = options;
    this.#trace = options.trace === undefined ? undefined : new Trace(options.trace);
    this.#planStall(this.time.nowMs);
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

  send(bytes: number, deliver: () => void): void {
    if (this.broken) return;
    const link = this.#link;
    this.#freeAtMs =
      Math.max(this.#freeAtMs, link.time.nowMs) + (this.#toClient ? link.sendingMs(bytes) : 0);
    this.#lastArrivalMs = Math.max(this.#lastArrivalMs, link.arrivalMs(this.#freeAtMs));
    this.bytesInFlight += bytes;
    link.time.at(this.#lastArrivalMs, () => {
      this.bytesInFlight -= bytes;
      if (!this.broken) deliver();
    });
  }
}
