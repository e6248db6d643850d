// What passes between the worker and a room's object.
import type { Hint } from "../../protocol/hint.ts";
import type { NewRoom } from "../../room/lifecycle.ts";
import type { ServerEvent } from "../../room/match/events.ts";
import type { LobbyCall } from "../../room/reservations/calls.ts";
import type { KickRequest } from "../../room/seats/kicks.ts";
import type { RoomRunner } from "../../server/runner/runner.ts";

/** The worker tells the object which room it is. */
export const ROOM_HEADER = "Rollroom-Room";
/** And, unless the request is a socket, which of the {@link CALLS} it is. */
export const CALL_HEADER = "Rollroom-Call";
/** On a call that the worker makes again, not knowing whether the first was carried out. */
export const RETRY_HEADER = "Rollroom-Retry";
/**
 * On a socket's request: why the room may not be made if it does not exist, or nothing. On the
 * answer: the room did not exist.
 */
export const NEW_HEADER = "Rollroom-New";

type Runner = RoomRunner<unknown>;

/**
 * What the worker may ask of a room. The argument and the answer travel as JSON, through `fetch`.
 *
 * Workers RPC would need the class to extend one from `cloudflare:workers`, which Node cannot import
 * and esbuild refuses unless the user marks it external. RPC is also missing before compatibility
 * date 2024-04-03, and at 2025-01-01 still drops a thrown error's `code`. And during a deploy a new
 * worker can meet an object that answers only `fetch`.
 */
export const CALLS = {
  create: (runner: Runner, request: NewRoom, isRetry: boolean) =>
    isRetry && runner.seed === `${request.seed}` ? runner.status() : runner.create(request),
  status: (runner: Runner) => runner.status(),
  replay: (runner: Runner) => runner.replay(),
  sendEvent: (runner: Runner, event: ServerEvent) => runner.sendEvent(event),
  async kick(runner: Runner, request: KickRequest, isRetry: boolean) {
    try {
      return await runner.kick(request);
    } catch (thrown) {
      if (!(isRetry && Object(thrown).code === "player_not_found")) throw thrown;
      return { playerId: request.playerId ?? null };
    }
  },
  sendHint: (runner: Runner, hint: Hint) => runner.sendHint(hint),
  lobby: (runner: Runner, call: LobbyCall) => runner.answerLobby(call),
  delete: (runner: Runner, _: unknown, isRetry: boolean) =>
    isRetry && !runner.exists ? undefined : runner.delete(),
};

/** The lobby's objects have a slash in their names, which no room id may have. */
export const isLobbyName = (name: string): boolean => name.includes("/");
