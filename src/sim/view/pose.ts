// A pose is what is kept of a frame for drawing it later: shallow copies of the objects that blend.
// All else is left where it is, so the cost follows what blends and not the size of the state.
import { fail } from "../../base/error.ts";
import type { Place } from "../interest/near.ts";
import { type Fields, fieldOf, kindOf, OBJECT } from "../state/plain/kinds.ts";
import { isTable } from "../state/slab/cursor.ts";
import { DrawnTable, rowsOf } from "./drawn-table.ts";
import type { Focus } from "./focus.ts";
import { addType, TYPE, type TypeOf, withType } from "./pose-types.ts";
import type { EachNode, Node, ObjectNode } from "./spec.ts";

/** The pose of one object or collection on any frame; nothing where it does not exist. */
export type Track = (frame: number) => unknown;

export interface Entity {
  readonly key: unknown;
  readonly owner: number | undefined;
  readonly pose: Fields;
  /** Only in a view that `interest` limits. */
  readonly place?: Place | undefined;
}

/** The pose of a collection. */
export interface Collection {
  /** What the collection was; for a slab's table, the names of its columns. */
  readonly kind: "array" | "map" | "object" | readonly string[];
  /** By id. */
  readonly entities: Map<unknown, Entity>;
  /** An array with holes, such as players by id. Its items keep their places. */
  sparse?: true;
  /** Of an object of entities that is not a plain one. */
  [TYPE]?: unknown;
}

/**
 * - `all`: every field of the objects that blend.
 * - `owned`: only what may be drawn in the past.
 * - `detached`: plain data that shares nothing with the state. Where an object that does not blend
 *   would be, it has `undefined`.
 */
export type Extent = "all" | "owned" | "detached";

export interface Capturing {
  /** Without it, a pose keeps only the fields of what is no plain object, and no holes. */
  readonly typeOf: TypeOf | undefined;
  readonly focus?: Focus | undefined;
  duplicate?(node: EachNode, id: unknown): void;
  /** With it, what is the same as in the pose `before` is shared with that one. */
  isSame?(pose: object, before: unknown): boolean;
}

export const isObject = (value: unknown): value is object =>
  typeof value === "object" ? value !== null : typeof value === "function";

/** Makes a collection of the kind that a pose was taken from. */
export function rebuild(collection: Collection, entries: [unknown, unknown][]): unknown {
  const { kind, sparse, entities } = collection;
  if (sparse) {
    const items = Array(entities.size);
    for (const [key, item] of entries) if (item !== undefined) items[key as number] = item;
    return items;
  }
  if (kind === "array") return entries.map(([, item]) => item);
  if (kind === "map") return new Map(entries);
  if (kind !== "object") return new DrawnTable(kind, entries);
  const fields = Object.fromEntries(entries);
  const prototype = collection[TYPE];
  return prototype === undefined ? fields : withType({ ...fields, [TYPE]: prototype });
}

function kindOfCollection(collection: object): Collection["kind"] {
  if (Array.isArray(collection)) return "array";
  if (collection instanceof Map) return "map";
  return isTable(collection) ? Object.keys(collection.columns) : "object";
}

/** The pose of a collection, as yet without its entities. */
export function emptyLike(value: object, typeOf: TypeOf | undefined): Collection {
  const collection: Collection = { kind: kindOfCollection(value), entities: new Map() };
  const prototype = Object.getPrototypeOf(value);
  if (collection.kind === "object" && typeOf && prototype !== Object.prototype) {
    collection[TYPE] = typeOf(prototype);
  }
  return collection;
}

function entriesOf(collection: object): Iterable<readonly [key: unknown, item: unknown, Place?]> {
  if (Array.isArray(collection)) return collection.entries();
  if (collection instanceof Map) return collection;
  return isTable(collection) ? rowsOf(collection) : Object.entries(collection);
}

function captureEach(
  node: EachNode,
  value: object,
  extent: Extent,
  how: Capturing,
  before?: Collection,
): Collection {
  const collection = emptyLike(value, how.typeOf);
  const { kind, entities } = collection;
  const selected = how.focus?.select(node.path, value, node.owned);
  const itemExtent = extent === "owned" && node.owner ? "all" : extent;
  let repeats: Map<unknown, number> | undefined;
  for (const entry of selected ?? entriesOf(value)) {
    const [key, item] = entry;
    // An empty place in a list of seats stays one.
    let id = item && node.id ? node.id(item, key) : item ? key : `empty ${key}`;
    if (!item && kind === "array" && how.typeOf && !((key as number) in value)) {
      collection.sparse = true;
    }
    if (extent === "detached" && (isObject(id) || isObject(key))) {
      fail("bad_game", `${node.path} needs keys and ids that are not objects, to be rewound.`);
    }
    if (entities.has(id)) {
      how.duplicate?.(node, id);
      repeats ??= new Map();
      const count = (repeats.get(id) ?? 0) + 1;
      repeats.set(id, count);
      id = `repeat ${count} of ${String(id)}`;
    }
    const claimed = item ? node.owner?.(item, key) : undefined;
    const owner = typeof claimed === "number" ? claimed : undefined;
    const old = before?.entities?.get(id);
    const pose = capture(node.item, item, itemExtent, how, old?.pose) as Fields;
    if (old && Object.is(old.pose, pose) && old.key === key && Object.is(old.owner, owner)) {
      entities.set(id, old);
    } else
      entities.set(id, selected ? { key, owner, pose, place: entry[2] } : { key, owner, pose });
  }
  return before && how.isSame?.(collection, before) ? before : collection;
}

/** A pose of the object alone, whose children are still the state's. */
export function fieldsOf(
  node: Pick<ObjectNode, "numbers">,
  value: object,
  typeOf: TypeOf | undefined,
): Fields {
  const pose: Fields = { ...value };
  if (typeOf && Object.getPrototypeOf(value) !== Object.prototype) {
    addType(pose, value, node, typeOf);
  }
  return pose;
}

export function capture(
  node: Node,
  value: unknown,
  extent: Extent,
  how: Capturing,
  before?: unknown,
): unknown {
  if (!isObject(value)) return value;
  if (extent === "owned" && !node.owned) return undefined;
  if ("item" in node) return captureEach(node, value, extent, how, before as Collection);
  // A plain object of primitives is its own pose, so one that stood still needs no copy.
  const isLeaf = before && !node.children.length && kindOf(value) === OBJECT;
  if (isLeaf && how.isSame?.(value, before)) return before;
  const pose = fieldsOf(node, value, how.typeOf);
  if (extent === "detached") {
    for (const name in pose) if (isObject(fieldOf(pose, name))) pose[name] = undefined;
  }
  for (const [name, child] of node.children) {
    // From the value, where it may be a getter.
    if (!(name in value)) continue;
    const old = (before as Fields | undefined)?.[name];
    pose[name] = capture(child, (value as Fields)[name], extent, how, old);
  }
  return before && how.isSame?.(pose, before) ? before : pose;
}
