import { digest } from "../../../base/digest.ts";
import { fail } from "../../../base/error.ts";
import type { Store } from "../store.ts";
import { readSections, writeSections } from "./codec.ts";
import { type ColumnOf, HEADER_BYTES, layOut, type SlabSchema } from "./schema.ts";
import { Section } from "./section.ts";
import { type Cells, rowClassOf, SlabTable, singletonOf, type Table } from "./table.ts";

/** A slab's tables and singletons, by name. */
export type SlabState<Schema extends SlabSchema> = {
  readonly [Name in keyof Schema]: Schema[Name]["kind"] extends "table"
    ? Table<Schema[Name]["columns"]>
    : Cells<Schema[Name]["columns"]>;
};

export interface SlabStore<Schema extends SlabSchema> extends Store<SlabState<Schema>> {
  /** A state with empty tables, and singletons at 0. */
  create(): SlabState<Schema>;
  /** @internal */
  readonly layouts: readonly Section["layout"][];
  /** @internal */
  sectionsOf(state: object): readonly Section[];
}

/** The state of `typeof mySlab`. */
export type SlabOf<S extends { create(): unknown }> = ReturnType<S["create"]>;

interface Memory {
  readonly bytes: Uint8Array;
  readonly sections: readonly Section[];
}

/** Copying this many unused bytes costs less than starting another copy. */
const GAP_BYTES = 2048;

/** A stretch of bytes that waits to be copied. */
interface Run {
  readonly from: Uint8Array;
  readonly to: Uint8Array;
  start: number;
  end: number;
}

const flush = ({ from, to, start, end }: Run): void => to.set(from.subarray(start, end), start);

function include(run: Run, offset: number, length: number): void {
  if (offset - run.end > GAP_BYTES) {
    flush(run);
    run.start = offset;
  }
  run.end = offset + length;
}

/**
 * Copies what either slab uses, so that the target's old rows are zeroed too. Well-filled tables
 * make that one copy; empty stretches of the buffer are stepped over.
 */
function copyMemory(from: Memory, to: Memory): void {
  const run = { from: from.bytes, to: to.bytes, start: 0, end: 0 };
  for (let i = 0; i < from.sections.length; i++) {
    const section = from.sections[i] as Section;
    const target = to.sections[i] as Section;
    const count = Math.max(section.count, target.count);
    const slots = Math.max(section.slots, target.slots);
    const { layout, columns, handlesDigest } = section;
    // Most rollbacks undo no spawn and no despawn.
    const sameHandles = handlesDigest !== undefined && handlesDigest === target.handlesDigest;
    if (layout.isTable) {
      include(run, layout.offset, HEADER_BYTES + (sameHandles ? 0 : 8 * slots));
      if (!sameHandles) include(run, section.rows.byteOffset, 4 * slots);
    }
    for (let j = 0; j < columns.length; j++) {
      const column = columns[j] as ColumnOf;
      include(run, column.byteOffset, count * column.BYTES_PER_ELEMENT);
    }
    target.handlesDigest = handlesDigest;
  }
  flush(run);
}

function inspectSection({ layout, columns, handles, count, slots }: Section): object {
  const cells = columns.map((column, i) => [
    layout.columns[i]?.name,
    layout.isTable ? column.subarray(0, count) : column[0],
  ]);
  const named = Object.fromEntries(cells);
  if (!layout.isTable) return named;
  const next = handles.subarray(count, slots);
  return { handle: handles.subarray(0, count), ...named, "(free handles)": next };
}

/**
 * Declares tables and singletons in one flat buffer, which is copied and hashed as bytes. Use it as
 * a game's `store`, or among the `parts` of `plain`.
 *
 * @throws `bad_game`, naming the field.
 * @example
 * const world = slab({ ants: table(100_000, { x: "f32", vx: "f32" }), nest: singleton({ food: "u32" }) });
 * // In defineGame:
 * store: world,
 * setup: () => world.create(),
 * step({ ants }) {
 *   const { x, vx } = ants.columns;
 *   for (let i = 0, n = ants.count; i < n; i++) x[i] += vx[i];
 * },
 */
export function slab<Schema extends SlabSchema>(schema: Schema): SlabStore<Schema> {
  const { sections: layouts, bytes } = layOut(schema);
  const rowClasses = layouts.map(rowClassOf);

  class Slab {
    readonly #memory: Memory;

    constructor() {
      const buffer = new ArrayBuffer(bytes);
      const sections = layouts.map((layout) => new Section(layout, buffer));
      this.#memory = { bytes: new Uint8Array(buffer), sections };
      sections.forEach((section, i) => {
        const { name, isTable } = section.layout;
        const view = isTable
          ? new SlabTable(section, rowClasses[i] as never)
          : singletonOf(section);
        (this as Record<string, unknown>)[name] = view;
      });
      Object.freeze(this);
    }

    static memoryOf(state: object): Memory {
      return state instanceof Slab
        ? state.#memory
        : fail(
            "bad_state",
            "The state is not of the game's slab. Make it with the slab's create().",
          );
    }
  }

  const { memoryOf } = Slab;
  const create = (): SlabState<Schema> => new Slab() as unknown as SlabState<Schema>;
  return {
    type: Slab,
    hashesAll: true,
    create,
    layouts,
    sectionsOf: (state) => memoryOf(state).sections,
    copy(state, spare = create()) {
      copyMemory(memoryOf(state), memoryOf(spare));
      return spare;
    },
    hash(state) {
      const lanes: number[] = [];
      for (const section of memoryOf(state).sections) section.hashInto(lanes);
      return digest(lanes);
    },
    write: (writer, state) => writeSections(writer, memoryOf(state).sections),
    read(reader) {
      const state = create();
      readSections(reader, memoryOf(state).sections);
      return state;
    },
    inspect: (state) =>
      Object.fromEntries(
        memoryOf(state).sections.map((section) => [section.layout.name, inspectSection(section)]),
      ),
  };
}
