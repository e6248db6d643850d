// Copies a file of rooms into a new one, which then takes its place. SQLite's own VACUUM gives up at
// the first damaged page, and needs a temporary folder that Deno's permissions may not cover.
import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { migrateTableRow } from "../../../storage/migrations/index.ts";
import { type Database, isDamage, PUT_ROW, scratchDatabase } from "./database.ts";
import { readSeatedUsers } from "./seated-users.ts";

/** Steps past a damaged page are one row long at first, and reach 200,000 rows in all. */
const MAX_STEPS = 10_000;
const STEPS_OF_ONE_LENGTH = 256;

/** Where a rebuilt file waits, complete, to take the place of the file at `path`. */
const readyPath = (path: string): string => `${path}.rebuilt`;

/** Finishes a rebuild, also one whose process died between the two renames. */
export function finishRebuild(path: string): void {
  if (!existsSync(readyPath(path))) return;
  if (existsSync(path)) {
    rmSync(readyPath(path));
  } else {
    rmSync(`${path}-wal`, { force: true });
    renameSync(readyPath(path), path);
  }
}

function unlessDamaged(read: () => void): boolean {
  try {
    read();
    return true;
  } catch (thrown) {
    if (isDamage(thrown)) return false;
    throw thrown;
  }
}

/** By row number, so that no index is needed. */
function copyRows(from: Database, to: Database): void {
  const next =
    "SELECT rowid AS at, room, key, value FROM rows WHERE rowid > ? ORDER BY rowid LIMIT 1";
  for (let after = 0, steps = 0; steps < MAX_STEPS; ) {
    const wasRead = unlessDamaged(() => {
      const row = from.sql(next).get(after);
      steps = row ? 0 : MAX_STEPS;
      after = Number(row?.at);
      const { room, key, value } = row ?? {};
      if (typeof room === "string" && typeof key === "string" && value instanceof Uint8Array) {
        to.sql(PUT_ROW).run(room, key, value);
      }
    });
    if (!wasRead) after += Math.ceil(++steps / STEPS_OF_ONE_LENGTH);
  }
}

function copyAll(from: Database, to: Database): void {
  // Without its list of tables a file has nothing to offer, and each step would fail alike.
  if (!unlessDamaged(() => from.sql("SELECT 1 FROM sqlite_master").all())) return;
  const has = (table: string): boolean =>
    !!from.number("SELECT count(*) FROM sqlite_master WHERE name = ?", table);
  if (has("rows")) copyRows(from, to);
  for (const [table, marks] of [
    ["rooms", "?, ?"],
    ["unplayed", "?, ?, ?, ?"],
    ["open_batches", "?, ?, ?"],
  ] as const) {
    unlessDamaged(() => {
      for (const row of has(table) ? from.sql(`SELECT * FROM ${table}`).all() : []) {
        to.sql(`INSERT OR IGNORE INTO ${table} VALUES (${marks})`).run(
          ...Object.values(migrateTableRow(table, row)),
        );
      }
    });
  }
  to.exec(`
    INSERT OR IGNORE INTO rooms SELECT DISTINCT room, 0 FROM rows;
    DELETE FROM rooms WHERE id NOT IN (SELECT room FROM rows);
    DELETE FROM unplayed WHERE id NOT IN (SELECT id FROM rooms);
  `);
  readSeatedUsers(to)();
}

/**
 * Replaces the file with all of it that can be read, and closes `from`. The old file is kept if
 * `keepAs` gives it a path. If the copy fails, as on a full disk, nothing has changed.
 */
export function rebuild(from: Database, keepAs?: string): void {
  const { path, driver } = from;
  const scratch = `${path}.partial`;
  rmSync(scratch, { force: true });
  try {
    const to = scratchDatabase(driver, scratch);
    try {
      to.transaction(() => copyAll(from, to));
    } finally {
      to.close();
    }
    const file = openSync(scratch, "r+");
    fsyncSync(file);
    closeSync(file);
    renameSync(scratch, readyPath(path));
  } finally {
    rmSync(scratch, { force: true });
  }
  from.close();
  if (keepAs) renameSync(path, keepAs);
  else rmSync(path);
  if (keepAs && existsSync(`${path}-wal`)) renameSync(`${path}-wal`, `${keepAs}-wal`);
  finishRebuild(path);
}

/** Rebuilds a damaged file, and says so in words for the log. */
export function salvage(from: Database): string {
  const kept = `${from.path}.damaged-${Date.now()}`;
  rebuild(from, kept);
  return `All that could be read of ${from.path} is in a new file. The damaged one is kept as ${kept}.`;
}
