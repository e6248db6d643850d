import { fail } from "../../../base/error.ts";
import type { ColumnOf, Columns, SectionLayout } from "./schema.ts";
import type { Section } from "./section.ts";

/** Names one row of one table for as long as it lives, and no row after that. Never 0. */
export type Handle = number;

export type Cells<C extends Columns> = { -readonly [Name in keyof C]: number };

/** One row as an object, whose fields read and write the columns. It follows its row around. */
export type Row<C extends Columns = Columns> = Cells<C> & { readonly handle: Handle };

/** Rows 0 to `count - 1` are in use, with no gaps: despawning moves the last row into the hole. */
export interface Table<C extends Columns = Columns> extends Iterable<Row<C>> {
  readonly count: number;
  readonly capacity: number;
  /** For hot loops. Each is `capacity` long, and only its first `count` cells are state. */
  readonly columns: { readonly [Name in keyof C]: ColumnOf<C[Name]> };
  /**
   * Adds a last row. Columns that are left out start at 0.
   *
   * @throws `bad_state` if the table is full.
   */
  spawn(values?: Partial<Cells<C>>): Handle;
  /** Returns false if the row is gone already. */
  despawn(handle: Handle): boolean;
  /**
   * Despawns each row for whose index `test` is true, in one pass. The other rows keep their order.
   *
   * @throws `bad_state` if `test` changes the number of rows.
   */
  despawnWhere(test: (row: number) => boolean): void;
  has(handle: Handle): boolean;
  get(handle: Handle): Row<C> | undefined;
  /** The index into the columns, until the next despawn; -1 if the row is gone. */
  rowOf(handle: Handle): number;
  /** @throws `bad_state` unless `row` is in use. */
  handleAt(row: number): Handle;
  /** The rows that are there now, in order, less any that are despawned before their turn. */
  [Symbol.iterator](): Iterator<Row<C>>;
}

type RowClass = new (section: Section, handle: Handle) => Row;

export function rowClassOf({ name, columns }: SectionLayout): RowClass {
  class Row {
    readonly handle: Handle;
    readonly #section: Section;

    constructor(section: Section, handle: Handle) {
      this.#section = section;
      this.handle = handle;
      // This makes a misspelt column an error, and not a field that is lost.
      Object.freeze(this);
    }

    get #row(): number {
      const row = this.#section.rowOf(this.handle);
      return row < 0 ? fail("bad_state", `This row of the table "${name}" was despawned.`) : row;
    }

    static {
      columns.forEach((column, i) => {
        Object.defineProperty(Row.prototype, column.name, {
          enumerable: true,
          get(this: Row) {
            return (this.#section.columns[i] as ColumnOf)[this.#row];
          },
          set(this: Row, value: number) {
            (this.#section.columns[i] as ColumnOf)[this.#row] = value;
          },
        });
      });
    }
  }
  return Row as unknown as RowClass;
}

export class SlabTable implements Table {
  readonly capacity: number;
  readonly columns: Readonly<Record<string, ColumnOf>>;
  readonly #section: Section;
  readonly #Row: RowClass;

  constructor(section: Section, Row: RowClass) {
    const { capacity, columns } = section.layout;
    this.#section = section;
    this.#Row = Row;
    this.capacity = capacity;
    this.columns = Object.freeze(
      Object.fromEntries(columns.map(({ name }, i) => [name, section.columns[i] as ColumnOf])),
    );
    Object.freeze(this);
  }

  get count(): number {
    return this.#section.count;
  }

  spawn(values?: Partial<Cells<Columns>>): Handle {
    for (const name in values) {
      if (!Object.hasOwn(this.columns, name)) {
        fail("bad_state", `The table "${this.#section.layout.name}" has no column "${name}".`);
      }
    }
    const row = this.#section.add();
    for (const name in values) (this.columns[name] as ColumnOf)[row] = values[name] ?? 0;
    return this.#section.handles[row] as Handle;
  }

  despawn(handle: Handle): boolean {
    const row = this.#section.rowOf(handle);
    if (row >= 0) this.#section.remove(row);
    return row >= 0;
  }

  despawnWhere(test: (row: number) => boolean): void {
    const { count, layout } = this.#section;
    const kept: number[] = [];
    for (let row = 0; row < count; row++) if (!test(row)) kept.push(row);
    if (this.count !== count) {
      fail(
        "bad_state",
        `A test of despawnWhere spawned or despawned in the table "${layout.name}".`,
      );
    }
    if (kept.length < count) this.#section.keepOnly(kept);
  }

  has(handle: Handle): boolean {
    return this.#section.rowOf(handle) >= 0;
  }

  get(handle: Handle): Row | undefined {
    return this.has(handle) ? new this.#Row(this.#section, handle) : undefined;
  }

  rowOf(handle: Handle): number {
    return this.#section.rowOf(handle);
  }

  handleAt(row: number): Handle {
    const { handles, count, layout } = this.#section;
    return (
      (row < count && handles[row]) ||
      fail("bad_state", `The table "${layout.name}" has ${count} rows, and no row ${row}.`)
    );
  }

  *[Symbol.iterator](): Iterator<Row> {
    for (const handle of this.#section.handles.slice(0, this.count)) {
      if (this.has(handle)) yield new this.#Row(this.#section, handle);
    }
  }
}

export function singletonOf({ layout, columns }: Section): Cells<Columns> {
  const cells = {};
  columns.forEach((column, i) => {
    Object.defineProperty(cells, layout.columns[i]?.name as string, {
      enumerable: true,
      get: () => column[0],
      set(value: number) {
        column[0] = value;
      },
    });
  });
  return Object.freeze(cells);
}
