// How a slab's table is taken apart for blending, and put together again to be drawn.
import { fail } from "../../base/error.ts";
import type { Handle, Row, Table } from "../state/slab/table.ts";

/** Each row as a plain object, by handle. */
export function rowsOf(table: Table): [Handle, Row][] {
  const columns = Object.entries(table.columns);
  return Array.from({ length: table.count }, (_, index) => {
    const row = { handle: table.handleAt(index) } as Row;
    for (const [name, cells] of columns) row[name] = cells[index] as number;
    return [row.handle, row];
  });
}

const readOnly = (): never =>
  fail("bad_state", "This table is a picture of the state, and cannot be changed.");

/** Reads as the table did. Its columns are `Float64Array`s, since a blend of integers is not one. */
export class DrawnTable implements Table {
  readonly count: number;
  readonly capacity: number;
  readonly #names: readonly string[];
  readonly #rows: readonly Row[];
  readonly #indices: ReadonlyMap<Handle, number>;
  #columns: Table["columns"] | undefined;

  constructor(names: readonly string[], entries: readonly [unknown, unknown][]) {
    this.#names = names;
    this.#rows = entries.map(([, row]) => row as Row);
    this.#indices = new Map(this.#rows.map(({ handle }, index) => [handle, index]));
    this.count = this.capacity = entries.length;
  }

  get columns(): Table["columns"] {
    this.#columns ??= Object.fromEntries(
      this.#names.map((name) => [
        name,
        Float64Array.from(this.#rows, (row) => row[name] as number),
      ]),
    );
    return this.#columns;
  }

  has(handle: Handle): boolean {
    return this.#indices.has(handle);
  }

  get(handle: Handle): Row | undefined {
    return this.#rows[this.rowOf(handle)];
  }

  rowOf(handle: Handle): number {
    return this.#indices.get(handle) ?? -1;
  }

  handleAt(row: number): Handle {
    return (
      this.#rows[row]?.handle ??
      fail("bad_state", `The table has ${this.count} rows, and no row ${row}.`)
    );
  }

  [Symbol.iterator](): Iterator<Row> {
    return this.#rows.values();
  }

  spawn(): never {
    return readOnly();
  }

  despawn(): never {
    return readOnly();
  }

  despawnWhere(): never {
    return readOnly();
  }
}
