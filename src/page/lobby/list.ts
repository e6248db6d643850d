import { aName, anInteger, aString, checkFields, optional } from "../../base/validate.ts";
import { MAX_PAGE_ROOMS, queuePath, type RoomPage } from "../../protocol/lobby.ts";
import { REQUEST_RULES, type RequestOptions, request, routeUrl } from "./request.ts";

export interface ListRoomsOptions extends RequestOptions {
  /** One of the server's `queues`. */
  queue: string;
  /** From the page before. */
  cursor?: string | undefined;
  /** Up to 100. Default: 20. */
  limit?: number | undefined;
  /** For a queue that is split by region, such as "weur". Default: the caller's own. */
  region?: string | undefined;
  /** `game.version`, for a page that may be one of the server's `olderGames`. Default: the newest. */
  version?: number | undefined;
}

/**
 * One page of a queue's running rooms, at most two seconds stale. Full and closed ones are on it
 * too, since they can be watched.
 *
 * @throws `queue_not_found`, `unauthorized` or `unreachable`
 * @example
 * const { rooms, cursor } = await listRooms({ url, queue: "casual" });
 */
export async function listRooms(options: ListRoomsOptions): Promise<RoomPage> {
  checkFields("bad_option", "options", options, {
    ...REQUEST_RULES,
    queue: aName,
    cursor: optional(aString),
    limit: optional(anInteger(1, MAX_PAGE_ROOMS)),
    region: optional(aString),
    version: optional(anInteger(0)),
  });
  const { url, queue, cursor, limit, region, version } = options;
  return request(
    routeUrl(url, queuePath(queue.trim()), { cursor, limit, region, version }),
    options,
  );
}
