// The lobby's routes, for room hosts and relays. protocol/lobby.ts makes their paths for a page.
import type { Context } from "hono";
import { WITH_CODE } from "../../protocol/lobby.ts";

export const LIST_ROUTE = "/lobby/queues/:queue";
export const QUEUE_SOCKET_ROUTE = "/lobby/queues/:queue/socket";
export const REMATCH_ROUTE = "/rooms/:id/rematch";

/** Of a `POST /rooms`. */
export const wantsCode = (c: Context): boolean => c.req.query("with") === WITH_CODE.with;
