// `POST /rooms/:id/rematch`, which goes between the old room and the new one.
import type { Context } from "hono";
import { fail } from "../../base/error.ts";
import { checkFields } from "../../base/validate.ts";
import { aSeatKey } from "../../protocol/lobby.ts";
import type { Rematch, RematchOutcome } from "../../room/reservations/rematch.ts";
import { RequestAdmission } from "../admission/request.ts";
import type { ServerOptions } from "../options.ts";
import { parseBody, readText, SMALL_BODY_BYTES } from "./body.ts";
import { roomIdOf } from "./paths.ts";
import type { RoomPlatform } from "./platform.ts";

/** A spoiled room takes a second, and each race with another player one more. */
const MAX_TRIES = 4;

export async function rematchRoute<Env>(
  options: ServerOptions<Env>,
  platform: RoomPlatform<Env>,
  c: Context,
): Promise<Response> {
  const [host, oldId, proposedId] = [platform.host(c), roomIdOf(c), crypto.randomUUID()];
  const { rooms } = host;
  const admission = new RequestAdmission(options, host, platform.caller(c));
  const standing = await admission.require("create", proposedId, { rematchOf: oldId });
  await admission.limitGuess(oldId, standing);
  const body = parseBody(await readText(c, SMALL_BODY_BYTES));
  checkFields("bad_request", "body", body, { key: aSeatKey });

  async function handOn(plan: Rematch, withRoom: boolean): Promise<RematchOutcome> {
    const { bans, create } = await rooms.call(oldId, { name: "inheritance", argument: withRoom });
    const vouchedFor = standing !== "stranger";
    const argument = { ...plan, bans, create: create && { ...create, vouchedFor } };
    return rooms.call(plan.roomId, { name: "holdRematch", argument });
  }

  /** Only a request that makes the room moves its payload, and counts as a room. */
  async function hold(plan: Rematch, isNew: boolean): Promise<RematchOutcome> {
    // An object is placed by its first call, so a new one is not asked without its region.
    const outcome = isNew
      ? "lacksRoom"
      : await rooms.call(plan.roomId, { name: "holdRematch", argument: plan });
    if (outcome === "lacksBans") return handOn(plan, false);
    if (outcome !== "lacksRoom") return outcome;
    return admission
      .countRoom(standing, () => handOn(plan, true))
      .catch((thrown) =>
        Object(thrown).code === "room_exists" ? outcome : Promise.reject(thrown),
      );
  }

  let last: { readonly roomId: string; readonly outcome: RematchOutcome } | undefined;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const spoiledId = last?.outcome === "spoiled" ? last.roomId : undefined;
    const argument = { key: body.key as string, proposedId, spoiledId };
    const plan = await rooms.call(oldId, { name: "planRematch", argument });
    const { roomId } = plan;
    last = { roomId, outcome: await hold(plan, roomId === proposedId && roomId !== last?.roomId) };
    if (last.outcome === "held") return Response.json({ id: roomId });
  }
  return fail("restarting", "The rematch keeps changing. Try again.");
}
