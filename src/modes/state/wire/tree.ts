// What one viewer sees of one frame, as an immutable tree. Trees of successive frames share all that
// did not change, so keeping one for each open frame is cheap, and `===` finds what to send.
import { malformed } from "../../../base/bytes.ts";
import { fail } from "../../../base/error.ts";
import {
  ARRAY,
  BARE_OBJECT,
  type Fields,
  fieldOf,
  kindOf,
  MAP,
  OBJECT,
  SET,
  TYPED_ARRAY,
  TYPED_ARRAYS,
} from "../../../sim/state/plain-kinds.ts";
import { matchKeys } from "./match-keys.ts";
import type { Rounding } from "./precision.ts";

/** This depth is far above that of any real state, and is soon reached by a cycle. */
export const MAX_TREE_DEPTH = 200;

export interface Branch {
  /** A tag of plain-kinds.ts; or the name of a class or part, whose one item is its data. */
  readonly kind: number | string;
  /** What makes an item the same one on another frame. Without them, its place does. */
  readonly keys: readonly Tree[] | undefined;
  readonly items: readonly Tree[];
}

export type Tree = Branch | string | number | bigint | boolean | null | undefined;

/** Turns what is not plain data into a name and plain data, and back. */
export interface StoreAdapter {
  wrap(value: object): readonly [name: string, data: unknown] | undefined;
  unwrap(name: string, data: unknown): unknown;
}

/** A slab's table. It is captured as a Map from handle to cells would be, without making one. */
export class Rows {
  readonly handles: number[] = [];
  /** For each handle, its place in the columns. */
  readonly places: number[] = [];
  readonly names: readonly string[];
  readonly columns: readonly ArrayLike<number>[];

  constructor(names: readonly string[], columns: readonly ArrayLike<number>[]) {
    this.names = names;
    this.columns = columns;
  }
}

export const isBranch = (tree: Tree): tree is Branch => typeof tree === "object" && tree !== null;

/** Whether the keys are a part of the value. Those of an array or a Set only serve to match items. */
export const hasKeys = (kind: Branch["kind"]): boolean =>
  kind === OBJECT || kind === BARE_OBJECT || kind === MAP;

/** As `Object.is`, which engines do not inline where the types vary. */
export const isSame = (a: unknown, b: unknown): boolean =>
  typeof a === "number" ? typeof b === "number" && Object.is(a, b) : a === b;

export function sameItems(
  a: readonly unknown[] | undefined,
  b: readonly unknown[] | undefined,
): boolean {
  if (a === b) return true;
  if (!a || !b || a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!isSame(a[i], b[i])) return false;
  return true;
}

export const roundingOf = (
  { kind, keys }: Omit<Branch, "items">,
  index: number,
  outer: Rounding,
): Rounding => (kind === OBJECT || kind === BARE_OBJECT ? outer.under(keys?.[index]) : outer);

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

function captureRows(
  { handles, places, names, columns }: Rows,
  old: Tree,
  outer: Rounding,
): Branch {
  const base = isBranch(old) && old.kind === MAP ? old : undefined;
  const keys = sameItems(handles, base?.keys) ? base?.keys : handles;
  const olds = base ? matchKeys(base, keys, handles.length) : [];
  const roundings = names.map((name) => outer.under(name));
  const rows = places.map((place, i): Branch => {
    const old = olds[i] ?? -1;
    const before = old < 0 ? undefined : (base?.items[old] as Branch);
    const cells = new Array<number>(columns.length);
    for (let column = 0; column < cells.length; column++) {
      const cell = (columns[column] as ArrayLike<number>)[place] as number;
      cells[column] = (roundings[column] as Rounding).round(cell);
    }
    return branch(before, OBJECT, before?.keys ?? names, cells);
  });
  return branch(base, MAP, keys, rows);
}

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
    if (value instanceof Rows) return captureRows(value, old, rounding);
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

function fieldsOf(keys: string[], items: unknown[]): Fields {
  // Assigning is much faster, but to this key it would set the prototype.
  if (keys.includes("__proto__")) return Object.fromEntries(keys.map((key, i) => [key, items[i]]));
  const fields: Fields = {};
  for (let i = 0; i < keys.length; i++) fields[keys[i] as string] = items[i];
  return fields;
}

/** A state that shares nothing with the tree. */
export function build(tree: Tree, adapter: StoreAdapter): unknown {
  if (!isBranch(tree)) return tree;
  const { kind, keys = [] } = tree;
  const items = tree.items.map((item) => build(item, adapter));
  if (typeof kind === "string") return adapter.unwrap(kind, items[0]);
  if (kind === ARRAY) return items;
  if (kind === SET) return new Set(items);
  if (kind === MAP) return new Map(keys.map((key, i) => [build(key, adapter), items[i]]));
  if (kind === OBJECT || kind === BARE_OBJECT) {
    const fields = fieldsOf(keys as string[], items);
    return kind === OBJECT ? fields : Object.setPrototypeOf(fields, null);
  }
  const Type = TYPED_ARRAYS[kind - TYPED_ARRAY] ?? malformed("an unknown value");
  return new (Type as Float64ArrayConstructor)(items as number[]);
}
