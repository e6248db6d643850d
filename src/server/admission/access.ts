// The server's `authorize` and `authorizeAdmin`: what each is asked, and what its answer means.
import { type Awaitable, attempt } from "../../base/awaitable.ts";
import { fail, messageOf } from "../../base/error.ts";
import { anything, aString, checkFields, isObject, optional } from "../../base/validate.ts";
import { MAX_REASON_LENGTH } from "../../room/limits.ts";
import { aUserId, type Grant } from "../../room/seats/grant.ts";
import { type LogOptions, writeLog } from "../log/log.ts";
import type { Source } from "./address.ts";
import { withoutForeignCookies } from "./origins.ts";

interface Question<Env> {
  /** Normalized: lower case and trimmed. It is "" where the action is about no one room. */
  readonly roomId: string;
  /** `joinRoom`'s token, or the bearer token of an HTTP request. */
  readonly token: string | undefined;
  /** The HTTP request or the WebSocket upgrade, for its headers. */
  readonly request: Request;
  readonly env: Env;
}

/** A question for `authorize`, about something that players do. */
export interface Access<Env = unknown> extends Question<Env> {
  /**
   * - `create`: whatever makes a room: `POST /rooms`, `createRoom`, `rematch`, a first join.
   * - `join`: take or resume a seat.
   * - `watch`: spectate, and `GET /rooms/:id`.
   * - `match`: enter a queue. The answer may give a `rating`. The room then asks for `join`.
   * - `list`: `listRooms`.
   */
  readonly action: "create" | "join" | "watch" | "match" | "list";
  /** What a joining player claims as their data. Not to be trusted. */
  readonly data: unknown;
  /** For `match` and `list`, and for a socket to a room that a queue made. */
  readonly queue?: string;
  /** For the `create` of a rematch: the id of the room that it follows. */
  readonly rematchOf?: string;
}

/** A question for `authorizeAdmin`, about something that your backend does. */
export interface AdminAccess<Env = unknown> extends Question<Env> {
  /**
   * - `replay`: `GET /rooms/:id/replay`, unless `publicReplays` is set.
   * - `event`: `POST /rooms/:id/events`.
   * - `hint`: `POST /rooms/:id/hints`.
   * - `message`: `POST /rooms/:id/messages`.
   * - `admin`: all else, and the replay of a room in state mode. An admin also makes rooms and reads
   *   their status without `authorize`, and past the limits on strangers.
   */
  readonly action: "replay" | "event" | "hint" | "message" | "admin";
}

/**
 * `true` allows, and so does a {@link Grant}. `false` or nothing refuses, and so does `{ refuse }`,
 * whose text becomes the message of the caller's `unauthorized` error.
 */
export type Decision<Data = unknown> =
  boolean | Grant<Data> | { readonly refuse: string } | null | undefined;

export type Authorize<Env = unknown, Data = unknown> = (
  access: Access<Env>,
) => Decision<Data> | Promise<Decision<Data>>;

export type AuthorizeAdmin<Env = unknown> = (
  access: AdminAccess<Env>,
) => boolean | Promise<boolean>;

/** Whoever made a request, or opened a socket. */
export interface Caller<Env> extends Omit<Question<Env>, "roomId">, Source {}

export interface AccessOptions<Env> extends LogOptions {
  readonly origins?: readonly string[];
  readonly authorize?: Authorize<Env>;
  readonly authorizeAdmin?: AuthorizeAdmin<Env>;
}

/** Anything else that is truthy, such as a 401 Response, is a mistake and must let no one in. */
function checked(decision: Decision): Decision {
  if (!decision || decision === true) return decision;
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
  return decision;
}

function checkedBoolean(answer: unknown): boolean {
  if (answer && answer !== true) throw new Error("authorizeAdmin must return true or false.");
  return answer === true;
}

function logFailed(options: LogOptions, access: Access | AdminAccess, thrown: unknown): void {
  const { action, roomId, token } = access;
  // Token libraries quote the token in their errors.
  const message = token ? messageOf(thrown).replaceAll(token, "[token]") : messageOf(thrown);
  writeLog(options, { level: "error", event: "authorize_failed", roomId, action, message });
}

/** @internal @throws `unauthorized`, or `server_error` if `authorize` itself fails. */
export function requireAccess<Env>(
  options: AccessOptions<Env>,
  { token, request: sent, env }: Omit<Caller<Env>, keyof Source>,
  asked: Pick<Access, "action" | "roomId"> & Partial<Pick<Access, "data" | "queue" | "rematchOf">>,
): Awaitable<Grant> {
  const { authorize = () => true } = options;
  const { action } = asked;
  const request = withoutForeignCookies(options.origins, sent);
  const access = { data: undefined, ...asked, token, request, env };
  const remedy =
    request === sent
      ? "Check the token."
      : "Cookies count only from a page in the server's origins.";
  const refused = `The server's authorize refused the action "${action}". ${remedy}`;
  return attempt(
    () => attempt(() => authorize(access), checked),
    (decision) => {
      if (decision === true) return {};
      if (!decision) return fail("unauthorized", refused);
      if (!("refuse" in decision)) return decision;
      return fail("unauthorized", decision.refuse.slice(0, MAX_REASON_LENGTH) || refused);
    },
    (thrown) => {
      logFailed(options, access, thrown);
      return fail("server_error", "The server's authorize failed. Its log has the cause.");
    },
  );
}

/** @internal An `authorizeAdmin` that throws, as on a token that it cannot read, has said no. */
export function isAdmin<Env>(
  options: AccessOptions<Env>,
  { token, request, env }: Caller<Env>,
  roomId: string,
  action: AdminAccess["action"] = "admin",
): Awaitable<boolean> {
  const access = {
    action,
    roomId,
    token,
    request: withoutForeignCookies(options.origins, request),
    env,
  };
  return attempt(
    () => attempt(() => options.authorizeAdmin?.(access), checkedBoolean),
    (isAllowed) => isAllowed,
    (thrown) => {
      logFailed(options, access, thrown);
      return false;
    },
  );
}

/** @internal @throws `unauthorized` */
export async function requireAdmin<Env>(
  options: AccessOptions<Env>,
  caller: Caller<Env>,
  roomId: string,
  action: AdminAccess["action"] = "admin",
): Promise<void> {
  if (await isAdmin(options, caller, roomId, action)) return;
  const orElse = action === "replay" ? ", or publicReplays" : "";
  fail(
    "unauthorized",
    options.authorizeAdmin
      ? `The server's authorizeAdmin refused the action "${action}". Check the token.`
      : `The action "${action}" needs the server's authorizeAdmin option${orElse}.`,
  );
}
