// What a room is asked for with, by `POST /rooms` or by the server's own `createRoom`.
import { utf8 } from "../base/bytes.ts";
import { fail } from "../base/error.ts";
import { toJson } from "../base/json.ts";
import { anything, optional, type Rule } from "../base/validate.ts";
import { aSeed, type NewRoom } from "../room/lifecycle.ts";
import { aUserId } from "../room/seats/grant.ts";
import { MAX_PAYLOAD_BYTES, MAX_PLAYERS } from "../sim/limits.ts";
import { tidy } from "./http/keyword.ts";
import { aLocationHint } from "./location-hint.ts";
import { maxPayloadBytes, type PayloadOptions } from "./payload-limit.ts";

export interface NewRoomOptions {
  /** Default: a random one. */
  readonly id?: string | undefined;
  /** The match-start payload. JSON. */
  readonly payload?: unknown;
  /** Only these may sit, by the `userId` that `authorize` gives. Default: anyone whom it allows. */
  readonly users?: readonly string[] | undefined;
  /** The same seed, payload and inputs give the same match. Default: a random one. */
  readonly seed?: string | number | undefined;
  /** On Cloudflare: where the room should live. */
  readonly locationHint?: string | undefined;
}

/** @internal */
export const FOR_STRANGERS =
  " That is the limit for a caller with no userId. Raise maxPayloadBytes.";

/** @internal */
export const NEW_ROOM_FIELDS: Record<keyof NewRoomOptions, Rule> = {
  id: anything,
  payload: anything,
  users: optional([
    `a list of 1 to ${MAX_PLAYERS} user ids, each ${aUserId[0]}`,
    (it) =>
      Array.isArray(it) && it.length > 0 && it.length <= MAX_PLAYERS && [...it].every(aUserId[1]),
  ]),
  seed: optional(aSeed),
  locationHint: optional([aLocationHint[0], (value) => aLocationHint[1](tidy(value))]),
};

/** @internal `asked` has been checked against those fields. @throws `bad_payload` or `bad_request` */
export function newRoomOf(
  options: PayloadOptions & { readonly authorize?: unknown },
  asked: NewRoomOptions,
  isStranger: boolean,
): NewRoom {
  const { seed, users } = asked;
  if (users && !options.authorize) {
    fail("bad_request", "users needs the server's authorize option, to give each player a userId.");
  }
  if (users && isStranger) fail("unauthorized", "Only a user or an admin may name a room's users.");
  const maxBytes = maxPayloadBytes(options, isStranger);
  const payload = toJson("bad_payload", "payload", asked.payload, MAX_PAYLOAD_BYTES);
  const { length } = utf8(payload);
  if (length > maxBytes) {
    fail("bad_payload", `payload is ${length} bytes; the limit is ${maxBytes}.${FOR_STRANGERS}`);
  }
  const locationHint = tidy(asked.locationHint) || undefined;
  return { payload, seed, users: users && [...users], locationHint, vouchedFor: !isStranger };
}
