import type { Awaitable } from "../../base/awaitable.ts";
import { attempt } from "../../base/awaitable.ts";
import { fail, messageOf } from "../../base/error.ts";
import { anything, aString, checkFields, isObject, optional } from "../../base/validate.ts";
import { MAX_REASON_LENGTH } from "../../room/limits.ts";
import { aUserId, type Grant } from "../../room/seats/grant.ts";
import { type LogOptions, writeLog } from "../log/log.ts";

/** A question for `authorize`. */
export interface Access<Env = unknown> {
  /**
   * - `create`: `POST /rooms`, and a join that would create its room.
   * - `join`: take or resume a seat.
   * - `watch`: spectate, and `GET /rooms/:id`.
   * - `replay`: `GET /rooms/:id/replay`, unless `publicReplays` is set.
   * - `event`: `POST /rooms/:id/events`.
   * - `hint`: `POST /rooms/:id/hints`.
   * - `admin`: `DELETE /rooms/:id`, `POST /rooms/:id/kick`, and the replay of a room in state mode.
   */
  readonly action: "create" | "join" | "watch" | "replay" | "event" | "hint" | "admin";
  /** Normalized: lower case and trimmed. */
  readonly roomId: string;
  /** `joinRoom`'s token, or the bearer token of an HTTP request. */
  readonly token: string | undefined;
  /** What a joining player claims as their data. Not to be trusted. */
  readonly data: unknown;
  /** The HTTP request or the WebSocket upgrade, for its headers. */
  readonly request: Request;
  readonly env: Env;
}

/** A question for the `authorize` of a server that has `queues`. */
export interface LobbyAccess<Env = unknown> extends Omit<Access<Env>, "action"> {
  /**
   * Those of {@link Access}, and:
   *
   * - `match`: enter a queue. The answer may give a `rating`. The room then asks for `join`.
   * - `list`: `listRooms`.
   * - `host`: `createRoom`, once `create` was allowed.
   * - `rematch`: ask for the rematch of `roomId`.
   */
  readonly action: Access["action"] | "match" | "list" | "host" | "rematch";
  /** For `match` and `list`, whose `roomId` is "", and for a socket to a room that a queue made. */
  readonly queue?: string;
}

/**
 * `true` allows, and so does a {@link Grant}. `false` or nothing refuses, and so does `{ refuse }`,
 * whose text becomes the message of the caller's `unauthorized` error.
 */
export type Decision<Data = unknown> =
  boolean | Grant<Data> | { readonly refuse: string } | null | undefined;

export type { Grant };

export type Authorize<Env = unknown, Data = unknown> = (
  access: Access<Env>,
) => Decision<Data> | Promise<Decision<Data>>;

interface AccessOptions<Env> extends LogOptions {
  readonly authorize?: Authorize<Env>;
  readonly publicReplays?: boolean;
}

/** Anything else that is truthy, such as a 401 Response, is a mistake and must not open the door. */
function checkDecision(decision: unknown): void {
  if (!isObject(decision) || Object.getPrototypeOf(decision) !== Object.prototype) {
    throw new Error("authorize must return true, false, { userId, data, rating } or { refuse }.");
  }
  checkFields("bad_option", "authorize's answer", decision, {
    data: anything,
    userId: optional(aUserId),
    rating: optional(["a finite number", Number.isFinite]),
    // A reason that came out undefined was still meant as a refusal.
    refuse: "refuse" in decision ? aString : anything,
  });
}

/** @throws `unauthorized`, or `server_error` if `authorize` itself fails. */
export function requireAccess<Env>(
  options: AccessOptions<Env>,
  access: LobbyAccess<Env>,
): Awaitable<Grant> {
  const { action, roomId, token } = access;
  const { authorize } = options;
  if (!authorize && (action === "event" || action === "hint" || action === "admin")) {
    fail(
      "unauthorized",
      `This needs the server's authorize option to allow the action "${action}".`,
    );
  }
  if (action === "replay" && options.publicReplays) return {};
  if (!authorize && action === "replay") {
    fail(
      "unauthorized",
      'Replays are private. Set publicReplays on the server, or have authorize allow the action "replay".',
    );
  }
  const failed = (thrown: unknown): never => {
    // Token libraries quote the token in their errors.
    const message = token ? messageOf(thrown).replaceAll(token, "[token]") : messageOf(thrown);
    writeLog(options, { level: "error", event: "authorize_failed", roomId, action, message });
    return fail("server_error", "The server's authorize failed. Its log has the cause.");
  };
  const decided = (decision: Decision): Grant => {
    if (decision === true) return {};
    const refused = `The server's authorize refused the action "${action}". Check the token.`;
    if (!decision) return fail("unauthorized", refused);
    try {
      checkDecision(decision);
    } catch (thrown) {
      failed(thrown);
    }
    if (!("refuse" in decision)) return decision;
    return fail("unauthorized", decision.refuse.slice(0, MAX_REASON_LENGTH) || refused);
  };
  return attempt(() => (authorize ? authorize(access as Access<Env>) : true), decided, failed);
}
