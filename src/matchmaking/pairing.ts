// Makes whole matches out of those who wait in a queue that has a size.
import { firstWhere } from "../base/search.ts";
import { SeatTally } from "./seat-tally.ts";

/** A party, or a player who came alone. */
export interface Entrant {
  readonly size: number;
  readonly rating: number;
  /** How far apart the ratings in a match that is made for this entrant may be. */
  readonly window: number;
  readonly region: string;
}

/** Some of `pool` whose sizes add up to `seats`, from as near to its start as can be. There must be such. */
function fill<E extends Entrant>(pool: readonly E[], seats: number): E[] {
  /** For each total, the entrant with whom it was first reached. */
  const reachedBy: (E | undefined)[] = Array(seats + 1).fill(undefined);
  for (const entrant of pool) {
    for (let rest = seats - entrant.size; rest >= 0; rest--) {
      if (!rest || reachedBy[rest]) reachedBy[rest + entrant.size] ??= entrant;
    }
    if (reachedBy[seats]) break;
  }
  const chosen: E[] = [];
  for (let total = seats; total > 0; total -= (chosen.at(-1) as E).size) {
    chosen.push(reachedBy[total] as E);
  }
  return chosen.reverse();
}

/** Those who are not matched yet. */
class Pool<E extends Entrant> {
  readonly #size: number;
  /** By rating, and then by age. */
  readonly #sorted: E[] = [];
  /** Theirs, which are quicker to scan than they are. */
  readonly #ratings: number[] = [];
  readonly #tally: SeatTally;
  #largestParty = 1;

  constructor(size: number) {
    this.#size = size;
    this.#tally = new SeatTally(size);
  }

  /** Call it in order of rating. */
  add(entrant: E): void {
    this.#sorted.push(entrant);
    this.#ratings.push(entrant.rating);
    this.#largestParty = Math.max(this.#largestParty, entrant.size);
    this.#tally.add(entrant.size, 1);
  }

  remove(entrant: E): void {
    const index = this.#sorted.indexOf(entrant, this.#indexOf(entrant.rating));
    this.#sorted.splice(index, 1);
    this.#ratings.splice(index, 1);
    this.#tally.add(entrant.size, -1);
  }

  /** The closest match that has `first` in it, and that fits its window. */
  matchFor(first: E): E[] | undefined {
    const range = this.#tally.fills && this.#hasEnoughNear(first) && this.#narrowestRange(first);
    if (!range) return undefined;
    const others = this.#sorted.slice(...range).filter((other) => other !== first);
    return [first, ...fill(others, this.#size - first.size)];
  }

  /** Most who wait fail this, which spares them the search. */
  #hasEnoughNear({ rating, window }: E): boolean {
    const ratings = this.#ratings;
    const others = Math.ceil(this.#size / this.#largestParty) - 1;
    const start = this.#indexOf(rating);
    const last = Math.min(start, ratings.length - 1 - others);
    for (let low = Math.max(0, start - others); low <= last; low++) {
      if ((ratings[low + others] as number) - (ratings[low] as number) <= window) return true;
    }
    return false;
  }

  /** Slides a range from above `first` to below it. Both ends only go down, so each is passed once. */
  #narrowestRange(first: E): [low: number, high: number] | undefined {
    const [sorted, tally] = [this.#sorted, new SeatTally(this.#size - first.size)];
    const { rating, window } = first;
    const ratingAt = (index: number): number => this.#ratings[index] as number;
    const count = (index: number, change: 1 | -1): void => {
      if (sorted[index] !== first) tally.add((sorted[index] as E).size, change);
    };
    const start = this.#indexOf(rating);
    let low = start;
    let high = start;
    while (!tally.fills && high < sorted.length && ratingAt(high) - rating <= window) {
      count(high++, 1);
    }
    let best: [number, number] | undefined;
    for (let bestSpread = Infinity; ; ) {
      const spread = (high > start ? ratingAt(high - 1) : rating) - ratingAt(low);
      const isNarrow = spread <= window && spread < bestSpread;
      if (isNarrow && tally.fills) {
        best = [low, high];
        bestSpread = spread;
      } else if (isNarrow ? low === 0 : high === start) return best;
      else if (isNarrow) count(--low, 1);
      else count(--high, -1);
    }
  }

  #indexOf(rating: number): number {
    return firstWhere(this.#ratings, (other) => other >= rating);
  }
}

/**
 * Makes all the matches of `size` players that it can. `entrants` has the longest wait first, and
 * each in turn gets the closest ratings: from its own region if they will do, and else from any.
 */
export function pair<E extends Entrant>(entrants: readonly E[], size: number): E[][] {
  const everyone = new Pool<E>(size);
  const regional = new Map<string, Pool<E>>();
  for (const entrant of [...entrants].sort((a, b) => a.rating - b.rating)) {
    if (!regional.has(entrant.region)) regional.set(entrant.region, new Pool(size));
    regional.get(entrant.region)?.add(entrant);
    everyone.add(entrant);
  }
  const matched = new Set<E>();
  const matches: E[][] = [];
  for (const first of entrants) {
    if (matched.has(first)) continue;
    const match =
      regional.get(first.region)?.matchFor(first) ??
      (regional.size > 1 && everyone.matchFor(first));
    if (!match) continue;
    matches.push(match);
    for (const entrant of match) {
      matched.add(entrant);
      everyone.remove(entrant);
      regional.get(entrant.region)?.remove(entrant);
    }
  }
  return matches;
}
