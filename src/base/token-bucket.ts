/** A token bucket that starts full. */
export class TokenBucket {
  readonly #perMs: number;
  readonly #capacity: number;
  #left: number;
  #atMs = -Infinity;

  constructor(perMs: number, burstMs: number) {
    this.#perMs = perMs;
    this.#capacity = this.#left = perMs * burstMs;
  }

  spend(amount: number, nowMs: number): boolean {
    // A clock that was set back earns nothing, and costs nothing.
    const earned = Math.max(0, nowMs - this.#atMs) * this.#perMs;
    this.#left = Math.min(this.#capacity, this.#left + earned) - amount;
    this.#atMs = nowMs;
    return this.#left >= 0;
  }

  has(amount: number, nowMs: number): boolean {
    this.spend(0, nowMs);
    return this.#left >= amount;
  }

  /** As `spend`, but what is refused costs nothing. */
  afford(amount: number, nowMs: number): boolean {
    return this.has(amount, nowMs) && this.spend(amount, nowMs);
  }
}
