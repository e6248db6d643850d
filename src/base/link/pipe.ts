import type { Link } from "./link.ts";

const SEGMENT_BYTES = 1400;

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
