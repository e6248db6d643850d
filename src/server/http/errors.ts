import type { ErrorCode, RollroomError } from "../../base/error.ts";
import { clip } from "../log/log.ts";

const STATUS: Partial<Record<ErrorCode, number>> = {
  unauthorized: 403,
  origin_refused: 403,
  banned: 403,
  room_not_found: 404,
  queue_not_found: 404,
  timeout: 408,
  player_not_found: 404,
  room_exists: 409,
  room_ended: 409,
  room_full: 409,
  room_closed: 409,
  seat_expired: 409,
  room_incompatible: 409,
  replay_unavailable: 409,
  rate_limited: 429,
  room_corrupt: 500,
  game_error: 500,
  server_error: 500,
  unreachable: 502,
  server_full: 503,
  restarting: 503,
};

export const errorResponse = (
  { code, message }: RollroomError,
  status = STATUS[code] ?? 400,
): Response => Response.json({ error: { code, message: clip(message) } }, { status });
