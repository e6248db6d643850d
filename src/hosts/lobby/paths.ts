// The lobby's routes, for room hosts and relays. protocol/lobby.ts makes their paths for a page.
export { CODES_PATH as CODES_ROUTE } from "../../protocol/lobby.ts";

export const LIST_ROUTE = "/lobby/queues/:queue";
export const QUEUE_SOCKET_ROUTE = "/lobby/queues/:queue/socket";
export const REMATCH_ROUTE = "/lobby/rematches/:id";
