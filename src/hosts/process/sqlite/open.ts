// Opens a data folder, and says in words what is wrong with one that cannot be opened.
import { closeSync, mkdirSync, openSync, readSync, statSync, truncateSync } from "node:fs";
import { join, resolve } from "node:path";
import { fail, messageOf, RollroomError } from "../../../base/error.ts";
import { type LogOptions, writeLog } from "../../../server/log/log.ts";
import { connect } from "./connect.ts";
import { Database, type Driver, FILE_NAME, isDamage, isLocked } from "./database.ts";
import type { StorageOptions } from "./options.ts";
import { finishRebuild, rebuild, salvage } from "./rebuild.ts";
import { SqliteStore } from "./store.ts";

/** A file that cannot shrink is rebuilt at the start if that takes only seconds, or halves it. */
const QUICK_REBUILD_BYTES = 256 << 20;

/** The size that an SQLite file claims to have, or undefined if it starts as none does. */
function claimedSize(path: string): number | undefined {
  const header = Buffer.alloc(32);
  const file = openSync(path, "r");
  readSync(file, header, 0, header.length, 0);
  closeSync(file);
  if (header.toString("latin1", 0, 15) !== "SQLite format 3") return undefined;
  return header.readUInt16BE(16) * header.readUInt32BE(28);
}

function describeDamage(path: string): string {
  const [{ size }, claimed] = [statSync(path), claimedSize(path)];
  if (!size) return "is empty, which a file of rooms never is";
  if (claimed === undefined) return "does not start as an SQLite file does";
  return size < claimed ? `is cut short: it has ${size} of ${claimed} bytes` : "has damaged pages";
}

/** Undefined if the file is damaged. */
function openSound(driver: Driver, path: string, options: StorageOptions): SqliteStore | undefined {
  if (statSync(path, { throwIfNoEntry: false })?.size === 0) return undefined;
  let db: Database | undefined;
  try {
    db = connect(driver, path);
    if (options.salvage && db.sql("PRAGMA quick_check(1)").get()?.quick_check !== "ok") {
      db.close();
      return undefined;
    }
    db = madeShrinkable(db, options);
    return new SqliteStore(db);
  } catch (thrown) {
    db?.close();
    if (isDamage(thrown)) return undefined;
    throw thrown;
  }
}

/** A file that release 0.1.0 made cannot give space back, and only a copy of it can. */
function madeShrinkable(db: Database, options: LogOptions): Database {
  const { used, free } = db.space();
  if (db.number("PRAGMA auto_vacuum") || used > Math.max(QUICK_REBUILD_BYTES, free)) return db;
  // A copy would leave damage behind in silence.
  if (db.sql("PRAGMA quick_check(1)").get()?.quick_check !== "ok") return db;
  try {
    rebuild(db);
  } catch (thrown) {
    const message = `${db.path} cannot shrink until a start has copied it: ${messageOf(thrown)}`;
    writeLog(options, { level: "warn", event: "storage_not_rebuilt", roomId: "", message });
    db.close();
    finishRebuild(db.path);
  }
  return connect(db.driver, db.path);
}

function openOrSalvage(driver: Driver, path: string, options: StorageOptions): SqliteStore {
  finishRebuild(path);
  const store = openSound(driver, path, options);
  if (store) return store;
  const damage = `${path} ${describeDamage(path)}.`;
  if (!options.salvage) {
    fail(
      "bad_option",
      `${damage} Put a backup in its place, or start once with the option salvage: true to keep all that can be read, or delete it to start with no rooms.`,
    );
  }
  // SQLite reads nothing of a file that is too short, and all but the missing pages of a padded one.
  truncateSync(path, Math.max(statSync(path).size, claimedSize(path) ?? 0));
  const message = `${damage} ${salvage(new Database(driver, path).lock())}`;
  writeLog(options, { level: "warn", event: "storage_salvaged", roomId: "", message });
  return new SqliteStore(connect(driver, path));
}

/** @throws `bad_option`, naming what is wrong with the folder or the runtime. */
export async function openSqliteStore(
  dataDir: string,
  options: StorageOptions,
): Promise<SqliteStore> {
  const { DatabaseSync } = await import("node:sqlite").catch(() =>
    fail(
      "bad_option",
      "Storing rooms needs node:sqlite, which came with Node 22.13, Bun 1.4 and Deno 2.2, and this runtime has none. Upgrade it, or set dataDir: false to keep rooms in memory, where a restart ends them.",
    ),
  );
  const folder = resolve(dataDir);
  try {
    // Seats' secrets are in there.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return openOrSalvage(DatabaseSync, join(folder, FILE_NAME), options);
  } catch (thrown) {
    if (thrown instanceof RollroomError) throw thrown;
    const why = isLocked(thrown)
      ? "another server has it open. Stop that one, or give each its own folder."
      : `${messageOf(thrown)}. Name another folder, or set dataDir: false to keep rooms in memory.`;
    return fail("bad_option", `Cannot use ${folder} as options.dataDir: ${why}`);
  }
}
