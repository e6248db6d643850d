// A room writes its frames in batches, most of a second apart. In between, each commit stores the
// batch that is open, so that the death of the process takes back little.
//
// The batch is cut into rows `open:0`, `open:1`, ... so that a commit writes only its end. A row has:
//
//   the storage format of its frames, their generation, the frame that the batch follows, wall time,
//   the offset of its first byte in the batch, whole frames
import { concat, Reader, Writer } from "../../base/bytes.ts";
import type { OpenBatch } from "../../storage/context.ts";
import { openLogName, type StoredLog } from "../../storage/documents.ts";
import { putSealed, type Rows, STORAGE_FORMAT, sealDocument } from "../../storage/rows.ts";

const PREFIX = "open:";
/** A row is left alone once it has this much, which keeps it within one of the database's pages. */
const ROW_BYTES = 512;

/** Turns a room's open batch, as it grows, into the rows to write. */
export class OpenBatchRows {
  #frames: OpenBatch["frames"] | undefined;
  #row = 0;
  /** Where that row starts, and how far it has been written. */
  #start = 0;
  #end = 0;

  add(rows: Rows, { frames, generation, after, atMs, length }: OpenBatch): void {
    if (frames !== this.#frames) {
      this.#frames = frames;
      this.#row = this.#start = this.#end = 0;
    } else if (this.#end - this.#start >= ROW_BYTES) {
      this.#row++;
      this.#start = this.#end;
    }
    this.#end = length;
    const writer = new Writer().uint(STORAGE_FORMAT).uint(generation).uint(after).f64(atMs);
    writer.uint(this.#start).blob(frames.subarray(this.#start, length));
    rows.set(PREFIX + this.#row, writer.finish());
  }
}

function readRow(value: Uint8Array) {
  const reader = new Reader(value);
  const [format, generation, after] = [reader.uint(), reader.uint(), reader.uint()];
  return { format, generation, after, atMs: reader.f64(), at: reader.uint(), bytes: reader.blob() };
}

/** Replaces those rows by the log that they hold. Rows of a longer, earlier batch are left out. */
export function sealOpenBatch(rows: Rows): void {
  const parts: ReturnType<typeof readRow>[] = [];
  let length = 0;
  for (let row = rows.get(`${PREFIX}0`); row; row = rows.get(PREFIX + parts.length)) {
    const part = readRow(row);
    const [first = part] = parts;
    if (part.generation !== first.generation || part.after !== first.after) break;
    if (part.at !== length) break;
    parts.push(part);
    length += part.bytes.length;
  }
  for (const key of rows.keys()) if (key.startsWith(PREFIX)) rows.delete(key);
  const last = parts.at(-1);
  if (!last) return;
  const { format, generation, after, atMs } = last;
  const log: StoredLog = { generation, after, atMs, bytes: concat(parts.map((it) => it.bytes)) };
  putSealed(rows, openLogName(generation), sealDocument(log, format));
}
