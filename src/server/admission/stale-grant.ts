// `authorize` may load what `onEffect` and `onEnd` save. Its answer for a user is stale if such a call,
// for a seat that they had before, was still to be tried when it was asked.
import { attempt, type Procedure, wait } from "../../base/awaitable.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import type { OwedCalls } from "../../room/backend/owed-calls.ts";
import type { Applicant, RoomOwner } from "./applicant.ts";

const POLL_MS = 50;

export const isStale = ({ isOwed, triedAgoMs }: OwedCalls, askedAgoMs: number): boolean =>
  isOwed || (triedAgoMs !== null && triedAgoMs < askedAgoMs);

/** Asks the room that the page says it has just left. One that cannot answer holds no one up. */
export function* owedByLeftRoom<Env>(
  { rooms }: RoomOwner<Env>,
  { roomId, hello: { leftRoomId, returning } }: Applicant<Env>,
  userId: string,
): Procedure<OwedCalls | undefined> {
  if (!leftRoomId || returning || leftRoomId === roomId) return undefined;
  const ask = () => rooms?.call(normalizeRoomId(leftRoomId), { name: "settle", argument: userId });
  return yield* wait(
    attempt(
      ask,
      // A seat that is still held has its goodbye on the way.
      (owed) => owed && { ...owed, isOwed: owed.isOwed || owed.isSeated },
      () => undefined,
    ),
  );
}

/** Goes on with `next` once neither room owes a call for the user, or at `untilMs`. */
export function* afterOwedCalls<Env>(
  owner: RoomOwner<Env>,
  applicant: Applicant<Env>,
  { userId, untilMs }: { userId: string; untilMs: number },
  next: () => Procedure<void>,
): Procedure<void> {
  const settle = { name: "settle", argument: userId } as const;
  const here = yield* wait(owner.use(applicant.roomId, { opens: false }, (it) => it.call(settle)));
  const isOwed = here.isOwed || (yield* owedByLeftRoom(owner, applicant, userId))?.isOwed;
  if (!isOwed || owner.now() >= untilMs) return yield* next();
  applicant.later(POLL_MS, () => afterOwedCalls(owner, applicant, { userId, untilMs }, next));
}
