import { fail } from "../../base/error.ts";

/** The match's seeded randomness. Inside game code, `Math.random` is `next`. */
export interface Random {
  /** From 0 up to, but not including, 1. */
  next(): number;
  /** A whole number from `min` to `max`, both included. */
  int(min: number, max: number): number;
  /** One of `items`, which must not be empty. */
  pick<T>(items: readonly T[]): T;
  /** Shuffles `items` in place, and returns them. */
  shuffle<T>(items: T[]): T[];
}

/** The generator's whole state: four 32-bit words, not all zero. */
export type Checkpoint = readonly [number, number, number, number];

const WORD = 0x1_0000_0000;
const rotate = (word: number, by: number): number => (word << by) | (word >>> (32 - by));

/** Spreads a seed over the four words, so that seeds 1 and 2 start nowhere near each other. */
export function checkpointOf(seed: string | number): Checkpoint {
  const word = (lane: number): number => {
    let mixed = lane;
    for (const character of `${seed}...`) {
      mixed = Math.imul(mixed ^ (character.codePointAt(0) as number), 0x9e3779b1);
      mixed ^= mixed >>> 15;
    }
    return mixed >>> 0;
  };
  return [word(1 << 24) || 1, word(2 << 24), word(3 << 24), word(4 << 24)];
}

/** xoshiro128** by Blackman and Vigna. The methods are bound, so games may destructure them. */
export class Generator implements Random {
  #a = 1;
  #b = 2;
  #c = 3;
  #d = 4;
  /** Kept until the next draw, so that frames which draw nothing share one. */
  #checkpoint: Checkpoint | undefined;

  get checkpoint(): Checkpoint {
    this.#checkpoint ??= [this.#a >>> 0, this.#b >>> 0, this.#c >>> 0, this.#d >>> 0];
    return this.#checkpoint;
  }

  restore(checkpoint: Checkpoint): this {
    if (checkpoint === this.#checkpoint) return this;
    this.#checkpoint = checkpoint;
    this.#a = checkpoint[0] | 0;
    this.#b = checkpoint[1] | 0;
    this.#c = checkpoint[2] | 0;
    this.#d = checkpoint[3] | 0;
    return this;
  }

  word(): number {
    this.#checkpoint = undefined;
    const output = Math.imul(rotate(Math.imul(this.#b, 5), 7), 9);
    const shifted = this.#b << 9;
    this.#c ^= this.#a;
    this.#d ^= this.#b;
    this.#b ^= this.#c;
    this.#a ^= this.#d;
    this.#c ^= shifted;
    this.#d = rotate(this.#d, 11);
    return output >>> 0;
  }

  readonly next = (): number => this.word() / WORD;

  readonly int = (min: number, max: number): number => {
    const span = max - min + 1;
    if (!(Number.isInteger(min) && Number.isInteger(max) && span > 0 && span <= WORD)) {
      fail("bad_game", `random.int(${min}, ${max}) needs integers in order, under 2^32 apart.`);
    }
    // Redrawing the uneven tail keeps every value equally likely.
    for (;;) {
      const word = this.word();
      if (word < WORD - (WORD % span)) return min + (word % span);
    }
  };

  readonly pick = <T>(items: readonly T[]): T =>
    items.length
      ? (items[this.int(0, items.length - 1)] as T)
      : fail("bad_game", "random.pick needs at least one item.");

  readonly shuffle = <T>(items: T[]): T[] => {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.int(0, last);
      [items[last], items[other]] = [items[other] as T, items[last] as T];
    }
    return items;
  };
}
