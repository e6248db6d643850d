// Gives a queue's runner the server's `authorize`, limits and log, and the way to its rooms.
import { fail, messageOf } from "../../base/error.ts";
import { fromJson } from "../../base/json.ts";
import type { RoomRow } from "../../matchmaking/port.ts";
import type { Queue } from "../../matchmaking/queues.ts";
import { type QueuePort, QueueRunner } from "../../matchmaking/runner.ts";
import { playerJson } from "../../room/seats/seats.ts";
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
  const { name, ratingWindow } = queue;
  const spend = (address: string | undefined, count: 0 | 1): boolean =>
    address === undefined || limiter.spend({ address, allowance: "joinedRooms", count });

  const authorize: QueuePort["authorize"] = async ({ token, json, version }, request) => {
    const game = games.find((it) => it.version === version) ?? newest;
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

  const port: QueuePort = {
    now,
    schedule,
    store,
    authorize,
    inquire: (roomId, argument) => rooms.call(roomId, { name: "reserve", argument }),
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
