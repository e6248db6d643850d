import { RollroomError } from "../base/error.ts";
import { Quota } from "../base/quota.ts";
import { MAX_TICKETS, MAX_TICKETS_PER_ADDRESS } from "./limits.ts";
import type { Ticket } from "./ticket.ts";

const namesOf = ({ request, userId }: Ticket): string[] => [
  `key ${request?.key}`,
  ...(userId === undefined ? [] : [`user ${userId}`]),
];

/** A directory's open tickets, within their limits, and which player has which. */
export class Tickets {
  readonly #all = new Set<Ticket>();
  readonly #quota = new Quota(MAX_TICKETS, MAX_TICKETS_PER_ADDRESS);
  /** The tickets that were let in, each under its key and under its user. */
  readonly #byName = new Map<string, Ticket>();

  get size(): number {
    return this.#all.size;
  }

  [Symbol.iterator](): Iterator<Ticket> {
    return this.#all.values();
  }

  /** Returns the refusal, if there is no room for the ticket. */
  add(ticket: Ticket): RollroomError | undefined {
    const full = this.#quota.take(ticket.address);
    if (full === "total") {
      const why = `The queue has its ${MAX_TICKETS} players. Try again, or split it with byRegion.`;
      return new RollroomError("server_full", why);
    }
    if (full) {
      const why = `${MAX_TICKETS_PER_ADDRESS} strangers from this address are in the queue. Try again.`;
      return new RollroomError("rate_limited", why);
    }
    this.#all.add(ticket);
    return undefined;
  }

  /** Files the ticket under its key and its user, and returns the tickets that had either. */
  identify(ticket: Ticket): Set<Ticket> {
    const earlier = new Set(namesOf(ticket).flatMap((name) => this.#byName.get(name) ?? []));
    for (const name of namesOf(ticket)) this.#byName.set(name, ticket);
    if (ticket.userId !== undefined) {
      this.#quota.release(ticket.address);
      ticket.address = undefined;
      this.#quota.take(ticket.address);
    }
    return earlier;
  }

  delete(ticket: Ticket): void {
    if (!this.#all.delete(ticket)) return;
    this.#quota.release(ticket.address);
    for (const name of namesOf(ticket)) {
      if (this.#byName.get(name) === ticket) this.#byName.delete(name);
    }
  }
}
