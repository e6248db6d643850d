import { fail, type RollroomError } from "../../base/error.ts";
import { fromJson, toJson } from "../../base/json.ts";
import { RECONNECT_FOR_MS } from "../../protocol/limits.ts";
import type { Hello } from "../../protocol/upstream.ts";
import { MAX_PLAYER_DATA_BYTES } from "../../sim/limits.ts";
import { emptyRecord, type FrameRecord } from "../../sim/record.ts";
import { type Member, memberOf, parsePlayerData, type Roster } from "../../sim/roster.ts";
import type { SeatProgress, StoredSeats } from "../../storage/documents.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import { trimJson } from "../trim.ts";
import { isAbandoned, ownSeat, sameSecret, seatsToFree } from "./claims.ts";
import { Grace, longestAbsenceMs } from "./grace.ts";
import type { Grant, SeatGrant } from "./grant.ts";
import { replaced, Seat } from "./seat.ts";

/** A player's data as it will stand in the record: what `authorize` vouches for, or their own. */
export function playerJson(
  { game }: Pick<RoomContext, "game">,
  hello: Pick<Hello, "json">,
  trusted: unknown,
): string {
  const data = trusted ?? fromJson(hello.json);
  const json = toJson("bad_data", "The player's data", data, MAX_PLAYER_DATA_BYTES);
  parsePlayerData(game, json);
  return trimJson(game, game.playerData, json);
}

/**
 * Who should be in the match. Each record is the difference between this and who is, so a join or
 * a leave happens exactly once, also when storage fell back to a frame before it.
 */
export class Seats {
  readonly grace: Grace;
  /** A seat has a new secret, user or page, which must be durable before its player is welcomed. */
  rekeyed = false;
  readonly #room: RoomContext;
  /** In id order. A change makes a new list, so a loop over it may take seats away. */
  all: readonly Seat[] = [];
  readonly #seats = new Map<number, Seat>();
  #nextId: number;
  /** Seats from this id on are in no record yet. */
  #firstNewId: number;
  /** The ids of the bots that the game kicked on the last frame. */
  #kickedBots: readonly number[];
  /** How much of the match's sleep has been taken off the absences. */
  #sleptMs: number;
  /** While set, seats expire only through `expireEarliest`. */
  expiresInTurn = false;

  constructor(
    room: RoomContext,
    { nextId, seats, kickedBots = [], sleptMs = 0 }: StoredSeats,
    activeAtMs: number,
  ) {
    this.#room = room;
    this.grace = new Grace(room.settings);
    this.#nextId = this.#firstNewId = nextId;
    this.#kickedBots = kickedBots;
    this.#sleptMs = sleptMs;
    // A room that was stored with a player in it did not empty: its server went down. That
    // is nobody's absence, for as long as their clients keep trying.
    const wentDown = seats.some((seat) => seat.awaySinceMs === null);
    const downMs = Math.max(0, room.clock.wallMs - activeAtMs);
    const outageMs = wentDown ? Math.min(downMs, RECONNECT_FOR_MS) : 0;
    for (const seat of seats) {
      // No one has been away since a time to come, whatever was done to the clock.
      const sinceMs = Math.min((seat.awaySinceMs ?? activeAtMs) + outageMs, room.clock.wallMs);
      const awaySinceMs = room.clock.fromWall(sinceMs);
      this.#put(new Seat(room, this.grace, { ...seat, awaySinceMs }));
    }
  }

  get progress(): SeatProgress[] {
    return this.all.filter((seat) => seat.settledSeq).map((seat) => seat.progress);
  }

