// Makes whole matches out of those who wait in a queue that has a size.
import { firstWhere } from "../base/search.ts";

/** A party, or a player who came alone. */
export interface Entrant {
  readonly size: number;
  readonly rating: number;
  /** How far apart the ratings in a match that is made for this entrant may be. */
  readonly window: number;
  readonly region: string;
}

const lowerBound = (sorted: readonly Entrant[], rating: number): number =>
  firstWhere(sorted, (entrant) => entrant.rating >= rating);

/** Some of `pool` whose sizes add up to `seats`, from as near to its start as can be. */
function fill<E extends Entrant>(pool: readonly E[], seats: number): E[] | undefined {
  const ways: (E[] | undefined)[] = [[]];
  for (const entrant of pool) {
    for (let total = seats; total >= entrant.size; total--) {
      const rest = ways[total - entrant.size];
      if (rest) ways[total] ??= [...rest, entrant];
    }
    if (ways[seats]) break;
  }
  return ways[seats];
}

function spreadOf(match: readonly Entrant[]): number {
  const ratings = match.map(({ rating }) => rating);
  return Math.max(...ratings) - Math.min(...ratings);
}

/** Those who are not matched yet: a list for each size of party, sorted by rating and then by age. */
class Pool<E extends Entrant> {
  readonly #bySize: E[][];

  constructor(entrants: readonly E[]) {
    this.#bySize = [];
    for (const entrant of entrants) {
      this.#bySize[entrant.size] ??= [];
      this.#bySize[entrant.size]?.push(entrant);
    }
    this.#bySize.forEach((list) => void list.sort((a, b) => a.rating - b.rating));
  }

  remove(entrant: E): void {
    const list = this.#bySize[entrant.size] as E[];
    list.splice(list.indexOf(entrant, lowerBound(list, entrant.rating)), 1);
  }

  /**
   * Of each size, as many on either side of `first` as could fit in `seats`, nearest first. Whoever
   * is further out could be swapped for one of these, so no match is missed.
   */
  near(first: E, seats: number): E[] {
    const distance = ({ rating }: E): number => Math.abs(rating - first.rating);
    const others = this.#bySize.flatMap((list, size) => {
      const [at, count] = [lowerBound(list, first.rating), Math.floor(seats / size)];
      return count ? list.slice(Math.max(0, at - count), at + count + 1) : [];
    });
    return others
      .filter((other) => other !== first && distance(other) <= first.window)
      .sort((a, b) => distance(a) - distance(b));
  }
}

/** The closest match that has `first` in it, and that fits its window. */
function matchFor<E extends Entrant>(first: E, pool: Pool<E>, size: number): E[] | undefined {
  const seats = size - first.size;
  const near = pool.near(first, seats);
  if (!fill(near, seats)) return undefined;
  let best: E[] | undefined;
  const lower = near.filter(({ rating }) => rating < first.rating);
  for (const low of new Set([first, ...lower].map(({ rating }) => rating))) {
    const within = near.filter(({ rating }) => rating >= low && rating - low <= first.window);
    const others = fill(within, seats);
    if (others && (!best || spreadOf([first, ...others]) < spreadOf(best))) {
      best = [first, ...others];
    }
  }
  return best;
}

/**
 * Makes all the matches of `size` players that it can. `entrants` has the longest wait first, and
 * each in turn gets the closest ratings: from its own region if they will do, and else from any.
 */
export function pair<E extends Entrant>(entrants: readonly E[], size: number): E[][] {
  const everyone = new Pool(entrants);
  const regional = new Map<string, Pool<E>>();
  for (const region of new Set(entrants.map((entrant) => entrant.region))) {
    regional.set(region, new Pool(entrants.filter((entrant) => entrant.region === region)));
  }
  const matched = new Set<E>();
  const matches: E[][] = [];
  for (const first of entrants) {
    if (matched.has(first)) continue;
    const match =
      matchFor(first, regional.get(first.region) as Pool<E>, size) ??
      (regional.size > 1 && matchFor(first, everyone, size));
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
