// Makes the tree of a value.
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
  NO_ITEM,
  roundingOf,
  type StoreAdapter,
  sameItems,
  type Tree,
  type Wrapped,
} from "./tree.ts";

export const MAX_PATH_STEPS = 12;

/** What an object holds, before any of it is a tree. */
export interface Contents {
  readonly kind: Branch["kind"];
  readonly keys: readonly unknown[] | undefined;
  readonly items: ArrayLike<unknown>;
}

export const idOf = (item: unknown): unknown =>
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

export function open(value: object, kind: number | undefined): Contents | undefined {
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
export const branch = (
  base: Branch | undefined,
  kind: Branch["kind"],
  keys: Branch["keys"],
  items: Tree[],
): Branch =>
  base && base.keys === keys && sameItems(base.items, items) ? base : { kind, keys, items };

/** Makes trees of objects that hold nothing twice, and are not deep. */
export class TreeMaker {
  readonly #adapter: StoreAdapter;
  protected readonly path: unknown[] = [];
  protected inPart = false;

  constructor(adapter: StoreAdapter) {
    this.#adapter = adapter;
  }

  /** `value` as a tree that shares what it can with `old`. */
  visit(value: unknown, old: Tree, rounding: Rounding): Tree {
    if (typeof value === "number") return rounding.round(value);
    if (typeof value === "function" || typeof value === "symbol") this.refuse(`a ${typeof value}`);
    if (typeof value !== "object" || !value) return value as Tree;
    if (value instanceof Rows) return packRows(value, old, rounding);
    return this.visitChild(value, old, rounding);
  }

  protected visitChild(value: object, old: Tree, rounding: Rounding): Tree {
    return this.visitObject(value, old, rounding);
  }

  protected shownPath(): unknown[] {
    return this.path.slice(0, MAX_PATH_STEPS);
  }

  protected refuse(what: string): never {
    const steps = this.shownPath().map((key) =>
      typeof key === "string" ? `.${key}` : `[${isBranch(key as Tree) ? "entry" : key}]`,
    );
    return fail("bad_state", `In what visibleTo returned, state${steps.join("")} is ${what}.`);
  }

  protected visitObject(value: object, old: Tree, rounding: Rounding): Tree {
    const wrapped = this.#adapter.wrap(value);
    if (wrapped) return this.#visitWrapped(wrapped, old, rounding);
    const kind = kindOf(value);
    if (kind === OBJECT && isBranch(old) && old.kind === OBJECT && hasFields(value, old.keys)) {
      return this.#visitFields(value, old, rounding);
    }
    const contents =
      open(value, kind) ??
      this.refuse(`an instance of ${value.constructor?.name}, which game.store does not declare`);
    return this.visitContents(contents, old, rounding);
  }

  protected visitContents(contents: Contents, old: Tree, rounding: Rounding): Branch {
    const { kind } = contents;
    const base = isBranch(old) && old.kind === kind ? old : undefined;
    let keys = contents.keys as Tree[] | undefined;
    if (kind === MAP && keys?.some(isBranch))
      keys = keys.map((key, i) =>
        isBranch(key) ? this.#child(key, base?.keys?.[i], rounding, i) : key,
      );
    const shape = { kind, keys: sameItems(keys, base?.keys) ? base?.keys : keys };
    const olds = base ? matchKeys(base, shape.keys, contents.items.length) : [];
    const items: Tree[] = [];
    for (let i = 0; i < contents.items.length; i++) {
      const item = contents.items[i];
      const inner = roundingOf(shape, i, rounding);
      if (typeof item === "number") {
        items.push(inner.round(item));
        continue;
      }
      if (item === undefined && !(i in contents.items)) {
        items.push(NO_ITEM);
        continue;
      }
      const place = olds[i] ?? -1;
      const before = (place < 0 ? undefined : base?.items[place]) ?? items.at(-1);
      items.push(this.#child(item, before, inner, hasKeys(kind) ? keys?.[i] : i));
    }
    return branch(base, kind, shape.keys, items);
  }

  /** The data is made for this capture, and stays with its name. So does all that a part has. */
  #visitWrapped([name, data]: Wrapped, old: Tree, rounding: Rounding): Branch {
    const base = isBranch(old) && old.kind === name ? old : undefined;
    this.inPart = kindOf(data) !== OBJECT;
    // A slab's sections have places, and no ids.
    const item = Array.isArray(data)
      ? this.visitContents({ kind: ARRAY, keys: undefined, items: data }, base?.items[0], rounding)
      : this.visitObject(data, base?.items[0], rounding);
    this.inPart = false;
    return branch(base, name, undefined, [item]);
  }

  /** Most objects have the fields that they had, and need no lists of keys and values made. */
  #visitFields(value: object, base: Branch, outer: Rounding): Branch {
    let items: Tree[] | undefined;
    let i = 0;
    for (const key in value) {
      const item = fieldOf(value, key);
      const old = base.items[i];
      // No precision rounds an integer.
      if (!(Number.isInteger(item) && isSame(item, old))) {
        const rounding = outer.under(key);
        const tree =
          typeof item === "number" ? rounding.round(item) : this.#child(item, old, rounding, key);
        if (!isSame(tree, old)) {
          items ??= base.items.slice();
          items[i] = tree;
        }
      }
      i++;
    }
    return items ? { kind: OBJECT, keys: base.keys, items } : base;
  }

  #child(value: unknown, old: Tree, rounding: Rounding, key: unknown): Tree {
    this.path.push(key);
    const tree = this.visit(value, old, rounding);
    this.path.pop();
    return tree;
  }
}
