import { fail, RollroomError } from "../../base/error.ts";
import { fromJson } from "../../base/json.ts";
import type { Listing } from "../../protocol/lobby.ts";
import type { Hello } from "../../protocol/upstream.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { StoredHold } from "../../storage/documents.ts";
import type { Journal } from "../../storage/journal.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import { REMATCH_HOLD_MS, REMEMBERED_NO_SHOWS } from "../limits.ts";
import { sameSecret } from "../seats/claims.ts";
import type { SeatGrant } from "../seats/grant.ts";
import type { Kicks } from "../seats/kicks.ts";
import type { Seat } from "../seats/seat.ts";
import { playerJson, type Seats } from "../seats/seats.ts";
import type { Reservation, WantedSeat } from "./inquiry.ts";

/** Someone whom `authorize` has allowed, and who may now be let in. */
export interface Arrival {
  readonly peer: Peer;
  readonly grant: SeatGrant;
}

/** Seats that are held as one: their players are let in together. */
interface Hold {
  readonly seats: Reservation;
  /** In the room's time. */
  readonly untilMs: number;
  /** By key: those who have come, and wait for the rest. */
  readonly arrived: Map<string, Arrival>;
}

const holds = (hold: Hold, key: string): boolean =>
  hold.seats.some((seat) => sameSecret(key, seat.key));

const cancelled = (): RollroomError =>
  new RollroomError("match_cancelled", "A player of this match did not come in time.");

/** The seats that a room holds for players on their way, and whether it takes anyone else. */
export class Reservations {
  readonly #room: RoomContext;
  readonly #journal: Journal;
  readonly #seats: Seats;
  readonly #simulation: Simulation;
  readonly #kicks: Kicks;
  #holds: Hold[];
  #parsed: { readonly json: string | undefined; readonly listing: Listing } | undefined;

