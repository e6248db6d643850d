import { digest } from "../../../base/digest.ts";
import { fail } from "../../../base/error.ts";
import { MAX_SLAB_ROWS } from "../../limits.ts";
import { COLUMN_TYPES, type ColumnOf, HEADER_BYTES, type SectionLayout } from "./schema.ts";

/** A handle is `generation * MAX_SLAB_ROWS + slot`. Generations start at 1, so 0 is never one. */
export const slotOf = (handle: number): number => handle & (MAX_SLAB_ROWS - 1);

/** NaN if any of the cells is. Adding them up, four at a time, is faster than asking each. */
function sumOf(cells: ColumnOf, count: number): number {
  let sum = 0;
  let i = 0;
  for (; i < count - 3; i += 4) {
    const pair = (cells[i] as number) + (cells[i + 1] as number);
    sum += pair + ((cells[i + 2] as number) + (cells[i + 3] as number));
  }
  for (; i < count; i++) sum += cells[i] as number;
  return sum;
}

const COUNT = 0;
const SLOTS = 1;

/** One table's or singleton's share of a slab's buffer, and the bookkeeping of its rows. */
export class Section {
  readonly layout: SectionLayout;
  readonly columns: readonly ColumnOf[];
  readonly handles: Float64Array;
  readonly rows: Uint32Array;
  /** The digest of `handles`. Only a spawn or a despawn changes them, so most frames reuse it. */
  handlesDigest: number | undefined;
  readonly #header: Uint32Array;
  /** A view costs more to make than a small column does to hash. */
  readonly #bytesInUse = new Map<ColumnOf, Uint8Array>();

  constructor(layout: SectionLayout, buffer: ArrayBuffer) {
    const { isTable, capacity, offset } = layout;
    const slots = isTable ? capacity : 0;
    const handlesAt = isTable ? offset + HEADER_BYTES : 0;
    this.layout = layout;
    this.#header = isTable ? new Uint32Array(buffer, offset, 2) : Uint32Array.of(1, 0);
    this.handles = new Float64Array(buffer, handlesAt, slots);
    this.rows = new Uint32Array(buffer, handlesAt + 8 * slots, slots);
    this.columns = layout.columns.map(
      (column) => new COLUMN_TYPES[column.type](buffer, column.offset, capacity),
    );
  }

  get count(): number {
    return this.#header[COUNT] as number;
  }

  /** The most rows that were ever in use at once. */
  get slots(): number {
    return this.#header[SLOTS] as number;
  }

  resize(count: number, slots: number): void {
    this.#header[COUNT] = count;
    this.#header[SLOTS] = slots;
    this.handlesDigest = undefined;
  }

  place(handle: number, row: number): void {
    this.handles[row] = handle;
    this.rows[slotOf(handle)] = row;
  }

  rowOf(handle: number): number {
    const row = this.rows[slotOf(handle)] as number;
    return row < this.count && this.handles[row] === handle ? row : -1;
  }

  /** Returns the new row, which is the last. */
  add(): number {
    const { count, slots } = this;
    const { name, capacity } = this.layout;
    if (count === capacity) {
      fail(
        "bad_state",
        `The table "${name}" is full at ${capacity} rows. Check count before spawning, or raise its capacity.`,
      );
    }
    if (count === slots) this.place(MAX_SLAB_ROWS + slots, count);
    // A loop over a whole column may have written here.
    for (const column of this.columns) column[count] = 0;
    this.resize(count + 1, Math.max(slots, count + 1));
    return count;
  }

  /** The last row takes its place. */
  remove(row: number): void {
    const last = this.count - 1;
    const next = this.#successorOf(this.handles[row] as number);
    for (const column of this.columns) {
      column[row] = column[last] as number;
      column[last] = 0;
    }
    this.place(this.handles[last] as number, row);
    this.place(next, last);
    this.resize(last, this.slots);
  }

  /** Removes all rows but these, which are in rising order and keep it. */
  keepOnly(kept: readonly number[]): void {
    const { count, handles } = this;
    for (const column of this.columns) {
      for (let row = 0; row < kept.length; row++)
        column[row] = column[kept[row] as number] as number;
      column.fill(0, kept.length, count);
    }
    kept.forEach((from, row) => {
      const handle = handles[from] as number;
      handles[from] = handles[row] as number;
      this.place(handle, row);
    });
    for (let row = kept.length; row < count; row++) {
      this.place(this.#successorOf(handles[row] as number), row);
    }
    this.resize(kept.length, this.slots);
  }

  /** The handle that the next row in the same slot gets. */
  #successorOf(handle: number): number {
    const next = handle + MAX_SLAB_ROWS;
    if (next > Number.MAX_SAFE_INTEGER) {
      fail("bad_state", `A row of the table "${this.layout.name}" has run out of generations.`);
    }
    return next;
  }

  /** A column's rows in use, with one bit pattern for NaN, of which processors make several. */
  bytesOf(column: ColumnOf): Uint8Array {
    const width = column.BYTES_PER_ELEMENT;
    let bytes = this.#bytesInUse.get(column);
    if (bytes?.length !== this.count * width) {
      bytes = new Uint8Array(column.buffer, column.byteOffset, this.count * width);
      this.#bytesInUse.set(column, bytes);
    }
    const isFloat = column instanceof Float32Array || column instanceof Float64Array;
    if (isFloat && Number.isNaN(sumOf(column, this.count))) {
      // The column is changed in place: a game that reads it sees NaN either way.
      for (let row = 0, { count } = this; row < count; row++) {
        if (Number.isNaN(column[row])) bytes.fill(255, row * width, (row + 1) * width);
      }
    }
    return bytes;
  }

  hashInto(lanes: number[]): void {
    const { buffer, byteOffset } = this.handles;
    this.handlesDigest ??= digest(new Uint8Array(buffer, byteOffset, 8 * this.slots));
    lanes.push(this.count, this.handlesDigest);
    for (const column of this.columns) lanes.push(digest(this.bytesOf(column)));
  }
}
