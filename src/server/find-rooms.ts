// A page of a host's rooms, for an admin: what storage has, brought up to date by those that run.
import { fail } from "../base/error.ts";
import { aBoolean, anInteger, checkFields, optional, type Rule } from "../base/validate.ts";
import { DEFAULT_PAGE_ROOMS, MAX_PAGE_ROOMS } from "../protocol/lobby.ts";
import { aUserId } from "../room/seats/grant.ts";
import { type RoomSummary, summaryOf } from "../room/summary.ts";
import { metaIn } from "../storage/stored-meta.ts";
import type { RoomIndex, RoomRange } from "./host.ts";

export interface RoomQuery {
  /** Only the rooms in which this user holds a seat. */
  readonly userId?: string | undefined;
  /** Leaves out the rooms that are only stored. Default: false. */
  readonly running?: boolean | undefined;
  /** That of the page before. */
  readonly cursor?: string | undefined;
  /** Default: 20. At most 100. */
  readonly limit?: number | undefined;
}

export interface FoundRooms {
  /** In order of id. */
  readonly rooms: readonly RoomSummary[];
  /** For the next page, if there is one. */
  readonly cursor?: string;
}

const aCursor: Rule = [
  "the cursor of an earlier page",
  (value) => typeof value === "string" && /^[^\p{Cc}\p{Cs}]{0,64}$/u.test(value.trim()),
];

/** The order of UTF-8's bytes, which databases have. `<` differs from it for an emoji. */
function byCodePoint(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** @internal The first `limit` of `rooms` whose ids come after `after`. */
export const inRange = <Room extends { readonly id: string }>(
  rooms: readonly Room[],
  { after, limit }: RoomRange,
): Room[] =>
  rooms
    .filter(({ id }) => byCodePoint(id, after) > 0)
    .sort((a, b) => byCodePoint(a.id, b.id))
    .slice(0, limit);

/** @internal @throws `bad_request` */
export async function findRooms(
  index: RoomIndex | undefined,
  query: RoomQuery = {},
): Promise<FoundRooms> {
  if (!index) {
    fail(
      "bad_request",
      "This host keeps no list of its rooms, so it can neither list them nor find a user. Ask for a room by its id: the log's joined entries have each user's.",
    );
  }
  checkFields("bad_request", "query", query, {
    userId: optional(aUserId),
    running: optional(aBoolean),
    cursor: optional(aCursor),
    limit: optional(anInteger(1, MAX_PAGE_ROOMS)),
  });
  const { userId, cursor = "", limit = DEFAULT_PAGE_ROOMS } = query;
  // The one more tells whether there is a next page.
  const range = { after: cursor.trim(), limit: limit + 1, userId };
  const [stored, running] = await Promise.all([
    query.running ? [] : index.stored(range),
    index.running(range),
  ]);
  const all = [...stored.map(({ id, metaRows }) => summaryOf(id, metaIn(metaRows))), ...running];
  const found = inRange([...new Map(all.map((room) => [room.id, room])).values()], range);
  const rooms = found.slice(0, limit);
  return { rooms, ...(found.length > limit && { cursor: rooms.at(-1)?.id }) };
}
