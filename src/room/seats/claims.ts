// Who gets which seat. These functions only choose; `Seats.claim` acts on the choice.
import { fail } from "../../base/error.ts";
import type { Hello } from "../../protocol/upstream.ts";
import type { RoomContext } from "../context.ts";
import type { Grant } from "./grant.ts";
import type { Seat } from "./seat.ts";

/** Compares in a time that says nothing about where the two differ. */
export function sameSecret(a: string, b: string): boolean {
  let difference = a.length ^ b.length;
  for (let i = 0; i < a.length; i++) difference |= a.charCodeAt(i) ^ b.charCodeAt(i);
  return difference === 0;
}

/** The user's seat, or else the one that the secret opens. No secret opens another user's seat. */
export function ownSeat(seats: readonly Seat[], hello: Hello, { userId }: Grant): Seat | undefined {
  const held = seats.filter((seat) => !seat.leaving && !seat.gone);
  return (
    held.find((seat) => userId !== undefined && seat.userId === userId) ??
    held.find((seat) => sameSecret(hello.secret, seat.secret) && seat.userId === undefined)
  );
}

/** Whether the page wants a new seat, and `seat` is what an earlier page in its tab left behind. */
export const isAbandoned = (seat: Seat, hello: Hello): boolean =>
  !!hello.newSeat && !hello.returning && seat.userId === undefined && !seat.isHeldBy(hello);

/**
 * The seats that a newcomer's arrival frees.
 *
 * @throws `room_full`
 */
export function seatsToFree(
  { game }: RoomContext,
  seats: readonly Seat[],
  abandoned: Seat | undefined,
): Seat[] {
  const freed = new Set(seats.filter((seat) => seat.gone));
  const isFull = (): boolean => seats.length - freed.size >= game.maxPlayers;
  if (abandoned) freed.add(abandoned);
  for (const seat of seats) if (seat.leaving && isFull()) freed.add(seat);
  // Otherwise a few joins that drop at once would keep everyone out for the whole grace.
  for (const seat of seats) if (!seat.peer && !seat.played && isFull()) freed.add(seat);
  if (isFull()) {
    fail(
      "room_full",
      `All ${game.maxPlayers} seats are taken. Join another room, spectate, or raise maxPlayers.`,
    );
  }
  return [...freed];
}
