import type { Datagram } from "./wire.ts";

/** How far one datagram moves the estimate of loss. */
const WEIGHT = 1 / 128;
/** A longer gap is an outage, which says little about the loss after it. */
const MAX_GAP = 8;
/** A missing datagram that turns up within this many numbers was only overtaken. */
const REORDER_WINDOW = 32;

/** What the numbers of datagrams tell of their path: whether it works both ways, and what it loses. */
export class Path {
  /** When the other end last showed that it had heard something new. */
  echoedAtMs = -Infinity;
  /** The share of recent datagrams that were lost on the way here, and on the way there. */
  lossIn = 0;
  lossOut = 0;
  #sent = 0;
  #heard = 0;
  #echoed = 0;
  readonly #missing = new Set<number>();

  /** This end's part of the next datagram's header. */
  stamp(): Pick<Datagram, "number" | "echo" | "loss"> {
    return { number: ++this.#sent, echo: this.#heard, loss: this.lossIn };
  }

  /** Returns false for a datagram that echoes one which was never sent. */
  hear({ number, echo, loss }: Datagram, nowMs: number): boolean {
    if (echo > this.#sent) return false;
    if (echo > this.#echoed) {
      this.#echoed = echo;
      this.echoedAtMs = nowMs;
    }
    if (number > this.#heard) {
      // What was sent before the session had opened was not lost by the path.
      const gap = this.#heard && Math.min(number - this.#heard - 1, MAX_GAP);
      for (let back = gap; back > 0; back--) {
        this.#missing.add(number - back);
        this.lossIn += (1 - this.lossIn) * WEIGHT;
      }
      for (const old of this.#missing) if (old < number - REORDER_WINDOW) this.#missing.delete(old);
      this.lossIn *= 1 - WEIGHT;
      this.lossOut = loss;
      this.#heard = number;
    } else if (this.#missing.delete(number)) {
      this.lossIn = Math.max(0, this.lossIn - WEIGHT);
    }
    return true;
  }
}
