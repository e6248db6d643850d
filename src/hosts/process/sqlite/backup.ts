import { existsSync } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fail, messageOf, RollroomError } from "../../../base/error.ts";
import { PAST_RECORDING, RECORDING_PREFIX } from "../../../storage/rows.ts";
import { seatedUserKeys } from "../../../storage/stored-meta.ts";
import {
  ADD_ROOM,
  Database,
  type Driver,
  FILE_NAME,
  GET_ROW,
  isLocked,
  PUT_ROW,
  scratchDatabase,
} from "./database.ts";
import { metaRowsOf, setSeatedUsers } from "./seated-users.ts";

/** A backup works for this long, and then leaves the process to its rooms for as long again. */
const SLICE_MS = 4;

const keysOf = (db: Database, id: string): string[] =>
  db
    .sql("SELECT key FROM rows WHERE room = ?")
    .all(id)
    .map(({ key }) => key as string);

const isRecording = (key: string): boolean => key >= RECORDING_PREFIX && key < PAST_RECORDING;

/** Copies the rooms one at a time, each as it stands at one moment. It yields after each piece. */
function* copyRooms(source: () => Database, to: Database): Generator<void> {
  const copy = (id: string, key: string): void => {
    const value = source().sql(GET_ROW).get(id, key)?.value;
    if (value) to.sql(PUT_ROW).run(id, key, value);
  };
  for (let id = ""; ; yield) {
    const room = source().sql("SELECT * FROM rooms WHERE id > ? ORDER BY id LIMIT 1").get(id);
    if (!room) return;
    id = room.id as string;
    // A row of the recording never changes, so most of a room can go ahead in pieces.
    const ahead = new Set(keysOf(source(), id).filter(isRecording));
    for (const key of ahead) yield copy(id, key);
    const keys = new Set(keysOf(source(), id));
    for (const key of keys) if (!ahead.has(key)) copy(id, key);
    for (const key of ahead) {
      if (!keys.has(key)) to.sql("DELETE FROM rows WHERE room = ? AND key = ?").run(id, key);
    }
    if (keys.size) to.sql(ADD_ROOM).run(id);
    setSeatedUsers(to, id, seatedUserKeys(metaRowsOf(to, id)));
    const mark = source().sql("SELECT * FROM unplayed WHERE id = ?").get(id);
    if (mark) to.sql("INSERT INTO unplayed VALUES (?, ?, ?, ?)").run(...Object.values(mark));
  }
}

/** By the file's lock, which also finds this server's own file behind a link. */
function isInUse(driver: Driver, path: string): boolean {
  let db: Database | undefined;
  try {
    db = existsSync(path) ? new Database(driver, path).lock() : undefined;
    db?.number("PRAGMA user_version");
    return false;
  } catch (thrown) {
    return isLocked(thrown);
  } finally {
    db?.close();
  }
}

/**
 * Makes `folder` a data folder with a copy of every room, while the rooms run on. An earlier backup
 * there stays until the new one is whole. `source` gives the connection, which a salvage replaces.
 */
export async function backUp(source: () => Database, folder: string): Promise<void> {
  const path = join(resolve(folder), FILE_NAME);
  if (isInUse(source().driver, path)) {
    fail("bad_option", `A backup cannot go to ${dirname(path)}: a server keeps its rooms there.`);
  }
  const scratch = `${path}.partial-${crypto.randomUUID()}`;
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const to = scratchDatabase(source().driver, scratch);
    try {
      to.exec("BEGIN");
      let restAtMs = performance.now() + SLICE_MS;
      for (const _ of copyRooms(source, to)) {
        if (performance.now() < restAtMs) continue;
        await pause(SLICE_MS);
        restAtMs = performance.now() + SLICE_MS;
      }
      to.exec("COMMIT");
    } finally {
      to.close();
    }
    const file = await open(scratch, "r+");
    await file.sync().finally(() => file.close());
    // A server that was tried on the earlier backup may have left its log, which fits no other file.
    await rm(`${path}-wal`, { force: true });
    await rename(scratch, path);
  } catch (thrown) {
    await rm(scratch, { force: true }).catch(() => {});
    const why = `The backup to ${dirname(path)} failed: ${messageOf(thrown)}`;
    throw new RollroomError("server_error", why, { cause: thrown });
  }
}
