import { toJson } from "../../base/json.ts";
import { anything, checkFields, optional, type Rule } from "../../base/validate.ts";
import type { Body, Bulk } from "../../hosts/body/body.ts";
import { SMALL_BODY_BYTES } from "../../hosts/body/uploads.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import { aSeed, type NewRoom } from "../../room/lifecycle.ts";
import { MAX_PAYLOAD_BYTES } from "../../sim/limits.ts";

export const REGIONS = ["wnam", "enam", "sam", "weur", "eeur", "apac", "oc", "afr", "me"] as const;

/**
 * Where Cloudflare should put a new Durable Object: one of these regions, or any other name that
 * the platform takes, such as "apac-ne". Other hosts accept and ignore it.
 */
export type LocationHint = (typeof REGIONS)[number] | (string & {});

export const PAYLOAD: Bulk = { code: "bad_payload", what: "payload", maxBytes: MAX_PAYLOAD_BYTES };

export interface PayloadOptions {
  /**
   * The largest payload that a request may make a room with. Reading one holds up every room of a
   * process, so set this to what your maps need. Default, and at most: 4 MiB.
   */
  maxPayloadBytes?: number;
}

/** Room for a payload at its limit, however it is indented. */
export const maxCreateBytes = ({ maxPayloadBytes = MAX_PAYLOAD_BYTES }: PayloadOptions): number =>
  Math.max(SMALL_BODY_BYTES, 4 * maxPayloadBytes);

/** The fields of a body that may have a payload. @throws `bad_request` or `bad_payload` */
export function parseWithPayload(
  body: Body,
  { maxPayloadBytes: maxBytes = MAX_PAYLOAD_BYTES }: PayloadOptions,
): Record<string, unknown> {
  const fields = body.parse({ ...PAYLOAD, maxBytes });
  // The room measures a payload too, but only against the limit that every server has.
  if (maxBytes < MAX_PAYLOAD_BYTES) toJson(PAYLOAD.code, PAYLOAD.what, fields?.payload, maxBytes);
  return fields;
}

/** A keyword as people type it. What is no string gives "", which is no keyword. */
export const tidy = (value: unknown): string =>
  typeof value === "string" ? value.trim().toLowerCase() : "";

/** Cloudflare adds regions and jurisdictions, so only the form of a name is checked here. */
export const isPlaceName = (value: unknown): boolean =>
  typeof value === "string" && /^[a-z]{2,16}(-[a-z\d]{1,16}){0,2}$/.test(value);

export const aLocationHint: Rule = [
  `a region's name, such as ${REGIONS.join(", ")} or apac-ne`,
  isPlaceName,
];

/** A request to make a room, which `authorize` has allowed. */
export interface Creation {
  /** Parses the body. For a large one, a host picks its moment. */
  request(): CreateRequest;
  /** Of the body. */
  readonly bytes: number;
  /** The caller needed no credentials. */
  readonly byStranger: boolean;
}

export interface CreateRequest extends NewRoom {
  readonly id: string;
  readonly locationHint: LocationHint | undefined;
}

/** The id that the body of `POST /rooms` names, or a new one. @throws `bad_room_id` */
export function newRoomId(body: Body): string {
  const id = body.peek("id");
  return normalizeRoomId(id === undefined ? crypto.randomUUID() : id);
}

/** Reads the body of `POST /rooms`. The room checks the payload further. */
export function parseCreateRequest(id: string, body: Body, options: PayloadOptions): CreateRequest {
  const fields = parseWithPayload(body, options);
  checkFields("bad_request", "body", fields, {
    id: anything,
    payload: anything,
    seed: optional(aSeed),
    locationHint: optional([aLocationHint[0], (value) => aLocationHint[1](tidy(value))]),
  });
  return {
    id,
    payload: fields.payload,
    seed: fields.seed as NewRoom["seed"],
    locationHint: tidy(fields.locationHint) || undefined,
  };
}
