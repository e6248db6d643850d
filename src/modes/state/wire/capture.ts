// Makes the tree of a state.
import { fail } from "../../../base/error.ts";
import {
  ARRAY,
  type Fields,
  fieldOf,
  kindOf,
  MAP,
  OBJECT,
  SET,
} from "../../../sim/state/plain/kinds.ts";
import { matchKeys } from "./match-keys.ts";
import { packRows, Rows } from "./packed-table.ts";
import type { Rounding } from "./precision.ts";
import {
  type Branch,
  hasKeys,
  isBranch,
  isSame,
  MAX_TREE_DEPTH,
  NO_ITEM,
  roundingOf,
  type StoreAdapter,
  sameItems,
  type Tree,
} from "./tree.ts";

const idOf = (item: unknown): unknown =>
  typeof item === "object" ? (item as Fields | null)?.id : item;

function idsOf(items: readonly unknown[]): unknown[] {
  const ids = [];
  for (const item of items) ids.push(idOf(item));
  return ids;
}

function hasFields(value: object, keys: Branch["keys"] = []): boolean {
  let count = 0;
  for (const key in value) if (key !== keys[count++]) return false;
  return count === keys.length;
}

function open(
  value: object,
  kind: number | undefined,
): { kind: Branch["kind"]; keys?: unknown[]; items: ArrayLike<unknown> } | undefined {
  if (kind === undefined) return undefined;
  if (kind < ARRAY) return { kind, keys: Object.keys(value), items: Object.values(value) };
  if (value instanceof Map) return { kind, keys: [...value.keys()], items: [...value.values()] };
  const items = value instanceof Set ? [...value] : (value as unknown[]);
  // Entities in a list move up when one before them goes, and must not all be sent again for it.
  const named =
    kind === SET ||
    (kind === ARRAY && typeof items[0] === "object" && idOf(items[0]) !== undefined);
  return { kind, keys: named ? idsOf(items as unknown[]) : undefined, items };
}

/** Makes a branch, or returns `base` itself if nothing has changed. */
const branch = (
  base: Branch | undefined,
  kind: Branch["kind"],
  keys: Branch["keys"],
  items: Tree[],
): Branch =>
  base && base.keys === keys && sameItems(base.items, items) ? base : { kind, keys, items };

/**
 * `state` as a tree that shares what it can with `previous`.
 *
 * @throws `bad_state`, naming the path.
 */
export function capture(
  state: unknown,
  previous: Tree,
  adapter: StoreAdapter,
  rootRounding: Rounding,
): Tree {
  const path: unknown[] = [];
  const refuse = (what: string): never => {
    const steps = path
      .slice(0, 12)
      .map((key) =>
        typeof key === "string" ? `.${key}` : `[${isBranch(key as Tree) ? "entry" : key}]`,
      );
    return fail("bad_state", `In what visibleTo returned, state${steps.join("")} is ${what}.`);
  };

  function visit(value: unknown, old: Tree, rounding: Rounding): Tree {
    if (typeof value === "number") return rounding.round(value);
    if (typeof value === "function" || typeof value === "symbol") refuse(`a ${typeof value}`);
    if (typeof value !== "object" || !value) return value as Tree;
    if (value instanceof Rows) return packRows(value, old, rounding);
    if (path.length >= MAX_TREE_DEPTH)
      refuse(`part of a cycle, or over ${MAX_TREE_DEPTH} levels deep. Refer to entities by id`);
    const wrapped = adapter.wrap(value);
    const plainKind = wrapped ? undefined : kindOf(value);
    if (
      plainKind === OBJECT &&
      isBranch(old) &&
      old.kind === OBJECT &&
      hasFields(value, old.keys)
    ) {
      return visitFields(value, old, rounding);
    }
    const opened =
      (wrapped ? { kind: wrapped[0], items: [wrapped[1]] } : open(value, plainKind)) ??
      refuse(`an instance of ${value.constructor?.name}, which game.store does not declare`);
    const { kind } = opened;
    const base = isBranch(old) && old.kind === kind ? old : undefined;
    let keys = opened.keys as Tree[] | undefined;
    if (kind === MAP)
      keys = keys?.map((key, i) =>
        isBranch(key) ? child(key, base?.keys?.[i], rounding, i) : key,
      );
    const shape = { kind, keys: sameItems(keys, base?.keys) ? base?.keys : keys };
    const olds = base ? matchKeys(base, shape.keys, opened.items.length) : [];
    const items: Tree[] = [];
    for (let i = 0; i < opened.items.length; i++) {
      const item = opened.items[i];
      const inner = roundingOf(shape, i, rounding);
      if (typeof item === "number") {
        items.push(inner.round(item));
        continue;
      }
      if (item === undefined && !(i in opened.items)) {
        items.push(NO_ITEM);
        continue;
      }
      const place = olds[i] ?? -1;
      const before = (place < 0 ? undefined : base?.items[place]) ?? items.at(-1);
      items.push(child(item, before, inner, hasKeys(kind) ? keys?.[i] : i));
    }
    return branch(base, kind, shape.keys, items);
  }

  /** Most objects have the fields that they had, and need no lists of keys and values made. */
  function visitFields(value: object, base: Branch, outer: Rounding): Branch {
    let items: Tree[] | undefined;
    let i = 0;
    for (const key in value) {
      const item = fieldOf(value, key);
      const old = base.items[i];
      const rounding = outer.under(key);
      const tree =
        typeof item === "number" ? rounding.round(item) : child(item, old, rounding, key);
      if (!isSame(tree, old)) {
        items ??= base.items.slice();
        items[i] = tree;
      }
      i++;
    }
    return items ? { kind: OBJECT, keys: base.keys, items } : base;
  }

  function child(value: unknown, old: Tree, rounding: Rounding, key: unknown): Tree {
    path.push(key);
    const tree = visit(value, old, rounding);
    path.pop();
    return tree;
  }
  return visit(state, previous, rootRounding);
}
