import type { DatabaseSync, StatementSync } from "node:sqlite";
import { messageOf, quietly } from "../../../base/error.ts";
import { migrateTables } from "../../../storage/migrations/index.ts";

export const FILE_NAME = "rooms.sqlite";
/** Of the tables, and of what is in `open_batches`. A room's rows have a version of their own. */
export const SCHEMA_VERSION = 3;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS rooms (id TEXT PRIMARY KEY, alarm_ms REAL) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS rooms_by_alarm ON rooms (alarm_ms);
  CREATE TABLE IF NOT EXISTS rows (room TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (room, key));
  CREATE TABLE IF NOT EXISTS unplayed (id TEXT PRIMARY KEY, made_ms REAL, bytes REAL, by_stranger INTEGER) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS open_batches (number INTEGER PRIMARY KEY, value BLOB NOT NULL, format INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS seated (user TEXT, room TEXT, PRIMARY KEY (user, room)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS seated_by_room ON seated (room);
  PRAGMA user_version = ${SCHEMA_VERSION};
`;

export const GET_ROW = "SELECT value FROM rows WHERE room = ? AND key = ?";
export const PUT_ROW =
  "INSERT INTO rows VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value";
/** Due at once, so that a room whose process dies before it sets an alarm still gets one. */
export const ADD_ROOM = "INSERT OR IGNORE INTO rooms VALUES (?, 0)";

/** By SQLite's words, which every runtime passes on. */
export const isDamage = (thrown: unknown): boolean =>
  /malformed|not a database/.test(messageOf(thrown));

export const isLocked = (thrown: unknown): boolean => /locked|busy/i.test(messageOf(thrown));

export type Driver = typeof DatabaseSync;

/** One connection to a file of rooms, which it keeps locked. */
export class Database {
  readonly path: string;
  readonly driver: Driver;
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(driver: Driver, path: string) {
    this.path = path;
    this.driver = driver;
    this.#db = new driver(path);
  }

  /** The lock is the operating system's, so it goes with the process however that ends. */
  lock(): this {
    this.exec("PRAGMA locking_mode = EXCLUSIVE");
    return this;
  }

  /** Lets the file shrink. It counts only before a new file's first write. */
  allowShrinking(): this {
    this.exec("PRAGMA auto_vacuum = INCREMENTAL");
    return this;
  }

  /** `fill` runs in the same transaction. */
  addTables(fill?: () => void): this {
    this.transaction(() => {
      this.exec(migrateTables(this.number("PRAGMA user_version")) + SCHEMA);
      fill?.();
    });
    return this;
  }

  exec(text: string): void {
    this.#db.exec(text);
  }

  sql(text: string): StatementSync {
    const statement = this.#statements.get(text) ?? this.#db.prepare(text);
    this.#statements.set(text, statement);
    return statement;
  }

  /** The one number that a query gives; 0 if it gives none. */
  number(text: string, ...values: (string | number)[]): number {
    // Not `get`, which on older Denos leaves its statement open.
    return Number(Object.values(this.sql(text).all(...values)[0] ?? {})[0] ?? 0);
  }

  /** The bytes of the file that are in use, and those that are not. */
  space(): { used: number; free: number } {
    const page = this.number("PRAGMA page_size");
    const free = page * this.number("PRAGMA freelist_count");
    return { used: page * this.number("PRAGMA page_count") - free, free };
  }

  transaction<T>(work: () => T): T {
    this.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (thrown) {
      // After some errors, a full disk among them, SQLite has rolled back already.
      quietly(() => this.exec("ROLLBACK"));
      throw thrown;
    }
  }

  close(): void {
    if (this.#db.isOpen !== false) this.#db.close();
  }
}

/** An empty file of rooms, to be filled and then renamed. Nothing of it counts until then. */
export function scratchDatabase(driver: Driver, path: string): Database {
  const db = new Database(driver, path).allowShrinking();
  db.exec("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
  return db.addTables();
}
