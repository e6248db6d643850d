import type { Numbered } from "./wire.ts";

/** What a held message costs besides its bytes, so that empty ones are not free. */
const ENTRY_BYTES = 64;

/** Takes numbered messages in any order and any number of times, and delivers each once, in order. */
export class Sequencer {
  /** How many have been delivered, and so the number of the next. */
  delivered = 0;
  readonly #maxHeldBytes: number;
  readonly #deliver: (bytes: Uint8Array) => void;
  readonly #held = new Map<number, Uint8Array>();
  #heldBytes = 0;

  constructor(maxHeldBytes: number, deliver: (bytes: Uint8Array) => void) {
    this.#maxHeldBytes = maxHeldBytes;
    this.#deliver = deliver;
  }

  /** Returns false if the message is early and there is no room to hold it. */
  add({ seq, bytes }: Numbered): boolean {
    if (seq < this.delivered || this.#held.has(seq)) return true;
    if (seq > this.delivered) return this.#hold(seq, bytes);
    for (let next: Uint8Array | undefined = bytes; next; next = this.#release(this.delivered)) {
      this.delivered++;
      this.#deliver(next);
    }
    return true;
  }

  #hold(seq: number, bytes: Uint8Array): boolean {
    if (this.#heldBytes + bytes.length + ENTRY_BYTES > this.#maxHeldBytes) return false;
    this.#heldBytes += bytes.length + ENTRY_BYTES;
    // A view would keep its whole datagram alive, and a Buffer's `slice` is a view.
    this.#held.set(seq, new Uint8Array(bytes));
    return true;
  }

  #release(seq: number): Uint8Array | undefined {
    const bytes = this.#held.get(seq);
    if (bytes) this.#heldBytes -= bytes.length + ENTRY_BYTES;
    this.#held.delete(seq);
    return bytes;
  }
}
