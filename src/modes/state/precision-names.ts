// Catches a misspelt field name in `precision`: by the state's type, by a slab's schema, and in
// `simulate` by the fields that a whole run has sent.
import { fail } from "../../base/error.ts";
import { BARE_OBJECT, OBJECT } from "../../sim/state/plain/kinds.ts";
import type { TypeRegistry } from "../../sim/state/plain/parts.ts";
import type { Store } from "../../sim/state/store.ts";
import type { Precision } from "./wire/precision.ts";
import { isSlab } from "./wire/store-adapter.ts";
import { isBranch, type Tree } from "./wire/tree.ts";

export const namesIn = (precision: Precision | undefined): string[] =>
  typeof precision === "object" ? Object.keys(precision) : [];

/** The columns of all slabs in a store. They exist even while their tables are empty. */
export function columnsOf(store: Store): string[] {
  if (isSlab(store)) return store.layouts.flatMap(({ columns }) => columns.map(({ name }) => name));
  return (store as { registry?: TypeRegistry }).registry?.partStores.flatMap(columnsOf) ?? [];
}

/** A plain state may gain a field at any time, so only a state that is one slab can be checked. */
export function checkPrecisionNames(store: Store, precision: Precision | undefined): void {
  if (!isSlab(store)) return;
  const columns = new Set(columnsOf(store));
  for (const name of namesIn(precision)) {
    if (columns.has(name) || store.layouts.some((table) => table.name === name)) continue;
    fail(
      "bad_game",
      `stateMode's precision names "${name}", which is no column of the slab. It has ${[...columns].join(", ")}.`,
    );
  }
}

/** Adds the name of every field in `tree` to `names`. */
export function addFieldNames(names: Set<unknown>, tree: Tree): void {
  if (!isBranch(tree)) return;
  const { kind, keys = [], items } = tree;
  for (const key of keys) {
    if (kind === OBJECT || kind === BARE_OBJECT) names.add(key);
    else addFieldNames(names, key);
  }
  for (const item of items) addFieldNames(names, item);
}

/** The name in lower case, and each way to leave one letter out of it. */
function variantsOf(name: string): string[] {
  const lower = name.toLowerCase();
  const shorter = [...lower].map((_, i) => lower.slice(0, i) + lower.slice(i + 1));
  return [lower, ...shorter].filter(Boolean);
}

/**
 * Each name in `precision` that is not among `fields`, with a field that has no precision and is one
 * slip of the hand away. A name that is near none may belong to a field that a short run never reached.
 */
export function misspellings(
  precision: Precision | undefined,
  fields: ReadonlySet<string>,
): [name: string, field: string][] {
  const names = namesIn(precision);
  const unnamed = [...fields].filter((field) => !names.includes(field));
  return names.flatMap((name): [string, string][] => {
    const variants = fields.has(name) ? [] : variantsOf(name);
    const field = unnamed.find((it) =>
      variantsOf(it).some((variant) => variants.includes(variant)),
    );
    return field ? [[name, field]] : [];
  });
}
