import { mayBeEndless } from "./plain/check.ts";
import { type Fields, kindOf, replaceChildren, type TypedArray } from "./plain/kinds.ts";
import type { RegisteredType, TypeRegistry } from "./plain/parts.ts";
import type { GameStore } from "./store.ts";

/** Holds a registered class's name, so that two classes with equal fields differ. */
const CLASS_KEY = "(class)";

function shallowCopy(value: object, registered: RegisteredType | undefined): object {
  if (value instanceof Map) return new Map(value);
  if (value instanceof Set) return new Set(value);
  if (Array.isArray(value)) return ([] as unknown[]).concat(value);
  if (value instanceof ArrayBuffer) return new Uint8Array(value.slice(0));
  if (ArrayBuffer.isView(value)) {
    const { buffer, byteOffset, byteLength } = value;
    const array = kindOf(value) ? value : new Uint8Array(buffer, byteOffset, byteLength);
    return (array as TypedArray).slice();
  }
  const fields: Fields = { ...(registered?.name && { [CLASS_KEY]: registered.name }), ...value };
  if (Object.getPrototypeOf(value) === null) Object.setPrototypeOf(fields, null);
  for (const key of registered?.caches ?? []) delete fields[key];
  return fields;
}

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
  /** Copies that still hold the children of their originals. A state can be too deep for recursion. */
  const unfinished: [copy: object, depth: number, findsTypes: boolean][] = [];

  function showPart(store: GameStore, part: unknown, depth: number): unknown {
    return show(store.inspect ? store.inspect(part) : part, depth, false);
  }

  function show(value: unknown, depth: number, findsTypes: boolean): unknown {
    if (typeof value === "function" || typeof value === "symbol") return `(a ${typeof value})`;
    if (typeof value !== "object" || !value) return value;
    if (shown.has(value)) return shown.get(value);
    if (mayBeEndless(value, depth)) return "(too deep)";
    const registered = findsTypes ? registry?.find(value, state) : undefined;
    const made = registered?.store
      ? showPart(registered.store, value, depth)
      : shallowCopy(value, registered);
    if (!registered?.store) unfinished.push([made as object, depth, findsTypes]);
    shown.set(value, made);
    return made;
  }

  const root = registry ? show(state, 0, true) : showPart(game.store, state, 0);
  for (const [copy, depth, findsTypes] of unfinished) {
    replaceChildren(copy, (child) => show(child, depth + 1, findsTypes));
  }
  return root;
}
