import { MAX_STATE_DEPTH } from "../limits.ts";
import { type Fields, kindOf, type TypedArray } from "./plain/kinds.ts";
import type { TypeRegistry } from "./plain/parts.ts";
import type { GameStore } from "./store.ts";

/** Holds a registered class's name, so that two classes with equal fields differ. */
const CLASS_KEY = "(class)";

/**
 * Any game's state as plain data that shares nothing with it, for reports that name paths and
 * values. Shared references and cycles are kept.
 *
 * A slab shows as `table.column[row]`, an instance as its fields without caches, and a custom state
 * as its store's `inspect` has it.
 */
export function inspectState(game: { readonly store: GameStore }, state: unknown): unknown {
  const { registry } = game.store as { registry?: TypeRegistry };
  const shown = new Map<object, unknown>();

  function showPart(store: GameStore, part: unknown, depth: number): unknown {
    return show(store.inspect ? store.inspect(part) : part, depth, false);
  }

  function show(value: unknown, depth: number, findsTypes: boolean): unknown {
    if (typeof value === "function" || typeof value === "symbol") return `(a ${typeof value})`;
    if (typeof value !== "object" || !value) return value;
    if (shown.has(value)) return shown.get(value);
    if (depth > MAX_STATE_DEPTH) return "(too deep)";
    const child = (item: unknown): unknown => show(item, depth + 1, findsTypes);
    const keep = <T>(made: T): T => {
      shown.set(value, made);
      return made;
    };

    const registered = findsTypes ? registry?.find(value, state) : undefined;
    if (registered?.store) return keep(showPart(registered.store, value, depth));
    if (value instanceof Map) {
      const map = keep(new Map());
      for (const [key, item] of value) map.set(child(key), child(item));
      return map;
    }
    if (value instanceof Set) {
      const set = keep(new Set());
      for (const item of value) set.add(child(item));
      return set;
    }
    if (Array.isArray(value)) {
      const items = keep(new Array(value.length));
      value.forEach((item, i) => {
        items[i] = child(item);
      });
      return items;
    }
    if (value instanceof ArrayBuffer) return keep(new Uint8Array(value.slice(0)));
    if (ArrayBuffer.isView(value)) {
      const { buffer, byteOffset, byteLength } = value;
      const array = kindOf(value) ? value : new Uint8Array(buffer, byteOffset, byteLength);
      return keep((array as TypedArray).slice());
    }
    // Spreading makes every key an own field, so that setting "__proto__" below is harmless.
    const named = registered?.name ? { [CLASS_KEY]: registered.name } : {};
    const fields: Fields = keep({ ...named, ...value });
    if (Object.getPrototypeOf(value) === null) Object.setPrototypeOf(fields, null);
    for (const key of registered?.caches ?? []) delete fields[key];
    for (const key of Object.keys(fields)) fields[key] = child(fields[key]);
    return fields;
  }

  return registry ? show(state, 0, true) : showPart(game.store, state, 0);
}