  constructor(
    room: RoomContext,
    journal: Journal,
    { seats, simulation, kicks }: { seats: Seats; simulation: Simulation; kicks: Kicks },
  ) {
    const { clock } = room;
    this.#room = room;
    this.#journal = journal;
    this.#seats = seats;
    this.#simulation = simulation;
    this.#kicks = kicks;
    this.#holds = (journal.meta.holds ?? []).map(({ seats, untilMs }) => ({
      seats,
      // No hold is longer than this, whatever was done to the clock.
      untilMs: clock.fromWall(Math.min(untilMs, clock.wallMs + REMATCH_HOLD_MS)),
      arrived: new Map(),
    }));
  }

  /** When the next hold expires, in the room's time. */
  get deadlineMs(): number {
    return this.#holds.reduce((next, { untilMs }) => Math.min(next, untilMs), Infinity);
  }

  get held(): number {
    return this.#holds.reduce((sum, { seats }) => sum + seats.length, 0);
  }

  /** The seats that people have. A bot has none of these, so it is in no one's way. */
  get taken(): Seat[] {
    return this.#seats.all.filter((seat) => !seat.gone && !seat.leaving);
  }

  /** As of the last committed frame. */
  get listing(): Listing {
    const json = this.#simulation.listing;
    if (!this.#parsed || this.#parsed.json !== json) {
      this.#parsed = { json, listing: (fromJson(json ?? "") ?? {}) as Listing };
    }
    return this.#parsed.listing;
  }

  /** How many newcomers would get a seat. */
  get free(): number {
    return this.#isOpen ? this.#unclaimed : 0;
  }

  get #unclaimed(): number {
    return Math.max(0, this.#room.game.maxPlayers - this.taken.length - this.held);
  }

  get #isOpen(): boolean {
    return this.listing.open !== false && !this.#journal.meta.placement?.sealed;
  }

  hasPlaceFor(key: string): boolean {
    return this.#isSeated(key) || this.#holds.some((hold) => holds(hold, key));
  }

  /** Holds all of the seats for `forMs`, or none. `invited` players get into a sealed room too. */
  reserve(wanted: Reservation, forMs: number, invited: boolean): boolean {
    for (const { key } of wanted) this.release(key);
    const seats = wanted.filter(({ key }) => !this.#isSeated(key));
    const isOpen = invited ? this.listing.open !== false : this.#isOpen;
    if (!seats.length) return true;
    if (!isOpen || seats.length > this.#unclaimed || this.#simulation.result !== null) return false;
    const untilMs = this.#room.clock.nowMs + forMs;
    this.#set([...this.#holds, { seats, untilMs, arrived: new Map() }]);
    return true;
  }

  /** The seats with their parties numbered from 1, apart from the parties that are here. */
  numberParties(wanted: Reservation): WantedSeat[] {
    const used = new Set([
      ...this.#seats.all.map(({ party }) => party),
      ...this.#holds.flatMap(({ seats }) => seats.map(({ party }) => party)),
    ]);
    const numbers = new Map<number, number>();
    return wanted.map(({ key, party }) => {
      if (party === undefined) return { key };
      let number = numbers.get(party) ?? 1;
      while (!numbers.has(party) && used.has(number)) number++;
      numbers.set(party, number);
      used.add(number);
      return { key, party: number };
    });
  }

  release(key: string): void {
    this.#cancel((hold) => holds(hold, key));
  }

  releaseAll(): void {
    this.#cancel(() => true);
  }

  expire(): void {
    const { nowMs } = this.#room.clock;
    if (this.#holds.length) this.#cancel(({ untilMs }) => untilMs <= nowMs);
  }

  /**
   * Who is to be let in, now that `peer` has come: no one yet, if it must wait for the others of
   * its reservation, and all of them if it is the last.
   *
   * @throws `room_closed`, `room_full`, `match_cancelled`, `banned` or `bad_data`
   */
  arrive(peer: Peer, grant: SeatGrant): Arrival[] {
    const hello = peer.hello as Hello;
    if (hello.role !== "player" || hello.returning) return [{ peer, grant }];
    const { users } = this.#journal.meta;
    if (users && !users.some((userId) => userId === grant.userId)) {
      fail("room_closed", "This match is for other players. Watch it, or join another.");
    }
    const hold = this.#holds.find((it) => holds(it, hello.secret));
    if (!hold) {
      if (!this.#seats.find(hello, grant)) this.#checkNewcomer(hello);
      return [{ peer, grant }];
    }
    // Now, so that no match starts for the others with a player who will be refused.
    this.#kicks.check(hello, grant, false);
    playerJson(this.#room, hello, grant.data);
    const { party } = hold.seats.find(({ key }) => key === hello.secret) as WantedSeat;
    const why = "This player came again on another socket.";
    hold.arrived.get(hello.secret)?.peer.close(new RollroomError("seat_replaced", why));
    const withOthers = hold.seats.length > 1;
    hold.arrived.set(hello.secret, { peer, grant: { ...grant, party, withOthers } });
    const present = [...hold.arrived.values()].filter((arrival) => !arrival.peer.closed);
    if (present.length < hold.seats.length) return [];
    this.#set(this.#holds.filter((it) => it !== hold));
    return present;
  }

  #checkNewcomer({ secret }: Hello): void {
    // The match has its own words for this.
    if (this.#simulation.result !== null) return;
    // The rest of the party is back in the queue, and waits there for this player.
    if (this.#journal.meta.noShows?.some((key) => sameSecret(secret, key))) throw cancelled();
    if (!this.#isOpen)
      fail("room_closed", "This match takes no newcomers. Watch it, or join another.");
    if (this.held && !this.#unclaimed) {
      fail("room_full", "The free seats are held for players on their way. Join another room.");
    }
  }

  #isSeated(key: string): boolean {
    return this.taken.some(({ secret }) => sameSecret(key, secret));
  }

  #cancel(isOver: (hold: Hold) => boolean): void {
    const over = this.#holds.filter(isOver);
    if (!over.length) return;
    for (const { arrived } of over)
      for (const { peer } of arrived.values()) peer.close(cancelled());
    const noShows = over.flatMap(({ seats, arrived }) =>
      seats.length > 1 ? seats.flatMap(({ key }) => (arrived.has(key) ? [] : key)) : [],
    );
    if (noShows.length) {
      const all = [...(this.#journal.meta.noShows ?? []), ...noShows];
      this.#journal.update({ noShows: all.slice(-REMEMBERED_NO_SHOWS) });
    }
    this.#set(this.#holds.filter((hold) => !over.includes(hold)));
  }

  /** The journal's next write stores them, which for an arrival is the write of its join. */
  #set(next: Hold[]): void {
    const { clock } = this.#room;
    this.#holds = next;
    const stored = next.map(
      ({ seats, untilMs }): StoredHold => ({ seats, untilMs: clock.toWall(untilMs) }),
    );
    this.#journal.update({ holds: stored });
  }
}
