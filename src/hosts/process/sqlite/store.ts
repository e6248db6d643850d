import { open } from "node:fs/promises";
import { messageOf, quietly } from "../../../base/error.ts";
import type { ListedRoom, RoomRange } from "../../../server/host.ts";
import type { RoomStorage } from "../../../server/runner/storage.ts";
import type { OpenBatch } from "../../../storage/context.ts";
import { PAST_RECORDING, RECORDING_PREFIX, type Rows } from "../../../storage/rows.ts";
import { seatedUserKeys } from "../../../storage/stored-meta.ts";
import {
  type LocalStore,
  StorageDamage,
  storageIn,
  type UnplayedRoom,
  type WholeRoom,
} from "../store.ts";
import { backUp } from "./backup.ts";
import { connect } from "./connect.ts";
import { ADD_ROOM, type Database, GET_ROW, isDamage, PUT_ROW } from "./database.ts";
import { OpenBatches, readOpenBatches } from "./open-batches.ts";
import { salvage } from "./rebuild.ts";
import { metaRowsOf, roomIdsIn, setSeatedUsers } from "./seated-users.ts";

const SYNC_EVERY_MS = 1000;
/** After a write that failed, the store counts as failing for this long. Then a trial write decides. */
const TROUBLE_MS = 3000;
/** As large as a batch of a busy room, so that it does not fit where that did not. */
const TRIAL_BYTES = 16 << 10;
/** The file starts to shrink once this share of it is free, and this many bytes. */
const FREE_SHARE = 0.1;
const MIN_FREE_BYTES = 256 << 10;
/** Moving this many pages takes a few milliseconds. */
const SHRINK_PAGES = 512;

/** Two ranges, so that the index skips the recording. */
const BESIDE_RECORDING = [
  ["FROM rows WHERE room = ? AND key < ?", RECORDING_PREFIX],
  ["FROM rows WHERE room = ? AND key >= ?", PAST_RECORDING],
] as const;

/** Sends SQLite's log to the disk from another thread, so that no room waits for it. */
async function syncLog(path: string): Promise<void> {
  // Never the database itself: closing any handle on that file would give up its lock.
  const log = await open(`${path}-wal`, "r+");
  await log.datasync().finally(() => log.close());
}

export class SqliteStore implements LocalStore {
  size: number;
  readonly unplayed: [string, UnplayedRoom][];
  #db: Database;
  readonly #openBatches = new OpenBatches();
  #syncAtMs = 0;
  #shrinking = false;
  /** Of the last write that failed, or the last trial. */
  #checked = { atMs: -Infinity, trouble: undefined as string | undefined };

  constructor(db: Database) {
    this.#db = db;
    db.transaction(() => {
      for (const [id, rows] of readOpenBatches(db)) {
        if (!db.number("SELECT count(*) FROM rooms WHERE id = ?", id)) continue;
        for (const [key, value] of rows) db.sql(PUT_ROW).run(id, key, value);
      }
      db.exec("DELETE FROM open_batches");
    });
    this.size = db.number("SELECT count(*) FROM rooms");
    const marks = db.sql("SELECT * FROM unplayed WHERE by_stranger ORDER BY made_ms").all();
    this.unplayed = marks.map(({ id, made_ms, bytes }) => [
      id as string,
      { madeAtMs: Number(made_ms), bytes: Number(bytes) },
    ]);
  }

  get bytes(): number {
    return this.#db.space().used;
  }

