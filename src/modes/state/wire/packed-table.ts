// A slab's table in a tree. On the wire it is a Map from handle to row. In the room it is one array of
// numbers, since an object for each row of each send costs more to collect than the delta does to write.
import { MAP, OBJECT } from "../../../sim/state/plain/kinds.ts";
import type { Rounding } from "./precision.ts";
import { type Branch, sameItems, type Tree } from "./tree.ts";

/** The rows to capture, still in the slab's own columns. */
export class Rows {
  readonly handles: number[] = [];
  /** For each handle, its place in the columns. */
  readonly places: number[] = [];
  readonly names: readonly string[];
  readonly columns: readonly ArrayLike<number>[];
  /** Rows that several viewers see are packed once. */
  packed: { readonly rounding: Rounding; readonly table: PackedTable } | undefined;

  constructor(names: readonly string[], columns: readonly ArrayLike<number>[]) {
    this.names = names;
    this.columns = columns;
  }
}

export class PackedTable implements Branch {
  readonly kind = MAP;
  readonly keys: readonly Tree[];
  readonly names: readonly string[];
  /** Row after row. */
  readonly cells: Float64Array;
  #items: Branch[] | undefined;

  constructor(handles: readonly Tree[], names: readonly string[], cells: Float64Array) {
    this.keys = handles;
    this.names = names;
    this.cells = cells;
  }

  /** Made only for a comparison with something that is not the same table. */
  get items(): readonly Branch[] {
    this.#items ??= this.keys.map((_, row) => this.row(row));
    return this.#items;
  }

  row(row: number): Branch {
    const { names, cells } = this;
    const items = names.map((_, column) => cells[row * names.length + column]);
    return { kind: OBJECT, keys: names, items };
  }

  /** The tables of one slab have the same handles, and only their columns tell them apart. */
  hasColumnsOf(other: Tree): other is PackedTable {
    return other instanceof PackedTable && sameItems(this.names, other.names);
  }

  /** Whether `count` rows from `row` equal as many of `other`, from `otherRow`. */
  equals(row: number, other: PackedTable, otherRow: number, count = 1): boolean {
    const width = this.names.length;
    for (let i = 0; i < count * width; i++) {
      if (!Object.is(this.cells[row * width + i], other.cells[otherRow * width + i])) return false;
    }
    return true;
  }
}

export function packRows(rows: Rows, old: Tree, rounding: Rounding): PackedTable {
  if (rows.packed?.rounding !== rounding)
    rows.packed = { rounding, table: pack(rows, old, rounding) };
  return rows.packed.table;
}

/** Returns `old` itself if nothing has changed. */
function pack(rows: Rows, old: Tree, outer: Rounding): PackedTable {
  const { handles, places, names, columns } = rows;
  const width = names.length;
  const cells = new Float64Array(places.length * width);
  for (const [at, column] of columns.entries()) {
    const rounding = outer.under(names[at]);
    for (let row = 0; row < places.length; row++) {
      cells[row * width + at] = rounding.round(column[places[row] as number] as number);
    }
  }
  const keys = old instanceof PackedTable && sameItems(handles, old.keys) ? old.keys : handles;
  const table = new PackedTable(keys, names, cells);
  const hasSameRows = table.hasColumnsOf(old) && old.keys === keys;
  return hasSameRows && table.equals(0, old, 0, keys.length) ? old : table;
}
