// A room writes its frames in batches, most of a second apart. In between, the frames of all rooms
// share one small write, so that the death of the process takes back little and costs little.
//
// A row of `open_batches` has the storage format of its frames, and a list of pieces:
//
//   room id, generation, the frame that the batch follows, wall time,
//   how many of the batch's frames earlier pieces hold, how many this one holds, those frames
//
// A piece with no frames says that its room was deleted.
import { concat, Reader, Writer } from "../../../base/bytes.ts";
import type { OpenBatch } from "../../../storage/context.ts";
import { openLogName, type StoredLog } from "../../../storage/documents.ts";
import type { Rows } from "../../../storage/rows.ts";
import { putSealed, STORAGE_FORMAT, sealDocument } from "../../../storage/rows.ts";
import type { Database } from "./database.ts";

/** The most play that a room may send to its clients and not have written. */
const MAX_UNWRITTEN_MS = 100;
/** A room that stopped with its batch open must not keep every later row. */
const MAX_ROWS = 1 << 14;
/** Rows that no room needs are deleted once there are this many. */
const SPARE_ROWS = 16;

interface Entry {
  /** As the room last offered it. Later frames may have effects yet to be stored. */
  batch: OpenBatch;
  /** How much of it is written. */
  written: Pick<OpenBatch, "count" | "length">;
  /** No earlier row has any of them. */
  readonly firstRow: number;
}

const NONE = { count: 0, length: 0 };
const DELETED = {
  batch: { generation: 0, after: 0, atMs: 0, tickRate: 0, ...NONE, frames: new Uint8Array() },
  written: NONE,
};

function writePiece(writer: Writer, id: string, { batch, written }: Omit<Entry, "firstRow">): void {
  writer.text(id).uint(batch.generation).uint(batch.after).f64(batch.atMs);
  writer.uint(written.count).uint(batch.count - written.count);
  writer.blob(batch.frames.subarray(written.length, batch.length));
}

export class OpenBatches {
  /** In the order opened. */
  readonly #entries = new Map<string, Entry>();
  #nextRow = 1;
  #firstKeptRow = 1;

  /** Returns whether `write` must be called before the batch's frames are sent. */
  note(id: string, batch: OpenBatch): boolean {
    let entry = this.#entries.get(id);
    if (!entry) {
      entry = { batch, written: NONE, firstRow: this.#nextRow };
      this.#entries.set(id, entry);
    }
    entry.batch = batch;
    return (batch.count - entry.written.count) * 1000 > MAX_UNWRITTEN_MS * batch.tickRate;
  }

  /** The room has closed its batch, and writes it by itself. */
  closed(id: string): void {
    this.#entries.delete(id);
  }

  /** Writes what is new of every room. A later room must not inherit the frames of `deletedId`. */
  write(db: Database, deletedId?: string): void {
    const writer = new Writer();
    if (deletedId !== undefined) writePiece(writer, deletedId, DELETED);
    for (const [id, entry] of this.#entries) {
      if (entry.batch.count > entry.written.count) writePiece(writer, id, entry);
    }
    const row = this.#nextRow++;
    db.sql("INSERT OR REPLACE INTO open_batches VALUES (?, ?, ?)").run(
      row,
      writer.finish(),
      STORAGE_FORMAT,
    );
    for (const entry of this.#entries.values()) entry.written = entry.batch;

    const [oldest] = this.#entries.values();
    const needed = Math.max(oldest?.firstRow ?? row, row - MAX_ROWS);
    if (needed - this.#firstKeptRow < SPARE_ROWS) return;
    db.sql("DELETE FROM open_batches WHERE number < ?").run(needed);
    this.#firstKeptRow = needed;
  }
}

/** For each room, the last batch that it had open when its process died, as rows of that room. */
export function readOpenBatches(db: Database): Map<string, Rows> {
  const found = new Map<
    string,
    Omit<StoredLog, "bytes"> & { parts: Uint8Array[]; count: number; format: number }
  >();
  for (const { value, format } of db.sql("SELECT * FROM open_batches ORDER BY number").all()) {
    for (const reader = new Reader(value as Uint8Array); reader.left; ) {
      const id = reader.text();
      const head = {
        generation: reader.uint(),
        after: reader.uint(),
        atMs: reader.f64(),
        format: Number(format),
      };
      const [written, count, bytes] = [reader.uint(), reader.uint(), reader.blob()];
      const known = written ? found.get(id) : { ...head, parts: [], count: 0 };
      if (count && known?.count === written && known.after === head.after) {
        known.parts.push(bytes);
        found.set(id, { ...head, parts: known.parts, count: written + count });
      } else {
        found.delete(id);
      }
    }
  }
  return new Map(
    [...found].map(([id, { generation, after, atMs, format, parts }]) => {
      const rows: Rows = new Map();
      const batch: StoredLog = { generation, after, atMs, bytes: concat(parts) };
      putSealed(rows, openLogName(generation), sealDocument(batch, format));
      return [id, rows];
    }),
  );
}
