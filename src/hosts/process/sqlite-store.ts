import { mkdirSync } from "node:fs";
import { open } from "node:fs/promises";
import { join, resolve } from "node:path";
import process from "node:process";
import type { DatabaseSync, StatementSync } from "node:sqlite";
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import { PAST_TAPE, type Rows, TAPE_PREFIX } from "../../room/port.ts";
import type { RoomStore } from "./store.ts";

/** Of the tables. What is in the rows has a format version of its own. */
const SCHEMA_VERSION = 1;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS rooms (id TEXT PRIMARY KEY, alarm_ms REAL) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS rooms_by_alarm ON rooms (alarm_ms);
  CREATE TABLE IF NOT EXISTS rows (room TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (room, key));
  PRAGMA user_version = ${SCHEMA_VERSION};
`;

/** A checkpoint holds up every room while it waits for the disk, so they are rare: 40 MB apart. */
const CHECKPOINT_PAGES = 10_000;
const SYNC_EVERY_MS = 1000;

/** Sends SQLite's log to the disk from another thread, which leaves a checkpoint less to wait for. */
async function syncLog(path: string): Promise<void> {
  // Never the database itself: closing any handle on that file would give up its lock.
  const log = await open(`${path}-wal`, "r+");
  await log.datasync().finally(() => log.close());
}

class SqliteStore implements RoomStore {
  size: number;
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  readonly #path: string;
  #syncAtMs = 0;

  constructor(db: DatabaseSync, path: string) {
    this.#db = db;
    this.#path = path;
    // The lock is the operating system's, so it goes with the process however that ends.
    db.exec(
      "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL",
    );
    db.exec(`PRAGMA wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
    const version = Number(this.#sql("PRAGMA user_version").get()?.user_version);
    if (version > SCHEMA_VERSION) {
      fail(
        "bad_option",
        `options.dataDir is in format ${version}, from a later release of Rollroom. Run that release.`,
      );
    }
    this.#transaction(() => db.exec(SCHEMA));
    this.size = Number(this.#sql("SELECT count(*) AS count FROM rooms").get()?.count);
  }

  read(roomId: string): Rows {
    const rows = [
      ...this.#sql("SELECT key, value FROM rows WHERE room = ? AND key < ?").all(
        roomId,
        TAPE_PREFIX,
      ),
      ...this.#sql("SELECT key, value FROM rows WHERE room = ? AND key >= ?").all(
        roomId,
        PAST_TAPE,
      ),
    ];
    return new Map(rows.map(({ key, value }) => [key as string, value as Uint8Array]));
  }

  readRow(roomId: string, key: string): Uint8Array | undefined {
    const row = this.#sql("SELECT value FROM rows WHERE room = ? AND key = ?").get(roomId, key);
    return row?.value as Uint8Array | undefined;
  }

  write(roomId: string, rows: Rows, gated: boolean, deleted: readonly string[]): void {
    if (gated) this.#db.exec("PRAGMA synchronous = FULL");
    try {
      this.size += this.#transaction(() => {
        const put = this.#sql(
          "INSERT INTO rows VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
        );
        for (const [key, value] of rows) put.run(roomId, key, value);
        const remove = this.#sql("DELETE FROM rows WHERE room = ? AND key = ?");
        for (const key of deleted) remove.run(roomId, key);
        // Due at once, so that a room whose process dies before it sets an alarm still gets one.
        return Number(this.#sql("INSERT OR IGNORE INTO rooms VALUES (?, 0)").run(roomId).changes);
      });
    } finally {
      if (gated) this.#db.exec("PRAGMA synchronous = NORMAL");
    }
    if (performance.now() < this.#syncAtMs) return;
    this.#syncAtMs = performance.now() + SYNC_EVERY_MS;
    // Only a head start: SQLite's own sync is the one that counts, and reports its failures.
    syncLog(this.#path).catch(() => {});
  }

  erase(roomId: string): void {
    this.size -= this.#transaction(() => {
      this.#sql("DELETE FROM rows WHERE room = ?").run(roomId);
      return Number(this.#sql("DELETE FROM rooms WHERE id = ?").run(roomId).changes);
    });
  }

  setAlarm(roomId: string, atMs: number): void {
    this.#sql("UPDATE rooms SET alarm_ms = ? WHERE id = ?").run(atMs, roomId);
  }

  dueAlarms(nowMs: number, limit: number): string[] {
    const due = this.#sql("SELECT id FROM rooms WHERE alarm_ms <= ? ORDER BY alarm_ms LIMIT ?");
    return due.all(nowMs, limit).map(({ id }) => id as string);
  }

  close(): void {
    this.#db.close();
  }

  #sql(text: string): StatementSync {
    const statement = this.#statements.get(text) ?? this.#db.prepare(text);
    this.#statements.set(text, statement);
    return statement;
  }

  #transaction<T>(work: () => T): T {
    this.#db.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.#db.exec("COMMIT");
      return result;
    } catch (thrown) {
      // After some errors, a full disk among them, SQLite has rolled back already.
      if (this.#db.isTransaction !== false) this.#db.exec("ROLLBACK");
      throw thrown;
    }
  }
}

/** @throws `bad_option`, naming what is wrong with the folder or the runtime. */
export async function openSqliteStore(dataDir: string): Promise<RoomStore> {
  const sqlite = await import("node:sqlite").catch(() =>
    fail(
      "bad_option",
      `options.dataDir needs node:sqlite, which came with Node 22.13; this is ${process.version}. Upgrade, use Bun or Deno, or leave dataDir out to keep rooms in memory.`,
    ),
  );
  const folder = resolve(dataDir);
  const path = join(folder, "rooms.sqlite");
  let db: DatabaseSync | undefined;
  try {
    // Seats' secrets are in there.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    db = new sqlite.DatabaseSync(path);
    return new SqliteStore(db, path);
  } catch (thrown) {
    db?.close();
    if (thrown instanceof RollroomError) throw thrown;
    const why = /locked|busy/i.test(messageOf(thrown))
      ? "another server has it open. Stop that one, or give each its own folder."
      : messageOf(thrown);
    return fail("bad_option", `Cannot use ${folder} as options.dataDir: ${why}`);
  }
}
