// What a slab declares, and where that lies in its buffer. Each table in turn, 8-byte aligned:
//
//   header   2 x u32             rows in use, slots ever used
//   handles  f64 x capacity      by row; past the rows in use, the handles to give out next
//   rows     u32 x capacity      by slot
//   columns  each x capacity     by row, and zero past the rows in use
//
// A singleton is one cell of each of its columns.
import { fail } from "../../../base/error.ts";
import { anInteger, anObject, check } from "../../../base/validate.ts";
import { MAX_SLAB_ROWS, MAX_STATE_BYTES } from "../../limits.ts";

/** Snapshots carry these names. */
export const COLUMN_TYPES = {
  f64: Float64Array,
  f32: Float32Array,
  i32: Int32Array,
  u32: Uint32Array,
  i16: Int16Array,
  u16: Uint16Array,
  i8: Int8Array,
  u8: Uint8Array,
  handle: Float64Array,
} as const;

/** A number of that width, or the handle of a row. */
export type ColumnType = keyof typeof COLUMN_TYPES;
export type Columns = Readonly<Record<string, ColumnType>>;
export type ColumnOf<Type extends ColumnType = ColumnType> =
  (typeof COLUMN_TYPES)[Type]["prototype"];

export interface TableSpec<C extends Columns = Columns> {
  readonly kind: "table";
  readonly capacity: number;
  readonly columns: C;
}

export interface SingletonSpec<C extends Columns = Columns> {
  readonly kind: "singleton";
  readonly capacity: 1;
  readonly columns: C;
}

export type SlabSchema = Readonly<Record<string, TableSpec | SingletonSpec>>;

/**
 * Declares up to `capacity` rows of these columns, for `slab`.
 *
 * @example
 * table(10_000, { x: "f32", y: "f32", hp: "u8", target: "handle" })
 */
export const table = <const C extends Columns>(capacity: number, columns: C): TableSpec<C> => ({
  kind: "table",
  capacity,
  columns,
});

/**
 * Declares numbers that a slab holds once.
 *
 * @example
 * singleton({ wave: "u16", score: "f64" })
 */
export const singleton = <const C extends Columns>(columns: C): SingletonSpec<C> => ({
  kind: "singleton",
  capacity: 1,
  columns,
});

export interface ColumnLayout {
  readonly name: string;
  readonly type: ColumnType;
  readonly offset: number;
}

export interface SectionLayout {
  readonly name: string;
  readonly isTable: boolean;
  readonly capacity: number;
  /** Where a table's header starts. Its handles and then its rows follow the header. */
  readonly offset: number;
  readonly columns: readonly ColumnLayout[];
}

export const HEADER_BYTES = 8;

const aligned = (bytes: number): number => 8 * Math.ceil(bytes / 8);

/** A row has `handle`, reports use parentheses, and numeric keys would not keep their order. */
function checkName(what: string, name: string): void {
  if (!/^[a-z_$][\w$]{0,63}$/i.test(name) || name === "handle" || name in Object.prototype) {
    fail("bad_game", `${what} needs another name: an identifier, and not "${name}".`);
  }
}

/** @throws `bad_game`, naming the field. */
export function layOut(schema: SlabSchema): { sections: SectionLayout[]; bytes: number } {
  check("bad_game", "slab's schema", schema, anObject);
  let bytes = 0;
  const take = (count: number): number => {
    bytes += aligned(count);
    return bytes - aligned(count);
  };
  const sections = Object.entries(schema).map(([name, spec]) => {
    const what = `slab.${name}`;
    checkName(what, name);
    check("bad_game", what, spec, [
      "a call of table() or singleton()",
      (value) => ["table", "singleton"].includes(Object(value).kind),
    ]);
    const { capacity } = spec;
    const isTable = spec.kind === "table";
    check("bad_game", `${what}'s capacity`, capacity, anInteger(1, MAX_SLAB_ROWS));
    check("bad_game", `${what}'s columns`, spec.columns, anObject);
    const offset = take(isTable ? HEADER_BYTES + 12 * capacity : 0);
    const columns = Object.entries(spec.columns).map(([column, type]) => {
      checkName(`${what}.${column}`, column);
      check("bad_game", `${what}.${column}`, type, [
        `one of ${Object.keys(COLUMN_TYPES).join(", ")}`,
        () => Object.hasOwn(COLUMN_TYPES, type),
      ]);
      return { name: column, type, offset: take(capacity * COLUMN_TYPES[type].BYTES_PER_ELEMENT) };
    });
    return { name, isTable, capacity, offset, columns };
  });
  if (bytes > MAX_STATE_BYTES) {
    fail(
      "bad_game",
      `The slab takes ${bytes} bytes, over the limit of ${MAX_STATE_BYTES}. Use fewer rows or narrower columns.`,
    );
  }
  return { sections, bytes };
}
