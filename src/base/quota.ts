/** A fixed amount of something, such as sockets or bytes, of which one holder may have a part. */
export class Quota {
  used = 0;
  readonly #total: number;
  readonly #each: number;
  readonly #held = new Map<string, number>();

  constructor(total: number, each = total) {
    this.#total = total;
    this.#each = each;
  }

  /** Takes `amount`, or else names the limit that is in the way. An unknown holder has only the total. */
  take(holder: string | undefined, amount = 1): "total" | "each" | undefined {
    if (this.used + amount > this.#total) return "total";
    if (holder !== undefined && (this.#held.get(holder) ?? 0) + amount > this.#each) return "each";
    this.#add(holder, amount);
    return undefined;
  }

  release(holder: string | undefined, amount = 1): void {
    this.#add(holder, -amount);
  }

  #add(holder: string | undefined, amount: number): void {
    this.used += amount;
    if (holder === undefined) return;
    const held = (this.#held.get(holder) ?? 0) + amount;
    if (held) this.#held.set(holder, held);
    else this.#held.delete(holder);
  }
}
