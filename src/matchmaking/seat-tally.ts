/** Counts parties by their size, and tells whether some of them add up to exactly a match. */
export class SeatTally {
  readonly #matchSize: number;
  readonly #counts: number[] = [];
  #seats = 0;
  /** Undefined after a change that may have altered it. */
  #fills: boolean | undefined;

  constructor(matchSize: number) {
    this.#matchSize = matchSize;
  }

  get fills(): boolean {
    if (this.#seats < this.#matchSize) return false;
    this.#fills ??= this.#findSum();
    return this.#fills;
  }

  add(size: number, change: 1 | -1): void {
    const before = this.#counts[size] ?? 0;
    this.#counts[size] = before + change;
    this.#seats += change * size;
    // More parties of one size than a match can take make no difference.
    if (Math.max(before, before + change) * size <= this.#matchSize) this.#fills = undefined;
  }

  /** Subset sum, in which bit n says that some parties have n seats together. */
  #findSum(): boolean {
    let sums = 1n;
    this.#counts.forEach((count, size) => {
      // Lots of 1, 2, 4 and so on add up to any number of parties.
      let left = Math.min(count, Math.floor(this.#matchSize / size));
      for (let lot = 1; left > 0; left -= lot, lot *= 2) {
        sums |= sums << BigInt(size * Math.min(lot, left));
      }
    });
    return ((sums >> BigInt(this.#matchSize)) & 1n) === 1n;
  }
}
