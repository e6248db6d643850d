// Catches a misspelt field name in `precision`: by the state's type, by a slab's schema, and in
// `simulate` by what a whole run has sent. Only a name that is certainly wrong is refused.
import { fail } from "../../base/error.ts";
import type { Guests } from "../../sim/state/plain-guests.ts";
import { BARE_OBJECT, OBJECT } from "../../sim/state/plain-kinds.ts";
import type { Store } from "../../sim/state/store.ts";
import type { Precision } from "./wire/precision.ts";
import { isSlab } from "./wire/store-adapter.ts";
import { isBranch, type Tree } from "./wire/tree.ts";

export const namesIn = (precision: Precision | undefined): string[] =>
  typeof precision === "object" ? Object.keys(precision) : [];

/** The columns of all slabs in a store. They exist even while their tables are empty. */
export function columnsOf(store: Store): string[] {
  if (isSlab(store)) return store.layouts.flatMap(({ columns }) => columns.map(({ name }) => name));
  return (store as { guests?: Guests }).guests?.partStores.flatMap(columnsOf) ?? [];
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

/** Takes the name of every field in `tree` out of `names`. */
export function deleteFieldNames(names: Set<unknown>, tree: Tree): void {
  if (!names.size || !isBranch(tree)) return;
  const { kind, keys = [], items } = tree;
  for (const key of keys) {
    if (kind === OBJECT || kind === BARE_OBJECT) names.delete(key);
    else deleteFieldNames(names, key);
  }
  for (const item of items) deleteFieldNames(names, item);
}
