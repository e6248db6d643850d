// Makes the tree of a state.
import { fail } from "../../../base/error.ts";
import { MAX_RECURSION, mayBeEndless } from "../../../sim/state/plain/check.ts";
import {
  ARRAY,
  type Fields,
  fieldOf,
  kindOf,
  MAP,
  OBJECT,
  REFERENCE,
  SET,
} from "../../../sim/state/plain/kinds.ts";
import { matchKeys } from "./match-keys.ts";
import { packRows, Rows } from "./packed-table.ts";
import type { Rounding } from "./precision.ts";
import {
  asGraph,
  type Branch,
  GRAPH,
  hasKeys,
  isBranch,
  isSame,
  NO_ITEM,
  ROOT_LABEL,
  rootOf,
  roundingOf,
  type StoreAdapter,
  sameItems,
  type Tree,
  type Wrapped,
} from "./tree.ts";

const MAX_PATH_STEPS = 12;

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
  rounding: Rounding,
): Tree {
  const shared = new Set<object>();
  const tree = captureKnowing(shared, state, previous, adapter, rounding);
  // An object turns out to be shared only after it has been put in its first place.
  return shared.size ? captureKnowing(shared, state, previous, adapter, rounding) : tree;
}

/** An object that has a place of its own in a graph. */
interface Entry {
  readonly label: Tree;
  /** Of the first place that it was found in. */
  readonly rounding: Rounding;
  /** The start of the path to it, for errors. */
  readonly path: readonly unknown[];
}

/** Adds to `shared` each object that it meets twice. The tree is right only if they were all there. */
function captureKnowing(
  shared: Set<object>,
  state: unknown,
  previous: Tree,
  adapter: StoreAdapter,
  rootRounding: Rounding,
): Tree {
  const met = new Set<object>();
  const knowsShared = shared.size > 0;
  const entries = new Map<unknown, Entry>();
  const labels = new Set<unknown>();
  let spareLabel = 0;
  let inPart = false;
  let current: Entry = { label: ROOT_LABEL, rounding: rootRounding, path: [] };
  /** From the current entry. */
  const path: unknown[] = [];
  const shownPath = (): unknown[] => [...current.path, ...path].slice(0, MAX_PATH_STEPS);
  const refuse = (what: string): never => {
    const steps = shownPath().map((key) =>
      typeof key === "string" ? `.${key}` : `[${isBranch(key as Tree) ? "entry" : key}]`,
    );
    return fail("bad_state", `In what visibleTo returned, state${steps.join("")} is ${what}.`);
  };

  function refer(value: object, old: Tree, rounding: Rounding): Branch {
    let entry = entries.get(value);
    if (!entry) {
      // An entity's id stays its label while others come and go.
      let label = idOf(value);
      if (typeof label !== "string" && !Number.isInteger(label)) label = --spareLabel;
      while (labels.has(label)) label = --spareLabel;
      labels.add(label);
      entry = { label: label as Tree, rounding, path: shownPath() };
      entries.set(value, entry);
    }
    const base = isBranch(old) && old.kind === REFERENCE ? old : undefined;
    return branch(base, REFERENCE, undefined, [entry.label]);
  }

  /** Whether an object goes into the graph, and not where it was found. */
  function isApart(value: object): boolean {
    if (knowsShared ? shared.has(value) : met.size === met.add(value).size) {
      shared.add(value);
      return true;
    }
    if (mayBeEndless(value, path.length)) refuse("an object whose getters may never end");
    return path.length >= MAX_RECURSION && !inPart;
  }

  function visit(value: unknown, old: Tree, rounding: Rounding): Tree {
    if (typeof value === "number") return rounding.round(value);
    if (typeof value === "function" || typeof value === "symbol") refuse(`a ${typeof value}`);
    if (typeof value !== "object" || !value) return value as Tree;
    if (value instanceof Rows) return packRows(value, old, rounding);
    if (isApart(value))
      return knowsShared || !shared.has(value) ? refer(value, old, rounding) : null;
    return visitObject(value, old, rounding);
  }

  function visitObject(value: object, old: Tree, rounding: Rounding): Tree {
    const wrapped = adapter.wrap(value);
    if (wrapped) return visitWrapped(wrapped, old, rounding);
    const plainKind = kindOf(value);
    if (
      plainKind === OBJECT &&
      isBranch(old) &&
      old.kind === OBJECT &&
      hasFields(value, old.keys)
    ) {
      return visitFields(value, old, rounding);
    }
    const opened =
      open(value, plainKind) ??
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

  /** The data is made for this capture, and stays with its name. So does all that a part has. */
  function visitWrapped([name, data]: Wrapped, old: Tree, rounding: Rounding): Branch {
    const base = isBranch(old) && old.kind === name ? old : undefined;
    inPart = kindOf(data) !== OBJECT;
    const item = visitObject(data, base?.items[0], rounding);
    inPart = false;
    return branch(base, name, undefined, [item]);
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

  if (typeof state !== "object" || !state) return visit(state, previous, rootRounding);
  met.add(state);
  entries.set(state, current);
  const root = visitObject(state, rootOf(previous), rootRounding);
  if (entries.size === 1 && !knowsShared) return root;

  const base = asGraph(previous);
  const olds = new Map(base.keys?.map((label, i) => [label, base.items[i]]));
  const items = [root];
  for (const [value, entry] of entries) {
    if (value === state) continue;
    current = entry;
    items.push(visitObject(value as object, olds.get(entry.label), entry.rounding));
  }
  const keys = [...entries.values()].map(({ label }) => label);
  return branch(base, GRAPH, sameItems(keys, base.keys) ? base.keys : keys, items);
}
