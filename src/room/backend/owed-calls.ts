import type { Lifecycle } from "../lifecycle.ts";

/** What a room owes `onEffect` and `onEnd` for one user's time in it. */
export interface OwedCalls {
  /** The user has a seat, and could go on playing. */
  readonly isSeated: boolean;
  /** The user has gone, and a call has yet to be tried. */
  readonly isOwed: boolean;
  /** Since the last of them was, if that is recent. */
  readonly triedAgoMs: number | null;
}

/** @throws as opening the room does. */
export function callsOwedFor(life: Lifecycle, userId: string): OwedCalls {
  const { journal, deliveries } = life;
  const isTheirs = (seat: { userId?: string | undefined }): boolean => seat.userId === userId;
  const hasStoredSeat = !!journal?.meta.seats.some(isTheirs);
  const hasEnded = !!journal?.meta.end;
  const match = hasStoredSeat && !hasEnded ? life.open() : life.match;
  const seats = (!hasEnded && match?.seats.all.filter(isTheirs)) || [];
  const isSeated = seats.some((seat) => !seat.leaving && !seat.gone);
  const isLeaving = hasEnded
    ? hasStoredSeat && !!deliveries?.isEndUntried
    : hasStoredSeat && !isSeated;
  return {
    isSeated,
    isOwed: isLeaving || !!deliveries?.leavers.isWaiting(userId),
    triedAgoMs: deliveries?.leavers.triedAgoMs(userId) ?? null,
  };
}
