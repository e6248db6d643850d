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
    this.#left = Math.min(this.#capacity, this.#left + (nowMs - this.#atMs) * this.#perMs) - amount;
    this.#atMs = nowMs;
    return this.#left >= 0;
  }

  /** As `spend`, but what is refused costs nothing. */
  afford(amount: number, nowMs: number): boolean {
    if (this.spend(amount, nowMs)) return true;
    this.#left += amount;
    return false;
  }
}
