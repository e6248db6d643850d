// How the states of each store look in a tree:
//
//   an instance  its fields, without caches
//   a slab       for each table a Map from handle to row, for each singleton its cells
//   a custom     the bytes that its store writes
import { malformed, Reader, Writer } from "../../../base/bytes.ts";
import { isObject } from "../../../base/validate.ts";
import { MAX_SLAB_ROWS } from "../../../sim/limits.ts";
import type { Fields } from "../../../sim/state/plain/kinds.ts";
import type { TypeRegistry } from "../../../sim/state/plain/parts.ts";
import { plainStore } from "../../../sim/state/plain/plain.ts";
import type { SlabSchema } from "../../../sim/state/slab/schema.ts";
import { type Section, slotOf } from "../../../sim/state/slab/section.ts";
import type { SlabStore } from "../../../sim/state/slab/slab.ts";
import type { Store } from "../../../sim/state/store.ts";
import { Rows } from "./packed-table.ts";
import type { StoreAdapter } from "./tree.ts";

/** This generation is above all of a real match, so that a predicted spawn takes no real row's handle. */
const UNSEEN_GENERATION = 2 ** 32;
/** The name of a state that is a slab or custom as a whole. No class or part can have it. */
const WHOLE = "";

type Slab = SlabStore<SlabSchema>;
export const isSlab = (store: object): store is Slab => "sectionsOf" in store;

export function wrapSection({ layout, columns, handles, rows, count, slots }: Section): object {
  const names = layout.columns.map(({ name }) => name);
  if (!layout.isTable) return Object.fromEntries(names.map((name, i) => [name, columns[i]?.[0]]));
  const table = new Rows(names, columns);
  // Rows go in order of slot. Their own order changes with every hidden row, and would betray it.
  for (let slot = 0; slot < slots; slot++) {
    const row = rows[slot] as number;
    if (row >= count) continue;
    table.handles.push(handles[row] as number);
    table.places.push(row);
  }
  return table;
}

function unwrapSection(section: Section, data: unknown): void {
  const { layout, columns } = section;
  if (layout.isTable && !(data instanceof Map)) malformed("a table that is not one");
  const rows = layout.isTable ? [...(data as Map<number, Fields>)] : [[0, data as Fields] as const];
  rows.forEach(([handle, cells], row) => {
    if (!Number.isSafeInteger(handle) || handle < 0) malformed("a bad handle");
    layout.columns.forEach(({ name }, i) => {
      const cell = cells?.[name];
      (columns[i] as Float64Array)[row] = typeof cell === "number" ? cell : malformed("a bad row");
    });
  });
  if (!layout.isTable) return;
  const slots = rows.length && slotOf(rows.at(-1)?.[0] as number) + 1;
  if (slots > layout.capacity || rows.length > slots) malformed("a table is too long");
  for (let slot = 0, seen = 0, free = rows.length; slot < slots; slot++) {
    const handle = rows[seen]?.[0] as number;
    if (slotOf(handle) === slot) section.place(handle, seen++);
    else section.place(UNSEEN_GENERATION * MAX_SLAB_ROWS + slot, free++);
  }
  section.resize(rows.length, slots);
}

function wrapPart(store: Store, part: object): object {
  if (isSlab(store)) return store.sectionsOf(part).map(wrapSection);
  const writer = new Writer();
  store.write(writer, part);
  return writer.finish();
}

function unwrapPart(store: Store, data: unknown): unknown {
  if (!isSlab(store)) {
    return store.read(new Reader(data instanceof Uint8Array ? data : malformed("a bad part")));
  }
  if (!Array.isArray(data)) return malformed("a bad slab");
  const part = store.create();
  store.sectionsOf(part).forEach((section, i) => void unwrapSection(section, data[i]));
  return part;
}

/** The name and the sections of a slab that is the state, or one of its parts. */
export function slabIn(store: Store, value: object): [string, readonly Section[]] | undefined {
  const { registry } = store as { registry?: TypeRegistry };
  const part = registry ? registry.find(value, undefined) : { name: WHOLE, store };
  return part?.store && isSlab(part.store) ? [part.name, part.store.sectionsOf(value)] : undefined;
}

/** What a capture of `root` finds in an object that may be a part, an instance or `root` itself. */
export function fieldValuesOf(store: Store, root: unknown, value: object): unknown[] {
  const { registry } = store as { registry?: TypeRegistry };
  const registered = registry?.find(value, root);
  if (registry ? registered?.store : store !== plainStore) return [];
  return Object.keys(value)
    .filter((key) => !registered?.caches.includes(key))
    .map((key) => (value as Fields)[key]);
}

/** An adapter for one capture of `root`. Building a state from a tree needs no root. */
export function adapterFor(store: Store, root?: unknown): StoreAdapter {
  const { registry } = store as { registry?: TypeRegistry };
  if (!registry) {
    return {
      wrap: (value) =>
        store !== plainStore && value === root ? [WHOLE, wrapPart(store, value)] : undefined,
      unwrap: (_, data) => unwrapPart(store, data),
    };
  }
  return {
    wrap(value) {
      const registered = registry.find(value, root);
      if (!registered) return undefined;
      if (registered.store) return [registered.name, wrapPart(registered.store, value)];
      const fields = Object.entries(value).filter(([key]) => !registered.caches.includes(key));
      return [registered.name, Object.fromEntries(fields)];
    },
    unwrap(name, data) {
      const registered = registry.named(name) ?? malformed("an unknown class or part");
      if (registered.store) return unwrapPart(registered.store, data);
      if (!isObject(data)) malformed("an instance without fields");
      return Object.setPrototypeOf(data, registered.prototype);
    },
  };
}
