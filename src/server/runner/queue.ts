// Gives a queue's runner the server's `authorize`, limits and log, and the way to its rooms.
import { withTimeout } from "../../base/awaitable.ts";
import { fail, messageOf } from "../../base/error.ts";
import { fromJson, toJson } from "../../base/json.ts";
import { PAYLOAD_TIMEOUT_MS } from "../../matchmaking/limits.ts";
import type { RoomRow } from "../../matchmaking/port.ts";
import type { Queue, QueueMatch } from "../../matchmaking/queues.ts";
import { type QueuePort, QueueRunner } from "../../matchmaking/runner.ts";
import { playerJson } from "../../room/seats/seats.ts";
import { parsePayload } from "../../sim/constants.ts";
import { MAX_PAYLOAD_BYTES } from "../../sim/limits.ts";
import { requireAccess } from "../admission/access.ts";
import type { Limiter } from "../admission/limiter.ts";
import { tooManyRooms } from "../admission/limits.ts";
import type { Deployment } from "../deployment.ts";
import type { RoomCalls } from "../host.ts";
import { writeLog } from "../log/log.ts";

/** One directory's share of a host. */
export interface QueueHost<Env> extends Pick<QueuePort, "now" | "schedule" | "store"> {
  readonly env: Env;
  readonly rooms: RoomCalls;
  /** One that answers at once, since a directory asks it for each player that it places. */
  readonly limiter: Limiter;
  /** Default: a random UUID. */
  randomId?(): string;
}

export function runQueue<Env>(
  { game: newest, games, options }: Deployment<Env>,
  queue: Queue,
  { env, rooms, limiter, now, schedule, store, randomId }: QueueHost<Env>,
  rows: Iterable<readonly [string, RoomRow]> = [],
): QueueRunner {
  const { name, ratingWindow, makePayload } = queue;
  const spend = (address: string | undefined, count: 0 | 1): boolean =>
    address === undefined || limiter.spend({ address, allowance: "joinedRooms", count });

  const gameOf = (version: number) => games.find((it) => it.version === version) ?? newest;

  const authorize: QueuePort["authorize"] = async ({ token, json, version }, request) => {
    const game = gameOf(version);
    const asked = { action: "match", roomId: "", queue: name, data: fromJson(json) } as const;
    const grant = await requireAccess(options, { token, request, env }, asked);
    // Data that `authorize` may yet replace at the join is left for the room to judge.
    if (grant.data !== undefined || !options.authorize) playerJson({ game }, { json }, grant.data);
    if (ratingWindow && grant.rating === undefined) {
      const message = `The queue "${name}" has a ratingWindow, so the server's authorize must give a rating for the action "match".`;
      writeLog(options, { level: "error", event: "authorize_failed", roomId: "", message });
      fail("unauthorized", message);
    }
    return grant;
  };

  /** Parsed here too, since a room's refusal would reach the players, and may quote the payload. */
  async function payloadFor(match: QueueMatch): Promise<string> {
    try {
      const made = await withTimeout(makePayload?.(match, env), PAYLOAD_TIMEOUT_MS);
      const json = toJson("bad_payload", "The payload", made, MAX_PAYLOAD_BYTES);
      parsePayload(gameOf(match.version), json);
      return json;
    } catch (thrown) {
      const about = { roomId: match.roomId, queue: name, message: messageOf(thrown) };
      writeLog(options, { level: "error", event: "queue_payload_failed", ...about });
      return fail("server_error", "The queue's payload failed. The server's log has the cause.");
    }
  }

  const inquire: QueuePort["inquire"] = async (roomId, inquiry, players) => {
    let { create } = inquiry;
    if (create && makePayload) {
      const { region = "" } = create.placement;
      const payload = await payloadFor({ roomId, region, version: inquiry.version, players });
      create = { ...create, payload };
    }
    return rooms.call(roomId, { name: "reserve", argument: { ...inquiry, create } });
  };

  const port: QueuePort = {
    now,
    schedule,
    store,
    authorize,
    inquire,
    countRoom: (address) => void spend(address, 1),
    checkRoomRate(address) {
      if (!spend(address, 0)) throw tooManyRooms(options);
    },
    randomId: randomId ?? (() => crypto.randomUUID()),
    failed(roomId, thrown) {
      const message = messageOf(thrown);
      writeLog(options, { level: "warn", event: "queue_failed", roomId, queue: name, message });
    },
  };
  return new QueueRunner(queue, games, port, rows);
}
