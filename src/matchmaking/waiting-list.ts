import { fail } from "../base/error.ts";
import { tidyName } from "../protocol/lobby.ts";
import { pair } from "./pairing.ts";
import { type RatingWindow, windowAfter } from "./queues.ts";
import type { Group, Ticket } from "./ticket.ts";

const partyOf = ({ request: { party } }: Ticket): string | undefined =>
  party && party.size > 1 ? tidyName(party.id) : undefined;

const sinceOf = (group: Group): number =>
  group.reduce((first, { sinceMs }) => Math.min(first, sinceMs), Infinity);

/** Those who wait: for the rest of their party, or as a whole group for the rest of a match. */
export class WaitingList {
  /** By the party's id. */
  readonly #forming = new Map<string, Set<Ticket>>();
  readonly #groupOf = new Map<Ticket, Group>();
  #formingCount = 0;

  get length(): number {
    return this.#formingCount + this.#groupOf.size;
  }

  /** @throws `bad_option` if the ticket's party is waiting with another size. */
  check(ticket: Ticket): void {
    const [other] = this.#forming.get(partyOf(ticket) ?? "") ?? [];
    const [size, agreed] = [ticket.request.party?.size, other?.request.party?.size];
    if (other && size !== agreed) {
      fail("bad_option", `party.size is ${size}, and the others of this party gave ${agreed}.`);
    }
  }

  /** Returns the ticket's group if that is now whole. It is then no longer on the list. */
  gather(ticket: Ticket): Group | undefined {
    const id = partyOf(ticket);
    if (id === undefined) return [ticket];
    const members = (this.#forming.get(id) ?? new Set()).add(ticket);
    this.#forming.set(id, members);
    this.#formingCount++;
    if (this.missing(ticket)) return undefined;
    this.#forming.delete(id);
    this.#formingCount -= members.size;
    return [...members] as unknown as Group;
  }

  /** Keeps a whole group for `takeMatches`. */
  hold(group: Group): void {
    for (const ticket of group) this.#groupOf.set(ticket, group);
  }

  /** Returns the rest of the ticket's group, if it was held. They are no longer on the list. */
  remove(ticket: Ticket): Ticket[] {
    const id = partyOf(ticket) ?? "";
    const members = this.#forming.get(id);
    if (members?.delete(ticket)) this.#formingCount--;
    if (!members?.size) this.#forming.delete(id);
    const group = this.#groupOf.get(ticket) ?? [];
    for (const member of group) this.#groupOf.delete(member);
    return group.filter((member) => member !== ticket);
  }

  /** How many of the ticket's party have yet to come. */
  missing(ticket: Ticket): number {
    const members = this.#forming.get(partyOf(ticket) ?? "");
    return members?.has(ticket) ? Math.max(0, (ticket.request.party?.size ?? 0) - members.size) : 0;
  }

  /** A party has the mean of its ratings, and has waited as long as its first member. */
  takeMatches(size: number, ratingWindow: RatingWindow | undefined, nowMs: number): Group[][] {
    if (this.#groupOf.size < size) return [];
    const entrants = [...new Set(this.#groupOf.values())]
      .map((group) => {
        const sinceMs = sinceOf(group);
        const rating = group.reduce((sum, it) => sum + it.rating, 0) / group.length;
        const window = windowAfter(ratingWindow, nowMs - sinceMs);
        return { group, sinceMs, size: group.length, rating, window, region: group[0].region };
      })
      .sort((a, b) => a.sinceMs - b.sinceMs);
    const matches = pair(entrants, size).map((match) => match.map(({ group }) => group));
    for (const match of matches) {
      for (const group of match) for (const ticket of group) this.#groupOf.delete(ticket);
    }
    return matches;
  }
}
