// The table `seated` says in which rooms a user holds a seat. All of it follows from rooms' rows.
import type { RoomRange } from "../../../server/host.ts";
import type { Rows } from "../../../storage/rows.ts";
import { META_KEYS, seatedUserKeys, userKey } from "../../../storage/stored-meta.ts";
import { type Database, isDamage } from "./database.ts";

/** None of a room on a damaged page, which must not keep the others from being listed. */
export function metaRowsOf(db: Database, roomId: string): Rows {
  const query = "SELECT key, value FROM rows WHERE room = ? AND key >= ? AND key < ?";
  try {
    const rows = db.sql(query).all(roomId, ...META_KEYS);
    return new Map(rows.map(({ key, value }) => [key as string, value as Uint8Array]));
  } catch (thrown) {
    if (isDamage(thrown)) return new Map();
    throw thrown;
  }
}

export function roomIdsIn(db: Database, { after, limit, userId }: RoomRange): string[] {
  const rows =
    userId === undefined
      ? db.sql("SELECT id FROM rooms WHERE id > ? ORDER BY id LIMIT ?").all(after, limit)
      : db
          .sql("SELECT room AS id FROM seated WHERE user = ? AND room > ? ORDER BY room LIMIT ?")
          .all(userKey(userId), after, limit);
  return rows.map(({ id }) => id as string);
}

/** Call it in the transaction that stores the room's rows. Where the users are the same, no page is written. */
export function setSeatedUsers(db: Database, roomId: string, keys: readonly string[] = []): void {
  for (const { user } of db.sql("SELECT user FROM seated WHERE room = ?").all(roomId)) {
    if (keys.includes(user as string)) continue;
    db.sql("DELETE FROM seated WHERE user = ? AND room = ?").run(user as string, roomId);
  }
  for (const key of keys) db.sql("INSERT OR IGNORE INTO seated VALUES (?, ?)").run(key, roomId);
}

/**
 * Reads every room's users, and returns what puts them into the table. The two are apart because
 * SQLite allows no write in a transaction that has met a damaged page.
 */
export function readSeatedUsers(db: Database): () => void {
  const rooms = db.sql("SELECT id FROM rooms").all();
  const seated = rooms.map(({ id }) => [`${id}`, seatedUserKeys(metaRowsOf(db, `${id}`))] as const);
  return () => {
    for (const [id, keys] of seated) setSeatedUsers(db, id, keys);
  };
}
