import { fail, messageOf } from "../base/error.ts";
import { toJson } from "../base/json.ts";
import { anything, checkFields, optional, type Rule } from "../base/validate.ts";
import { normalizeRoomId } from "../protocol/room-id.ts";
import { aSeed, type NewRoom } from "../room/lifecycle.ts";
import { MAX_PAYLOAD_BYTES } from "../sim/limits.ts";

const LOCATION_HINTS = ["wnam", "enam", "sam", "weur", "eeur", "apac", "oc", "afr", "me"] as const;

/** A region for a new Durable Object. Other hosts accept and ignore it. */
export type LocationHint = (typeof LOCATION_HINTS)[number];

/** A keyword as people type it. What is no string gives "", which is no keyword. */
export const tidy = (value: unknown): string =>
  typeof value === "string" ? value.trim().toLowerCase() : "";

export const aLocationHint: Rule = [
  `one of ${LOCATION_HINTS.join(", ")}`,
  (value) => LOCATION_HINTS.includes(value as LocationHint),
];

export interface CreateRequest extends NewRoom {
  readonly id: string;
  readonly locationHint: LocationHint | undefined;
}

/** A request's body. An empty one is an empty object. */
export function parseBody(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch (thrown) {
    return fail("bad_request", `The body must be JSON: ${messageOf(thrown)}`);
  }
}

/** Reads the body of `POST /rooms`. */
export function parseCreateRequest(text: string): CreateRequest {
  const body = parseBody(text);
  checkFields("bad_request", "body", body, {
    id: anything,
    payload: anything,
    seed: optional(aSeed),
    locationHint: optional([aLocationHint[0], (value) => aLocationHint[1](tidy(value))]),
  });
  toJson("bad_payload", "payload", body.payload, MAX_PAYLOAD_BYTES);
  return {
    id: normalizeRoomId(body.id === undefined ? crypto.randomUUID() : body.id),
    payload: body.payload,
    seed: body.seed as NewRoom["seed"],
    locationHint: (tidy(body.locationHint) || undefined) as LocationHint | undefined,
  };
}
