import type { Socket } from "../../stream/transport.ts";

/**
 * Follows one room's writes to their end. The platform's output gate holds messages back for a write
 * that it has taken. One that it refuses, as on the free plan past its daily rows, only rejects: the
 * gate stays open and the object lives on. So messages also wait here, until the write was taken.
 */
export class Writes {
  readonly #failed: (thrown: unknown) => void;
  readonly #pending = new Set<Promise<unknown>>();
  #gated = 0;
  #held: (() => void)[] = [];
  #refusal: { thrown: unknown } | undefined;

  /** `failed` hears of the first refusal. */
  constructor(failed: (thrown: unknown) => void) {
    this.#failed = failed;
  }

  add(write: Promise<unknown>, gated = false): void {
    if (gated) this.#gated++;
    const settled = write
      .catch((thrown) => this.#refused(thrown))
      .then(() => {
        this.#pending.delete(settled);
        if (gated && --this.#gated === 0) this.#release();
      });
    this.#pending.add(settled);
  }

  /** Rejects if any write so far was refused. */
  async taken(): Promise<void> {
    await Promise.all(this.#pending);
    if (this.#refusal) throw this.#refusal.thrown;
  }

  /** A socket whose messages wait for gated writes, and are dropped if one is refused. */
  gate(socket: Socket, broken: () => void): Socket {
    const later = (act: () => void, instead?: () => void): void => {
      if (!this.#gated || this.#refusal) act();
      else this.#held.push(() => (this.#refusal ? instead?.() : act()));
    };
    return {
      send: (bytes) => later(() => socket.send(bytes)),
      // A close may tell of the match's end, which a refused write has undone.
      close: (code, reason) => later(() => socket.close(code, reason), broken),
      unsentBytes: () => socket.unsentBytes(),
    };
  }

  #refused(thrown: unknown): void {
    if (this.#refusal) return;
    this.#refusal = { thrown };
    this.#release();
    this.#failed(thrown);
  }

  #release(): void {
    const held = this.#held;
    this.#held = [];
    for (const act of held) act();
  }
}