  bytesOf(roomId: string): number {
    return this.#use((db) =>
      BESIDE_RECORDING.reduce(
        (sum, [range, key]) => sum + db.number(`SELECT total(length(value)) ${range}`, roomId, key),
        0,
      ),
    );
  }

  read(roomId: string): Rows {
    const rows = this.#use((db) =>
      BESIDE_RECORDING.flatMap(([range, key]) =>
        db.sql(`SELECT key, value ${range}`).all(roomId, key),
      ),
    );
    return new Map(rows.map(({ key, value }) => [key as string, value as Uint8Array]));
  }

  storageOf(roomId: string): RoomStorage {
    return storageIn(this, roomId);
  }

  readRow(roomId: string, key: string): Uint8Array | undefined {
    return this.#use((db) => db.sql(GET_ROW).get(roomId, key)?.value as Uint8Array | undefined);
  }

  list(range: RoomRange): ListedRoom[] {
    return this.#use((db) =>
      roomIdsIn(db, range).map((id) => ({ id, metaRows: metaRowsOf(db, id) })),
    );
  }

  write(roomId: string, rows: Rows, gated: boolean, deleted: readonly string[]): void {
    this.#openBatches.closed(roomId);
    if (gated) this.#db.exec("PRAGMA synchronous = FULL");
    try {
      this.size += this.#change((db) => {
        for (const [key, value] of rows) db.sql(PUT_ROW).run(roomId, key, value);
        const remove = db.sql("DELETE FROM rows WHERE room = ? AND key = ?");
        for (const key of deleted) remove.run(roomId, key);
        const userKeys = seatedUserKeys(rows);
        if (userKeys) setSeatedUsers(db, roomId, userKeys);
        return Number(db.sql(ADD_ROOM).run(roomId).changes);
      });
    } finally {
      if (gated) this.#db.exec("PRAGMA synchronous = NORMAL");
    }
    if (performance.now() < this.#syncAtMs) return;
    this.#syncAtMs = performance.now() + SYNC_EVERY_MS;
    // Only a head start for the next checkpoint: SQLite's own sync is the one that counts, and reports its failures.
    syncLog(this.#db.path).catch(() => {});
  }

  async sync(): Promise<void> {
    await syncLog(this.#db.path).catch((thrown) => {
      // A database that was closed meanwhile has moved its log into the file, and synced that.
      if (Object(thrown).code !== "ENOENT") throw thrown;
    });
  }

  keepOpenBatch(roomId: string, batch: OpenBatch): void {
    if (this.#openBatches.note(roomId, batch)) this.#use((db) => this.#openBatches.write(db));
  }

  erase(roomId: string): void {
    this.#openBatches.closed(roomId);
    this.size -= this.#change((db) => {
      db.sql("DELETE FROM rows WHERE room = ?").run(roomId);
      db.sql("DELETE FROM unplayed WHERE id = ?").run(roomId);
      setSeatedUsers(db, roomId, []);
      const { changes } = db.sql("DELETE FROM rooms WHERE id = ?").run(roomId);
      this.#openBatches.write(db, roomId);
      return Number(changes);
    });
  }

  setAlarm(roomId: string, atMs: number): void {
    this.#use((db) => db.sql("UPDATE rooms SET alarm_ms = ? WHERE id = ?").run(atMs, roomId));
  }

  dueAlarms(nowMs: number, limit: number): string[] {
    const query = "SELECT id FROM rooms WHERE alarm_ms <= ? ORDER BY alarm_ms LIMIT ?";
    return this.#use((db) => db.sql(query).all(nowMs, limit)).map(({ id }) => id as string);
  }

  setUnplayed(roomId: string, room: UnplayedRoom | undefined): void {
    this.#use((db) =>
      room
        ? db
            .sql("INSERT OR REPLACE INTO unplayed VALUES (?, ?, ?, 1)")
            .run(roomId, room.madeAtMs, room.bytes)
        : db.sql("DELETE FROM unplayed WHERE id = ?").run(roomId),
    );
  }

  checkpoint(): void {
    // As with SQLite's own checkpoints: the log still has it all, and a write will meet the cause.
    quietly(() => this.#db.exec("PRAGMA wal_checkpoint(PASSIVE)"));
  }

  shrink(): void {
    this.#use((db) => {
      if (!db.number("PRAGMA auto_vacuum")) return;
      const { used, free } = db.space();
      this.#shrinking ||= free >= Math.max(MIN_FREE_BYTES, FREE_SHARE * (used + free));
      if (!this.#shrinking) return;
      this.#shrinking = free > 0 && free >= SHRINK_PAGES * db.number("PRAGMA page_size");
      // Each step of the statement frees one page, and Deno's `exec` takes only the first.
      db.sql(`PRAGMA incremental_vacuum(${SHRINK_PAGES})`).all();
      // The file is cut, and its log emptied, only by a checkpoint.
      if (!this.#shrinking) db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    });
  }

  trouble(): string | undefined {
    if (performance.now() - this.#checked.atMs < TROUBLE_MS) return this.#checked.trouble;
    this.#checked = { atMs: performance.now(), trouble: undefined };
    try {
      this.#change((db) =>
        db.exec(`
          INSERT INTO open_batches VALUES (0, randomblob(${TRIAL_BYTES}), 0);
          DELETE FROM open_batches WHERE number = 0;
        `),
      );
    } catch (thrown) {
      this.#checked.trouble = messageOf(thrown);
    }
    return this.#checked.trouble;
  }

  salvage(): string {
    const { driver, path } = this.#db;
    const done = salvage(this.#db);
    this.#db = connect(driver, path);
    this.size = this.#db.number("SELECT count(*) FROM rooms");
    return done;
  }

  /** One room at a time. `damaged` hears of each that cannot be read. */
  *wholeRooms(damaged: (id: string) => void): Generator<WholeRoom> {
    const query = `SELECT id, alarm_ms, (SELECT made_ms FROM unplayed WHERE id = rooms.id AND by_stranger) AS made_ms FROM rooms`;
    for (const room of this.#use((db) => db.sql(query).all())) {
      const id = room.id as string;
      let found: Record<string, unknown>[];
      try {
        found = this.#use((db) => db.sql("SELECT key, value FROM rows WHERE room = ?").all(id));
      } catch (thrown) {
        if (!(thrown instanceof StorageDamage)) throw thrown;
        damaged(id);
        continue;
      }
      const rows: Rows = new Map(
        found.map(({ key, value }) => [key as string, value as Uint8Array]),
      );
      yield {
        id,
        rows,
        alarmMs: Number(room.alarm_ms),
        unplayedSinceMs: room.made_ms as number | null,
      };
    }
  }

  backup(folder: string): Promise<void> {
    return backUp(() => this.#db, folder);
  }

  close(): void {
    this.#db.close();
  }

  #change<T>(work: (db: Database) => T): T {
    return this.#use((db) => db.transaction(() => work(db)));
  }

  /** Damage is the trouble of the rooms that it touches, and any other failure that of all. */
  #use<T>(work: (db: Database) => T): T {
    try {
      return work(this.#db);
    } catch (thrown) {
      if (isDamage(thrown)) throw new StorageDamage(thrown);
      this.#checked = { atMs: performance.now(), trouble: messageOf(thrown) };
      throw thrown;
    }
  }
}
