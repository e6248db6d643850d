export interface Random {
  /** From 0 up to 1. */
  next(): number;
}

/** Which packets one direction of a link loses. It draws nothing while it loses nothing. */
export class Loss {
  readonly #random: Random;
  readonly #share: number;
  readonly #burstMs: number;
  /** Planned ahead, since TCP asks about a segment that it will send again later. */
  readonly #bursts: { fromMs: number; untilMs: number }[] = [];
  #plannedUntilMs: number;

  constructor(random: Random, share: number, burstMs: number, nowMs: number) {
    this.#random = random;
    this.#share = share;
    this.#burstMs = burstMs;
    this.#plannedUntilMs = nowMs;
  }

  /** Of a packet that is sent at `sentMs`, which is not before `nowMs`. */
  loses(sentMs: number, nowMs: number): boolean {
    if (!this.#share) return false;
    if (!this.#burstMs) return this.#random.next() < this.#share;
    // Gilbert's model: good times and bad take turns, and each may end at any moment.
    while (this.#plannedUntilMs <= sentMs) {
      const fromMs = this.#plannedUntilMs + this.#about(this.#burstMs * (1 / this.#share - 1));
      this.#plannedUntilMs = fromMs + this.#about(this.#burstMs);
      this.#bursts.push({ fromMs, untilMs: this.#plannedUntilMs });
    }
    while ((this.#bursts[0]?.untilMs ?? Infinity) < nowMs) this.#bursts.shift();
    return (this.#bursts.find(({ untilMs }) => untilMs > sentMs)?.fromMs ?? Infinity) <= sentMs;
  }

  #about(meanMs: number): number {
    return -meanMs * Math.log(1 - this.#random.next());
  }
}
