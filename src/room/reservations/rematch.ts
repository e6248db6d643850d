// The old room plans a rematch, and the new one holds its seats. server/http/rematch-route.ts goes
// between the two.
import { fail, messageOf } from "../../base/error.ts";
import { rematchPayloadOf } from "../../sim/rematch-payload.ts";
import type { StoredKick, WantedSeat } from "../../storage/documents.ts";
import type { Journal } from "../../storage/journal.ts";
import type { NewRoom } from "../lifecycle.ts";
import { REMATCH_HOLD_MS } from "../limits.ts";
import type { Room } from "../room.ts";
import { sameSecret } from "../seats/claims.ts";
import type { Reservations } from "./reservations.ts";

export interface RematchAsk {
  /** The secret of the asker's seat in the old room. */
  readonly key: string;
  /** The id of the new room, if one is needed. */
  readonly proposedId: string;
  /** The room that was planned before, and has turned out to be spoiled. */
  readonly spoiledId?: string | undefined;
}

/** What an old room says of its rematch to each who asks. It is small, whatever the room holds. */
export interface Rematch {
  readonly roomId: string;
  /** Everyone with a seat in the old room. */
  readonly seats: readonly WantedSeat[];
  /** Who asks. */
  readonly seat: WantedSeat;
  readonly banCount: number;
  /** It was planned while the old match ran, so players who stayed there are not late for it. */
  readonly isEarly: boolean;
}

/** What an old room hands on, which may be large. So it travels only when the new room lacks it. */
export interface Inheritance {
  readonly create?: NewRoom | undefined;
  readonly bans?: readonly StoredKick[];
}

/** `spoiled`: the room is of no use to the asker, through no fault of theirs, and needs replacing. */
export type RematchOutcome = "held" | "lacksRoom" | "lacksBans" | "spoiled";

/** The first player to ask fixes the id of the new room. @throws `seat_expired`, or as opening does. */
export function planRematch({ life, context }: Room, ask: RematchAsk): Rematch {
  const { key, proposedId, spoiledId } = ask;
  const { seats: all, kicks, ended } = life.open();
  const journal = life.journal as Journal;
  const { rematchId, rematchAskers = [] } = journal.meta;
  // Seats that have expired count too: players may look at the result for a long time.
  const seats = all.all
    .filter((seat) => !(seat.leaving || seat.expelled))
    .map(({ secret, party }) => ({ key: secret, party }));
  const asker = rematchAskers.find((it) => sameSecret(key, it.key));
  const seat = asker ?? seats.find((it) => sameSecret(key, it.key));
  if (!seat || kicks.isBanned({ secret: key })) {
    fail("seat_expired", "Only a player with a seat in this room can ask for its rematch.");
  }
  if (!asker) {
    journal.update({ rematchAskers: [...rematchAskers, seat].slice(-context.game.maxPlayers) });
  }
  // One that was planned before the end cannot have the payload that the game chooses by it.
  const isOutdated = ended && !!journal.meta.rematchIsEarly && !!context.game.rematchPayload;
  const isNew = !rematchId || rematchId === spoiledId || isOutdated;
  if (isNew) journal.update({ rematchId: proposedId, rematchIsEarly: !ended });
  if (isNew || !asker) journal.flush({ gated: true });
  return {
    roomId: journal.meta.rematchId as string,
    seats,
    seat,
    banCount: kicks.bans.length,
    isEarly: !!journal.meta.rematchIsEarly,
  };
}

/** @throws `game_error` */
function chosenPayload({ life, context }: Room): string | undefined {
  const { simulation } = life.open();
  try {
    return rematchPayloadOf(simulation);
  } catch (thrown) {
    const cause = { message: messageOf(thrown), stack: Object(Object(thrown).cause).stack };
    context.log("error", "game_error", { frame: simulation.frame, ...cause });
    // What the game threw may quote what it hides.
    return fail("game_error", "The game's rematchPayload failed. The server's log has the cause.");
  }
}

export function inheritanceOf(room: Room, withRoom: boolean): Inheritance {
  const { life, context } = room;
  const { bans } = life.open().kicks;
  if (!withRoom) return { bans };
  const { meta, creation } = life.journal as Journal;
  const { queue, region, sealed } = meta.placement ?? {};
  // The queue did not pair a rematch, so a backend must not take it for a rated match.
  const placement = sealed ? { sealed } : { queue, region };
  const payload = chosenPayload(room) ?? creation.payload;
  return { bans, create: { payload, placement, users: meta.users, version: context.game.version } };
}

/** In the new room. @throws `room_exists`, `room_closed`, `room_full`, or as creating does. */
export function holdRematch(room: Room, rematch: Rematch & Inheritance): RematchOutcome {
  const { life } = room;
  const { create, bans, seats, seat } = rematch;
  if (!create && !life.exists) return "lacksRoom";
  if ((create ? life.create(create) : life.open()).ended) return "spoiled";
  const [journal, reservations] = [life.journal as Journal, life.reservations as Reservations];
  reservations.expire();
  if (journal.meta.nextId > 1 && !reservations.taken.length) {
    // All who came have left. Whoever is still on the way is turned back, to go with the others.
    journal.update({ placement: { ...journal.meta.placement, sealed: true } });
    reservations.releaseAll();
    journal.flush({ gated: true });
    return "spoiled";
  }
  if (!bans && (journal.meta.inheritedBans ?? 0) < rematch.banCount) return "lacksBans";
  for (const owed of create ? [seat, ...seats] : [seat]) {
    if (!reservations.hasPlaceFor(owed.key)) reservations.reserve([owed], REMATCH_HOLD_MS, true);
  }
  if (bans?.length) inheritBans(room, bans);
  journal.flush({ gated: !!bans?.length });
  if (reservations.hasPlaceFor(seat.key)) return "held";
  // While seats are held, their players must still be sent here.
  if (rematch.isEarly && !reservations.held) return "spoiled";
  const code = reservations.listing.open === false ? "room_closed" : "room_full";
  return fail(code, "The rematch went on without this player. Find another match.");
}

/** The old match may go on, and ban someone who has a seat here already. */
function inheritBans(room: Room, bans: readonly StoredKick[]): void {
  const { life } = room;
  const [match, journal] = [life.open(), life.journal as Journal];
  const { inheritedBans = 0 } = journal.meta;
  for (const ban of bans.slice(inheritedBans)) {
    const { secret, userId, reason } = ban;
    life.reservations?.release(secret);
    const seat = match.seats.all.find(
      (it) => sameSecret(secret, it.secret) || (userId !== undefined && it.userId === userId),
    );
    if (seat && !seat.expelled) room.resume().kick({ playerId: seat.id, reason });
    if (match.kicks.canBan) match.kicks.add(ban, reason, true);
  }
  journal.update({ inheritedBans: Math.max(inheritedBans, bans.length) });
}
