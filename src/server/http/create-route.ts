// `POST /rooms`, with an id or for a code. It is the one route whose body may be large.
import type { Context } from "hono";
import { retry } from "../../base/backoff.ts";
import { fail, RollroomError } from "../../base/error.ts";
import { anything, checkFields } from "../../base/validate.ts";
import { randomCode } from "../../protocol/code.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import type { RoomStatus } from "../../room/match/status.ts";
import type { Placement } from "../../room/reservations/inquiry.ts";
import { MAX_PAYLOAD_BYTES } from "../../sim/limits.ts";
import type { Caller } from "../admission/access.ts";
import { RequestAdmission, type Standing, statusFor } from "../admission/request.ts";
import type { Deployment } from "../deployment.ts";
import type { Host, RoomCalls } from "../host.ts";
import { FOR_STRANGERS, NEW_ROOM_FIELDS, newRoomOf } from "../new-room.ts";
import type { ServerOptions } from "../options.ts";
import { maxPayloadBytes, type PayloadOptions } from "../payload-limit.ts";
import { declaredBytes, parseBody, readText, SMALL_BODY_BYTES, Uploads } from "./body.ts";
import { wantsCode } from "./paths.ts";
import type { RoomPlatform } from "./platform.ts";

/** Codes that may turn out to be taken. Even with a million rooms, that is one request in 10^11. */
const CODE_RETRIES = 4;

type Body = Record<string, unknown>;

/** Room for a payload at its limit and the other fields. All but a stranger may indent it as they like. */
export const maxBodyBytes = (options: PayloadOptions, isStranger: boolean): number =>
  isStranger ? maxPayloadBytes(options, true) + SMALL_BODY_BYTES : 4 * MAX_PAYLOAD_BYTES;

/** One request. `authorize` is asked once about each id that the room may get. */
class Creation<Env> {
  readonly #options: ServerOptions<Env>;
  readonly #hidesState: boolean;
  readonly #rooms: RoomCalls;
  readonly #admission: RequestAdmission<Env>;
  readonly #standings = new Map<string, Promise<Standing>>();

  constructor({ game, options }: Deployment<Env>, host: Host<Env>, caller: Caller<Env>) {
    this.#options = options;
    this.#hidesState = game.mode.hidesState;
    this.#rooms = host.rooms;
    this.#admission = new RequestAdmission(options, host, caller);
  }

  /**
   * Whose limit a body of this length is read under. The room's id may be in the body, so one that
   * any stranger may send is read first, and a longer one only once its caller is allowed a room.
   */
  async standingToRead(id: string, bytes: number): Promise<Standing> {
    if (bytes <= maxBodyBytes(this.#options, true)) return "stranger";
    return this.#standingFor(id).catch((refusal) => {
      // One that comes in chunks may yet be short, and name a room that the caller may make.
      if (bytes === Infinity && refusal instanceof RollroomError) return "stranger";
      throw refusal;
    });
  }

  async named(defaultId: string, body: Body): Promise<object> {
    checkFields("bad_request", "body", body, NEW_ROOM_FIELDS);
    const id = body.id === undefined ? defaultId : normalizeRoomId(body.id);
    const standing = await this.#standingFor(id);
    if (body.seed !== undefined && this.#hidesState && standing !== "admin") {
      const why =
        "In state mode a seed gives away every secret, so it needs authorizeAdmin to allow";
      fail("unauthorized", `${why} the action "admin". Leave the seed out.`);
    }
    await this.#admission.limitGuess(id, standing);
    return statusFor(standing, await this.#make(id, body));
  }

  async coded(firstCode: string, body: Body): Promise<{ id: string }> {
    checkFields("bad_request", "body", body, { payload: anything });
    const { id } = await retry(
      (retries) => this.#make(retries ? randomCode() : firstCode, body, { coded: true }),
      (thrown, retries) => Object(thrown).code === "room_exists" && retries < CODE_RETRIES && 0,
    );
    return { id };
  }

  async #make(id: string, body: Body, placement?: Placement): Promise<RoomStatus> {
    const standing = await this.#standingFor(id);
    const argument = { ...newRoomOf(this.#options, body, standing === "stranger"), placement };
    return this.#admission.countRoom(standing, () =>
      this.#rooms.call(id, { name: "create", argument }),
    );
  }

  #standingFor(id: string): Promise<Standing> {
    const standing = this.#standings.get(id) ?? this.#admission.require("create", id);
    this.#standings.set(id, standing);
    return standing;
  }
}

/** A body that comes in chunks may be as long as its limit, which an admin is trusted not to abuse. */
function bytesToHold(declared: number, maxBytes: number, standing: Standing): number {
  if (declared < Infinity) return declared > maxBytes ? 0 : declared;
  return standing === "admin" ? 0 : maxBytes;
}

export function createRoute<Env>(
  deployment: Deployment<Env>,
  platform: RoomPlatform<Env>,
): (c: Context) => Promise<Response> {
  // Apart, so that strangers who send slowly keep no one else waiting.
  const [ofStrangers, ofOthers] = [
    new Uploads(platform.uploadBytes),
    new Uploads(platform.uploadBytes),
  ];
  return async (c) => {
    const caller = platform.caller(c);
    const creation = new Creation(deployment, platform.host(c), caller);
    const id = wantsCode(c)
      ? randomCode()
      : normalizeRoomId(c.req.query("id") ?? crypto.randomUUID());
    const standing = await creation.standingToRead(id, declaredBytes(c));
    const isStranger = standing === "stranger";
    const maxBytes = maxBodyBytes(deployment.options, isStranger);
    const bytes = bytesToHold(declaredBytes(c), maxBytes, standing);
    return (isStranger ? ofStrangers : ofOthers).hold(caller.address, bytes, async () => {
      const body = parseBody(await readText(c, maxBytes, isStranger ? FOR_STRANGERS : ""));
      const made = await (wantsCode(c) ? creation.coded(id, body) : creation.named(id, body));
      return Response.json(made, { status: 201 });
    });
  };
}
