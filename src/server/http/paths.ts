// The paths that room hosts and relays share. protocol/lobby.ts makes the lobby's for a page.
import type { Context } from "hono";
import { WITH_CODE } from "../../protocol/lobby.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";

export const LIST_ROUTE = "/lobby/queues/:queue";
export const QUEUE_SOCKET_ROUTE = "/lobby/queues/:queue/socket";
export const REMATCH_ROUTE = "/rooms/:id/rematch";

/** Of a `POST /rooms`. */
export const wantsCode = (c: Context): boolean => c.req.query("with") === WITH_CODE.with;

/** Hono's own `strict: false` is lost when an app is mounted under another. */
export const withSlash = (path: string): string[] => [path, `${path}/`];

export const roomIdOf = (c: Context): string => normalizeRoomId(c.req.param("id"));
