import { retry } from "../../base/backoff.ts";
import { fail, hasCode } from "../../base/error.ts";
import { anObject, checkFields, optional } from "../../base/validate.ts";
import { clientOf } from "../../client-sdk/facade.ts";
import type { ClientRoom } from "../../client-sdk/types.ts";
import { rematchPath } from "../../protocol/lobby.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import { JOIN_RULES, type JoinOptions, joinedWith, storageName } from "../join.ts";
import { rememberRematch } from "../last-rematch.ts";
import { moveQueueSeat } from "./queue-seats.ts";
import { request, routeUrl } from "./request.ts";
import { takeReservedSeat, untilAnswered } from "./reserved-seat.ts";

/** All else is as it was for the old room, and so are `data` and `token` if they are left out. */
export type RematchOptions<T extends GameTypes = GameTypes> = Pick<
  JoinOptions<T>,
  "data" | "token" | "signal"
>;

/** The room may be spoiled while the player is on the way, and the server then names another. */
const RETRIES = 2;

/** The newest call of `rematch` for each room. */
const asked = new WeakMap<ClientRoom, Promise<ClientRoom>>();

async function joinNext(room: ClientRoom, game: Game, options: JoinOptions): Promise<ClientRoom> {
  // A double click asks twice, and a second join would close the first, whose seat it takes.
  const joined = await asked.get(room)?.catch(() => undefined);
  if (joined && joined.status !== "closed") return joined;
  const key = room.resumeKey;
  const url = routeUrl(options.url, rematchPath(room.id));
  const body = JSON.stringify({ key });
  const next = await retry(
    async () => {
      const { id } = await untilAnswered(() => request<{ id: string }>(url, options, body));
      return takeReservedSeat(game, { ...options, roomId: id }, key);
    },
    (thrown, retries) => hasCode(thrown, ["room_ended", "room_closed"]) && retries < RETRIES && 0,
  );
  room.leave();
  if (options.resume === true) {
    rememberRematch(storageName(options), next);
    moveQueueSeat(next);
  }
  return next;
}

/**
 * Joins a fresh room with the same payload, or the game's `rematchPayload`. All who ask from one room
 * get the same, which holds a seat for each of the old room's players for a minute.
 * The old room is left once the new is joined.
 * If the first to come end it or all leave it, the others get a fresh one.
 * A second call gives the same room as the first, while that is open.
 * It outlasts a cut of 15 seconds, and can be called again after a longer one.
 *
 * @throws `seat_expired` after `room.leave()` in mid-match, or as `joinRoom` does.
 * @example
 * room.on("end", () => showButton("Play again", async () => play(await rematch(room))));
 */
export async function rematch<T extends GameTypes>(
  room: ClientRoom<T>,
  changes: RematchOptions<T> = {},
): Promise<ClientRoom<T>> {
  const client = clientOf(room);
  const [game, before] =
    joinedWith.get(client) ??
    fail("bad_option", "rematch takes a room from joinRoom or quickMatch.");
  const { token, signal } = JOIN_RULES;
  checkFields("bad_option", "options", changes, { data: optional(anObject), token, signal });
  if (before.spectate) fail("bad_option", "A spectator has no seat, and so no rematch.");
  const options: JoinOptions = {
    ...before,
    data: changes.data ?? before.data,
    token: changes.token ?? before.token,
    signal: changes.signal,
  };
  const next = joinNext(client, game, options);
  asked.set(client, next);
  return (await next) as ClientRoom<T>;
}
