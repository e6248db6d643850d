import type { Awaitable } from "../base/awaitable.ts";
import { attempt } from "../base/awaitable.ts";
import { fail, messageOf } from "../base/error.ts";
import { isObject } from "../base/validate.ts";
import { type LogOptions, writeLog } from "./log.ts";

/** A question for `authorize`. */
export interface Access<Env = unknown> {
  /**
   * - `create`: `POST /rooms`, and a join that would create its room.
   * - `join`: take or resume a seat.
   * - `watch`: spectate, and `GET /rooms/:id`.
   * - `replay`: `GET /rooms/:id/replay`, unless `publicReplays` is set.
   * - `event`: `POST /rooms/:id/events`.
   * - `hint`: `POST /rooms/:id/hints`.
   * - `admin`: `DELETE /rooms/:id`, and the replay of a room in state mode.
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

/** `true` allows. `{ data }` allows, and replaces the player's data. `false` or nothing refuses. */
export type Decision = boolean | { readonly data?: unknown } | null | undefined;

export type Authorize<Env = unknown> = (access: Access<Env>) => Decision | Promise<Decision>;

interface AccessOptions<Env> extends LogOptions {
  readonly authorize?: Authorize<Env>;
  readonly publicReplays?: boolean;
}

export interface Grant {
  readonly data?: unknown;
}

/** Anything else that is truthy, such as a 401 Response, is a mistake and must not open the door. */
function isGrant(decision: unknown): decision is Grant {
  if (!isObject(decision) || Object.getPrototypeOf(decision) !== Object.prototype) return false;
  return Object.keys(decision).every((key) => key === "data");
}

/** @throws `unauthorized`, or `server_error` if `authorize` itself fails. */
export function requireAccess<Env>(
  options: AccessOptions<Env>,
  access: Access<Env>,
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
    if (isGrant(decision)) return decision;
    if (decision) failed("authorize must return true, false or { data }.");
    return fail(
      "unauthorized",
      `The server's authorize refused the action "${action}". Check the token.`,
    );
  };
  return attempt(() => (authorize ? authorize(access) : true), decided, failed);
}