  /** Without new seats: a join that makes the game throw would do so again after every restore. */
  get stored(): StoredSeats {
    const joined = this.all.filter(({ id }) => id < this.#firstNewId);
    const seats = joined.map(
      ({
        id,
        slot,
        json,
        party,
        secret,
        userId,
        played,
        awaySinceMs,
        expelled,
        leaving,
        receipts,
      }) => ({
        id,
        slot,
        json,
        ...(party && { party }),
        secret,
        ...(userId !== undefined && { userId }),
        // A player who is connected may play at any moment, and no write would tell of it.
        ...(!played && awaySinceMs !== null && { unplayed: true }),
        ...((expelled || leaving) && { expelled: true }),
        ...(receipts.stored && { requests: receipts.stored }),
        awaySinceMs: awaySinceMs === null ? null : this.#room.clock.toWall(awaySinceMs),
      }),
    );
    const kickedBots = this.#kickedBots;
    const sleptMs = this.#sleptMs;
    return {
      nextId: this.#nextId,
      seats,
      ...(kickedBots.length > 0 && { kickedBots }),
      ...(sleptMs > 0 && { sleptMs }),
    };
  }

  /** When the last seat is lost, unless someone comes back; Infinity if there is none to lose. */
  get lastExpiryMs(): number {
    return this.#seats.size ? Math.max(...this.all.map((seat) => seat.expiryMs)) : Infinity;
  }

  /** Whether a frame has yet to be made for someone's leave. */
  owesLeaves(roster: Roster): boolean {
    return roster.some(({ player }) =>
      player.bot ? !this.#seats.size : !this.#seats.has(player.id),
    );
  }

  /** Whether the next record would have anything in it from the seats, or an input waits for a later one. */
  haveNews(roster: Roster): boolean {
    const hasLeft = ({ player }: Member): boolean => !(player.bot || this.#seats.has(player.id));
    const isNews = (seat: Seat): boolean => {
      const member = memberOf(roster, seat.id);
      if (seat.queued > 0 || seat.gone || seat.connected !== member?.player.connected) return true;
      return seat.flipsHidden(member);
    };
    return this.#kickedBots.length > 0 || roster.some(hasLeft) || this.all.some(isNews);
  }

  /** The match has slept this long in all, and that is nobody's absence. */
  slept(totalMs: number): void {
    const { nowMs } = this.#room.clock;
    const ms = Math.max(0, totalMs - this.#sleptMs);
    this.#sleptMs = totalMs;
    this.grace.skip(ms, nowMs);
    for (const seat of this.all) {
      if (seat.awaySinceMs !== null) seat.awaySinceMs = Math.min(seat.awaySinceMs + ms, nowMs);
    }
  }

  /** All who are away lose their seats, in the order that they went. */
  expireAbsent(): void {
    const ms = longestAbsenceMs(this.#room.settings);
    for (const seat of this.all) if (seat.awaySinceMs !== null) seat.awaySinceMs -= ms;
  }

  /** Takes away the seat that expired first. Returns whether there was one. */
  expireEarliest(): boolean {
    const [seat] = this.all.filter((it) => it.gone).sort((a, b) => a.expiryMs - b.expiryMs || 0);
    return !!seat && this.#delete(seat.id);
  }

  /** Takes back a seat whose join was not made. */
  turnAway(id: number, error: RollroomError): void {
    this.#seats.get(id)?.peer?.close(error);
    this.#delete(id);
  }

  dismissBot(id: number): void {
    this.#kickedBots = [...this.#kickedBots, id];
  }

  readonly takeBotId = (): number => {
    this.#firstNewId = this.#nextId + 1;
    return this.#nextId++;
  };

  get(id: number): Seat | undefined {
    return this.#seats.get(id);
  }

  find(hello: Hello, grant: Grant): Seat | undefined {
    return ownSeat(this.all, hello, grant);
  }

  /** The hello's own seat, or a new one. */
  claim(peer: Peer, hello: Hello, grant: SeatGrant): Seat {
    const own = this.find(hello, grant);
    const seat = own && !isAbandoned(own, hello) ? own : this.#add(hello, grant, own);
    const sameKey = sameSecret(hello.secret, seat.secret);
    // The user has moved to another device, and the one that they left must not take the seat back.
    if (!sameKey && hello.returning) throw replaced();
    const isNewPage = !!seat.receipts.stored && !seat.isHeldBy(hello);
    seat.attach(peer, hello);
    this.rekeyed ||= !sameKey || isNewPage || seat.userId !== grant.userId;
    seat.secret = hello.secret;
    seat.userId = grant.userId;
    return seat;
  }

  /** The people's part of the record of the frame after the one that `roster` is from. */
  record(roster: Roster, frame: number): FrameRecord {
    const record = emptyRecord();
    let seated = 0;
    this.#firstNewId = this.#nextId;
    for (const seat of this.all) {
      if (seat.gone && !this.expiresInTurn) this.#delete(seat.id);
    }
    for (const member of roster) {
      const { id, slot, bot } = member.player;
      const seat = this.#seats.get(id);
      if (seat) {
        seat.record(record, member, frame);
        seated++;
      } else if (!bot || this.#kickedBots.includes(id)) {
        record.leaves.push(slot);
      }
    }
    if (this.#kickedBots.length) this.#kickedBots = [];
    if (seated < this.#seats.size) {
      for (const seat of this.all) {
        const { id, slot, json, party } = seat;
        seat.owesJoin = false;
        if (!memberOf(roster, id)) record.joins.push({ slot, id, json, ...(party && { party }) });
      }
    }
    return record;
  }

  #put(seat: Seat): void {
    this.#seats.set(seat.id, seat);
    this.all = [...this.all, seat];
  }

  #delete(id: number): boolean {
    this.all = this.all.filter((seat) => seat.id !== id);
    return this.#seats.delete(id);
  }

  #add(hello: Hello, grant: SeatGrant, abandoned: Seat | undefined): Seat {
    const { data, userId, party, withOthers = false } = grant;
    if (hello.returning || hello.noNewSeat) {
      fail("seat_expired", "The player was away for too long. Join again for a new seat.");
    }
    const json = playerJson(this.#room, hello, data);
    for (const { id } of seatsToFree(this.#room, this.all, abandoned)) this.#delete(id);
    abandoned?.peer?.close(replaced());
    const taken = new Set(this.all.map((seat) => seat.slot));
    let slot = 0;
    while (taken.has(slot)) slot++;
    const id = this.#nextId++;
    const stored = {
      id,
      slot,
      json,
      party,
      secret: hello.secret,
      userId,
      unplayed: true,
      awaySinceMs: null,
    };
    const seat = new Seat(this.#room, this.grace, stored);
    seat.owesJoin = withOthers;
    this.#put(seat);
    return seat;
  }
}
