// The limits on an address. Each is counted after `authorize`, so that a caller who is refused
// anyway uses up nothing of their neighbours'.
import { type Procedure, wait } from "../../base/awaitable.ts";
import { fail, RollroomError } from "../../base/error.ts";
import { isCode } from "../../protocol/code.ts";
import type { RoomFacts } from "../../room/calls.ts";
import { roomNotFound } from "../../room/lifecycle.ts";
import type { Source } from "./address.ts";
import { type Allowance, type LimitOptions, perMinute, type Spend } from "./limiter.ts";

/** An address, and where its counts are kept. One that is not known is not limited. */
export interface Account extends Source {
  readonly options: LimitOptions;
  readonly spend: Spend;
}

export const tooManyRooms = (options: LimitOptions): RollroomError =>
  new RollroomError(
    "rate_limited",
    `This address has asked for over ${perMinute(options, "joinedRooms")} new rooms a minute. Wait, or raise maxRoomsPerMinute.`,
  );

/** Counts the room that `make` makes, unless it throws. @throws `rate_limited` */
export function* countRoom<T>(
  { options, spend, address }: Account,
  allowance: Allowance,
  make: () => T | PromiseLike<T>,
): Procedure<T> {
  if (address === undefined) return yield* wait(make());
  if (!(yield* wait(spend({ address, allowance, count: 1 })))) throw tooManyRooms(options);
  try {
    return yield* wait(make());
  } catch (thrown) {
    yield* wait(spend({ address, allowance, count: -1 }));
    throw thrown;
  }
}

/** Those behind a proxy each have an allowance, within a larger one for whoever makes such names up. */
function* mayGuess({ spend, behind }: Account, address: string, count: 0 | 1): Procedure<boolean> {
  const own = { address, client: behind, allowance: "wrongCodes", count } as const;
  if (behind !== "" && !(yield* wait(spend(own)))) return false;
  return (
    behind === undefined || (yield* wait(spend({ address, allowance: "proxiedWrongCodes", count })))
  );
}

/**
 * For whatever tells its caller whether a room exists. Only a wrong code is counted, but past the
 * limit the answer must not tell a right one from a wrong one.
 *
 * Where the lobby is known to be in use, both are refused. Elsewhere the id may be one that a program
 * made up for itself, so all goes on as ever, except that a private room is not found. That still
 * tells the two apart, so it lasts only for as many ids as the address may make rooms.
 *
 * @throws `rate_limited` or `room_not_found`
 */
export function* limitGuess(
  account: Account,
  roomId: string,
  { exists, coded, hasSeat }: RoomFacts,
  usesLobby: boolean,
): Procedure<void> {
  const { options, spend, address } = account;
  if (address === undefined || !isCode(roomId) || hasSeat || (exists && !coded)) return;
  if (yield* mayGuess(account, address, exists ? 0 : 1)) return;
  const charge = { address, allowance: "unusedIds", count: exists ? 0 : 1 } as const;
  if (usesLobby || !(yield* wait(spend(charge)))) {
    const most = perMinute(options, "wrongCodes");
    fail(
      "rate_limited",
      `Over ${most} wrong codes a minute came from this address. Wait a little.`,
    );
  }
  if (coded) throw roomNotFound(roomId);
}
