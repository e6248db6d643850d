// A rematch takes two calls: the old room plans it, and the new one holds its seats.
import { fail } from "../../base/error.ts";
import type { Journal } from "../../storage/journal.ts";
import type { Lifecycle } from "../lifecycle.ts";
import { REMATCH_HOLD_MS } from "../limits.ts";
import { sameSecret } from "../seats/claims.ts";
import type { Rematch, RematchAsk } from "./inquiry.ts";
import type { Reservations } from "./reservations.ts";

/** The first player to ask fixes the id of the new room. @throws `seat_expired`, or as opening does. */
export function planRematch(life: Lifecycle, ask: RematchAsk): Rematch {
  const { key, proposedId } = ask;
  // Seats that have expired count too: players may look at the result for a long time.
  const seats = life.open().seats.all.filter((seat) => !(seat.leaving || seat.expelled));
  if (!seats.some(({ secret }) => sameSecret(key, secret))) {
    fail("seat_expired", "Only a player with a seat in this room can ask for its rematch.");
  }
  const journal = life.journal as Journal;
  if (!journal.meta.rematchId) {
    journal.update({ rematchId: proposedId });
    journal.flush({ gated: true });
  }
  const { queue, region, sealed } = journal.meta.placement ?? {};
  return {
    roomId: journal.meta.rematchId as string,
    create: {
      payload: journal.creation.payload,
      // The queue did not pair a rematch, so a backend must not take it for a rated match.
      placement: sealed ? { sealed } : { queue, region },
    },
    seats: seats.map(({ secret, party }) => ({ key: secret, party })),
    key,
  };
}

/** In the new room. @throws `room_ended`, `room_closed`, `room_full`, or as creating does. */
export function holdRematch(life: Lifecycle, rematch: Rematch): void {
  const { create, seats, key } = rematch;
  const creates = !life.exists;
  const { ended } = creates ? life.create(create) : life.open();
  if (ended) fail("room_ended", "The rematch has been played. Find another match.");
  const reservations = life.reservations as Reservations;
  reservations.expire();
  for (const seat of seats) {
    const isOwed = creates || (seat.key === key && !reservations.hasPlaceFor(key));
    if (isOwed) reservations.reserve([seat], REMATCH_HOLD_MS, true);
  }
  life.journal?.flush({ gated: false });
  if (reservations.hasPlaceFor(key)) return;
  const code = reservations.listing.open === false ? "room_closed" : "room_full";
  fail(code, "The rematch went on without this player. Find another match.");
}
