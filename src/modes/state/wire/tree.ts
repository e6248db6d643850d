// What one viewer sees of one frame, as an immutable tree. Trees of successive frames share all that
// did not change, so keeping one for each open frame is cheap, and `===` finds what to send.
//
// A state is a tree as it stands unless it holds an object twice, or is very deep. Then the root is a
// GRAPH: like a Map from labels to such objects, with the state first. Where one of them was, there is
// a REFERENCE, whose one item is the label.
import { malformed } from "../../../base/bytes.ts";
import {
  ARRAY,
  BARE_OBJECT,
  type Fields,
  HOLE,
  MAP,
  OBJECT,
  REFERENCE,
  replaceChildren,
  SET,
  TYPED_ARRAY,
  TYPED_ARRAYS,
} from "../../../sim/state/plain/kinds.ts";
import type { Rounding } from "./precision.ts";

/** No tag of plain/kinds.ts has this number. */
export const GRAPH = 63;
/** The label of the state itself. */
export const ROOT_LABEL = null;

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

export type Wrapped = readonly [name: string, data: object];

/** Turns what is not plain data into a name and plain data, and back. */
export interface StoreAdapter {
  wrap(value: object): Wrapped | undefined;
  unwrap(name: string, data: unknown): unknown;
}

export const isBranch = (tree: Tree): tree is Branch => typeof tree === "object" && tree !== null;

/** Whether the keys are a part of the value. Those of an array or a Set only serve to match items. */
export const hasKeys = (kind: Branch["kind"]): boolean =>
  kind === OBJECT || kind === BARE_OBJECT || kind === MAP || kind === GRAPH;

export const isGraph = (tree: Tree): tree is Branch => isBranch(tree) && tree.kind === GRAPH;

/** With these two, a state that starts or stops sharing an object is not sent whole again. */
export const asGraph = (tree: Tree): Branch =>
  isGraph(tree) ? tree : { kind: GRAPH, keys: [ROOT_LABEL], items: [tree] };
export const rootOf = (tree: Tree): Tree => (isGraph(tree) ? tree.items[0] : tree);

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

/** Holds an object's place until all of a graph's objects are built. */
class Link {
  readonly label: unknown;
  constructor(label: unknown) {
    this.label = label;
  }
}

/** A state that shares nothing with the tree. */
export function build(tree: Tree, adapter: StoreAdapter): unknown {
  if (!isGraph(tree)) return buildTree(tree, adapter, undefined);
  const holders: object[] = [];
  const objects = tree.items.map((item) => buildTree(item, adapter, holders));
  const byLabel = new Map<unknown, unknown>(objects.map((it, i) => [tree.keys?.[i], it]));
  if (objects.some((it) => it instanceof Link)) malformed("a reference to a reference");
  const resolve = (child: unknown): unknown =>
    child instanceof Link ? (byLabel.get(child.label) ?? malformed("an unknown reference")) : child;
  for (const holder of holders) replaceChildren(holder, resolve);
  return objects[0];
}

const isReference = (tree: Tree): boolean => isBranch(tree) && tree.kind === REFERENCE;

/** In a graph, the containers that hold a `Link` are added to `holders`. */
function buildTree(tree: Tree, adapter: StoreAdapter, holders: object[] | undefined): unknown {
  if (!isBranch(tree)) return tree;
  if (holders && tree.kind === REFERENCE) return new Link(tree.items[0]);
  const made = buildBranch(tree, adapter, holders);
  if (
    holders &&
    made &&
    (tree.items.some(isReference) || (tree.kind === MAP && tree.keys?.some(isReference)))
  ) {
    holders.push(made as object);
  }
  return made;
}

function buildBranch(tree: Branch, adapter: StoreAdapter, holders: object[] | undefined): unknown {
  const { kind, keys = [] } = tree;
  const items = tree.items.map((item) => buildTree(item, adapter, holders));
  if (kind === HOLE) return undefined;
  if (typeof kind === "string") return adapter.unwrap(kind, items[0]);
  if (kind === ARRAY) {
    for (let i = 0; i < items.length; i++) {
      if (items[i] === undefined && tree.items[i] !== undefined) delete items[i];
    }
    return items;
  }
  if (kind === SET) return new Set(items);
  if (kind === MAP)
    return new Map(keys.map((key, i) => [buildTree(key, adapter, holders), items[i]]));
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
