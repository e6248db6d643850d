// `POST /rooms`, with an id or for a code. It is the one route whose body may be large.
import type { Context } from "hono";
import { retry } from "../../base/backoff.ts";
import { utf8 } from "../../base/bytes.ts";
import { fail, RollroomError } from "../../base/error.ts";
import { toJson } from "../../base/json.ts";
import { anything, checkFields, optional, type Rule } from "../../base/validate.ts";
import { randomCode } from "../../protocol/code.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import { aSeed, type NewRoom } from "../../room/lifecycle.ts";
import { MAX_PAYLOAD_BYTES } from "../../sim/limits.ts";
import { RequestAdmission, type Standing } from "../admission/request.ts";
import { aLocationHint } from "../location-hint.ts";
import type { ServerOptions } from "../options.ts";
import { maxPayloadBytes } from "../payload-limit.ts";
import { declaredBytes, parseBody, readText, SMALL_BODY_BYTES, Uploads } from "./body.ts";
import { tidy } from "./keyword.ts";
import { wantsCode } from "./paths.ts";
import type { RoomPlatform } from "./platform.ts";

/** Codes that may turn out to be taken. Even with a million rooms, that is one request in 10^11. */
const CODE_RETRIES = 4;
const FOR_STRANGERS = " That is the limit for a caller with no userId. Raise maxPayloadBytes.";

const CODE_FIELDS: Record<string, Rule> = { payload: anything };
const FIELDS: Record<string, Rule> = {
  id: anything,
  payload: anything,
  seed: optional(aSeed),
  locationHint: optional([aLocationHint[0], (value) => aLocationHint[1](tidy(value))]),
};

/** Room for a payload at its limit, however it is indented. */
export const maxBodyBytes = (payloadBytes: number): number =>
  Math.max(SMALL_BODY_BYTES, 4 * payloadBytes);

function newRoomOf(body: Record<string, unknown>, maxBytes: number, standing: Standing): NewRoom {
  const payload = toJson("bad_payload", "payload", body.payload, MAX_PAYLOAD_BYTES);
  const { length } = utf8(payload);
  if (length > maxBytes) {
    fail("bad_payload", `payload is ${length} bytes; the limit is ${maxBytes}.${FOR_STRANGERS}`);
  }
  return {
    payload,
    seed: body.seed as NewRoom["seed"],
    locationHint: tidy(body.locationHint) || undefined,
    vouchedFor: standing !== "stranger",
  };
}

export function createRoute<Env>(
  options: ServerOptions<Env>,
  platform: RoomPlatform<Env>,
): (c: Context) => Promise<Response> {
  // Apart, so that strangers who send slowly keep no one else waiting.
  const uploads = [new Uploads(platform.uploadBytes), new Uploads(platform.uploadBytes)] as const;
  const limitOf = (standing: Standing): number => maxPayloadBytes(options, standing === "stranger");

  return async (c) => {
    const [caller, host] = [platform.caller(c), platform.host(c)];
    const admission = new RequestAdmission(options, host, caller);
    const asked = new Map<string, Promise<Standing>>();
    const standingFor = (id: string): Promise<Standing> =>
      asked.get(id) ?? (asked.set(id, admission.require("create", id)).get(id) as never);

    async function make(id: string, body: Record<string, unknown>, coded: boolean) {
      const standing = await standingFor(id);
      const room = newRoomOf(body, limitOf(standing), standing);
      const argument = coded ? { ...room, placement: { coded } } : room;
      if (!coded) await admission.limitGuess(id, standing);
      return admission.countRoom(standing, () => host.rooms.call(id, { name: "create", argument }));
    }

    async function answer(id: string, body: Record<string, unknown>): Promise<object> {
      checkFields("bad_request", "body", body, wantsCode(c) ? CODE_FIELDS : FIELDS);
      if (!wantsCode(c))
        return make(body.id === undefined ? id : normalizeRoomId(body.id), body, false);
      const made = await retry(
        (retries) => make(retries ? randomCode() : id, body, true),
        (thrown, retries) => Object(thrown).code === "room_exists" && retries < CODE_RETRIES && 0,
      );
      return { id: made.id };
    }

    // `authorize` is asked about the room's id, which may be in the body. So a body that any stranger
    // may send is read first, and a longer one only once the caller has been allowed a room.
    const id = wantsCode(c)
      ? randomCode()
      : normalizeRoomId(c.req.query("id") ?? crypto.randomUUID());
    const bytes = declaredBytes(c);
    const isShort = bytes <= Math.max(SMALL_BODY_BYTES, limitOf("stranger"));
    const standing = isShort
      ? "stranger"
      : await standingFor(id).catch((refusal): Standing => {
          // One that comes in chunks may yet be short, and name a room that the caller may make.
          if (bytes === Infinity && refusal instanceof RollroomError) return "stranger";
          throw refusal;
        });
    const maxBytes = maxBodyBytes(limitOf(standing));
    const isStranger = standing === "stranger";
    const counted =
      bytes <= maxBytes ? bytes : bytes === Infinity && standing !== "admin" ? maxBytes : 0;
    return uploads[isStranger ? 0 : 1].hold(caller.address, counted, async () => {
      const body = parseBody(await readText(c, maxBytes, isStranger ? FOR_STRANGERS : ""));
      return Response.json(await answer(id, body), { status: 201 });
    });
  };
}
