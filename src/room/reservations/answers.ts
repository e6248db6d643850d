// A room's answers to the lobby. What they change is written, and is not durable until a sync.
import { fail } from "../../base/error.ts";
import { fromJson } from "../../base/json.ts";
import { partyIn } from "../../sim/party.ts";
import type { Journal } from "../../storage/journal.ts";
import type { RoomContext } from "../context.ts";
import type { Lifecycle } from "../lifecycle.ts";
import { REMATCH_HOLD_MS, RESERVATION_MS } from "../limits.ts";
import { sameSecret } from "../seats/admission.ts";
import type { Inquiry, Occupancy, Rematch, RematchAsk, Report } from "./inquiry.ts";
import type { Reservations } from "./reservations.ts";

/** A room that no one plays in is left out, so that no stranger is put among absent players. */
export function occupancyOf({ match, journal, reservations }: Lifecycle): Occupancy | null {
  const placement = journal?.meta.placement;
  if (!placement?.queue || !reservations || match?.ended) return null;
  const { taken, held, free, listing } = reservations;
  if (!held && !taken.some((seat) => seat.peer)) return null;
  return { region: placement.region ?? "", free, players: taken.length, held, listing };
}

/** The lobby made the room for players who never came, and there is nothing in it to keep. */
export function isUnused({ match, journal, reservations }: Lifecycle): boolean {
  const { placement, nextId } = journal?.meta ?? {};
  if (!placement || placement.coded || nextId !== 1) return false;
  return reservations?.held === 0 && !match?.seats.all.length;
}

/** @throws what creating or opening the room throws. */
export function answerInquiry(
  { game, clock }: RoomContext,
  life: Lifecycle,
  inquiry: Inquiry,
): Report {
  const { version } = game;
  const isOurs = inquiry.version === version;
  const creates = !life.exists && isOurs && inquiry.create;
  if (creates) life.create(creates);
  // A room with no one on the way is not woken: it is of no use to the queue until someone returns.
  else if (life.journal?.meta.holds?.some(({ untilMs }) => untilMs > clock.wallMs)) life.open();
  const { reservations } = life;
  reservations?.expire();
  const isLive = isOurs && !!(creates || occupancyOf(life));
  for (const key of inquiry.release) reservations?.release(key);
  const granted = inquiry.reserve.map(
    (seats) =>
      isLive &&
      !!reservations?.reserve(reservations.numberParties(seats), RESERVATION_MS, !!creates),
  );
  if (reservations && (granted.includes(true) || inquiry.release.length))
    life.journal?.flush(false);
  return { version, granted, occupancy: occupancyOf(life) };
}

/** The first player to ask fixes the id of the new room. @throws `seat_expired`, or as opening does. */
export function planRematch(_: RoomContext, life: Lifecycle, ask: RematchAsk): Rematch {
  const { key, proposedId } = ask;
  // Seats that have expired count too: players may look at the result for a long time.
  const seats = life
    .open()
    .seats.all.filter((seat) => !(seat.leaving || seat.expelled) && seat.secret);
  if (!seats.some(({ secret }) => sameSecret(key, secret))) {
    fail("seat_expired", "Only a player with a seat in this room can ask for its rematch.");
  }
  const journal = life.journal as Journal;
  if (!journal.meta.rematchId) {
    journal.update({ rematchId: proposedId });
    journal.flush(true);
  }
  const { queue, region, sealed } = journal.meta.placement ?? {};
  return {
    roomId: journal.meta.rematchId as string,
    payload: fromJson(journal.origin.payload),
    // The queue did not pair a rematch, so a backend must not take it for a rated match.
    placement: sealed ? { sealed } : { queue, region },
    seats: seats.map(({ secret, json }) => ({ key: secret, party: partyIn(json) })),
    key,
  };
}

/** In the new room. @throws `room_ended`, `room_closed`, `room_full`, or as creating does. */
export function holdRematch(_: RoomContext, life: Lifecycle, rematch: Rematch): void {
  const { payload, placement, seats, key } = rematch;
  const creates = !life.exists;
  const { ended } = creates ? life.create({ payload, placement }) : life.open();
  if (ended) fail("room_ended", "The rematch has been played. Find another match.");
  const reservations = life.reservations as Reservations;
  reservations.expire();
  for (const seat of seats) {
    const isOwed = creates || (seat.key === key && !reservations.hasPlaceFor(key));
    if (isOwed) reservations.reserve([seat], REMATCH_HOLD_MS, true);
  }
  life.journal?.flush(false);
  if (reservations.hasPlaceFor(key)) return;
  const code = reservations.listing.open === false ? "room_closed" : "room_full";
  fail(code, "The rematch went on without this player. Find another match.");
}
