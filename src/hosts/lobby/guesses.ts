// The limit on guessing the codes of private rooms.
import { RollroomError } from "../../base/error.ts";
import { roomNotFound } from "../../room/lifecycle.ts";
import type { RoomKind } from "../../room/reservations/inquiry.ts";
import { AddressLimit } from "../../server/admission/limiter.ts";

/** Codes of no room that one address may try. A minute's worth may come at once. */
const WRONG_CODES_PER_MINUTE = 30;

/** Set on the request for a socket, by the routes, when its address has no guesses left. */
export const NO_GUESSES_HEADER = "Rollroom-No-Guesses";

export class Guesses {
  readonly #wrong = new AddressLimit(WRONG_CODES_PER_MINUTE);

  /** Whether the address may learn if its guess was right. Only a wrong one counts against it. */
  allow(address: string, isWrong: boolean, nowMs: number): boolean {
    return isWrong ? this.#wrong.take(address, nowMs) : this.#wrong.allows(address, nowMs);
  }
}

/**
 * The answer to a guess past the limit, which must not tell a right one from a wrong one.
 *
 * Where the lobby is known to be in use, both are refused. Elsewhere the id may be one that a program
 * made up for itself, so all goes on as ever, except that a private room is not found.
 */
export function refuseGuess(
  roomId: string,
  kind: RoomKind,
  usesLobby: boolean,
): RollroomError | undefined {
  if (kind === "named") return undefined;
  if (!usesLobby) return kind === "coded" ? roomNotFound(roomId) : undefined;
  const why = `Over ${WRONG_CODES_PER_MINUTE} wrong codes a minute came from this address. Wait a little.`;
  return new RollroomError("rate_limited", why);
}
