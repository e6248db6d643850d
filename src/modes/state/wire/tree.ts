// What one viewer sees of one frame, as an immutable tree. Trees of successive frames share all that
// did not change, so keeping one for each open frame is cheap, and `===` finds what to send.
import { malformed } from "../../../base/bytes.ts";
import {
  ARRAY,
  BARE_OBJECT,
  type Fields,
  HOLE,
  MAP,
  OBJECT,
  SET,
  TYPED_ARRAY,
  TYPED_ARRAYS,
} from "../../../sim/state/plain/kinds.ts";
import type { Rounding } from "./precision.ts";

/** This depth is far above that of any real state, and is soon reached by a cycle. */
export const MAX_TREE_DEPTH = 200;

export interface Branch {
  /** A tag of plain/kinds.ts; or the name of a class or part, whose one item is its data. */
  readonly kind: number | string;
  /** What makes an item the same one on another frame. Without them, its place does. */
  readonly keys: readonly Tree[] | undefined;
  readonly items: readonly Tree[];
}

export type Tree = Branch | string | number | bigint | boolean | null | undefined;

/** Stands for a place in an array that has no item, which `forEach` and `in` tell from `undefined`. */
export const NO_ITEM: Branch = { kind: HOLE, keys: undefined, items: [] };

/** Turns what is not plain data into a name and plain data, and back. */
export interface StoreAdapter {
  wrap(value: object): readonly [name: string, data: unknown] | undefined;
  unwrap(name: string, data: unknown): unknown;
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
  if (kind === HOLE) return undefined;
  if (typeof kind === "string") return adapter.unwrap(kind, items[0]);
  if (kind === ARRAY) {
    for (let i = 0; i < items.length; i++) {
      if (items[i] === undefined && tree.items[i] !== undefined) delete items[i];
    }
    return items;
  }
  if (kind === SET) return new Set(items);
  if (kind === MAP) return new Map(keys.map((key, i) => [build(key, adapter), items[i]]));
  if (kind === OBJECT || kind === BARE_OBJECT) {
    if (keys.some((key) => typeof key !== "string")) malformed("a bad key");
    const fields = fieldsOf(keys as string[], items);
    return kind === OBJECT ? fields : Object.setPrototypeOf(fields, null);
  }
  const Type = TYPED_ARRAYS[kind - TYPED_ARRAY] ?? malformed("an unknown value");
  const itemType = Type.name.startsWith("Big") ? "bigint" : "number";
  if (items.some((item) => typeof item !== itemType)) malformed("a bad typed array");
  return new (Type as Float64ArrayConstructor)(items as number[]);
}
