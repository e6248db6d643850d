import { utf8 } from "../../base/bytes.ts";
import { fail } from "../../base/error.ts";
import { toJson } from "../../base/json.ts";
import { aName, anInteger, aString, checkFields, isObject } from "../../base/validate.ts";
import type { Hint } from "../../protocol/hint.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import { MAX_HINT_BYTES } from "../../room/limits.ts";
import { tidy } from "./keyword.ts";

async function hashOf(json: string): Promise<string> {
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", utf8(json)));
  return `sha256:${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** As RFC 8785 has it, for producers whose language keeps no order of keys. */
function sortedJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(sortedJson).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const fields = Object.keys(value).sort();
  return `{${fields.map((key) => `${JSON.stringify(key)}:${sortedJson(value[key])}`).join()}}`;
}

/** Checks the body of `POST /rooms/:id/hints`. @throws `bad_hint` */
export async function checkHint(body: unknown, roomId: string): Promise<Hint> {
  checkFields("bad_hint", "hint", body, {
    channel: aName,
    matchId: aString,
    frameObserved: anInteger(0),
    producer: aName,
    determinism: ['"ignored_by_rollback"', (value) => tidy(value) === "ignored_by_rollback"],
    expiresAtFrame: anInteger(0),
    payloadHash: [
      '"sha256:" and 64 hex digits',
      (value) => /^sha256:[\da-f]{64}$/.test(tidy(value)),
    ],
    payload: ["JSON", (value) => value !== undefined],
  });
  const hint = body as Hint;
  if (normalizeRoomId(hint.matchId) !== roomId) {
    fail("bad_hint", `hint.matchId must be the id of the room that it is sent to, "${roomId}".`);
  }
  if (hint.expiresAtFrame < hint.frameObserved) {
    fail("bad_hint", "hint.expiresAtFrame must not be before hint.frameObserved.");
  }
  const json = toJson("bad_hint", "hint.payload", hint.payload, MAX_HINT_BYTES);
  const payloadHash = tidy(hint.payloadHash);
  const hashes = await Promise.all([json, sortedJson(hint.payload)].map(hashOf));
  if (!hashes.includes(payloadHash)) {
    fail("bad_hint", `hint.payloadHash must be that of the payload as compact JSON, ${hashes[0]}.`);
  }
  return {
    ...hint,
    channel: hint.channel.trim(),
    matchId: roomId,
    producer: hint.producer.trim(),
    determinism: "ignored_by_rollback",
    payloadHash,
  };
}
