// A room's answers to its queue. What they change is written, and is not durable until a sync.
import type { RoomContext } from "../context.ts";
import type { Lifecycle } from "../lifecycle.ts";
import { RESERVATION_MS } from "../limits.ts";
import type { Inquiry, Occupancy, Report } from "./inquiry.ts";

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
  if (match?.seats.all.length) return false;
  const { placement, nextId } = journal?.meta ?? {};
  return !!placement && !placement.coded && nextId === 1 && reservations?.held === 0;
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
    life.journal?.flush({ gated: false });
  return { version, granted, occupancy: occupancyOf(life) };
}
