// A pose is what is kept of a frame for drawing it later: shallow copies of the objects that blend.
// All else is left where it is, so the cost follows what blends and not the size of the state.
import { fail } from "../../base/error.ts";
import type { Fields } from "../state/plain/kinds.ts";
import { DrawnTable, isTable, rowsOf } from "./drawn-table.ts";
import type { EachNode, Node } from "./spec.ts";

export interface Entity {
  readonly key: unknown;
  readonly owner: number | undefined;
  readonly pose: Fields;
}

/** The pose of a collection. */
export interface Collection {
  /** What the collection was; for a slab's table, the names of its columns. */
  readonly kind: "array" | "map" | "object" | readonly string[];
  /** By id. */
  readonly entities: Map<unknown, Entity>;
}

/**
 * - `all`: every field of the objects that blend.
 * - `owned`: only what may be drawn in the past.
 * - `detached`: plain data that shares nothing with the state. Where an object that does not blend
 *   would be, it has `undefined`.
 */
export type Extent = "all" | "owned" | "detached";

export const isObject = (value: unknown): value is object => Object(value) === value;

/** Makes a collection of the kind that a pose was taken from. */
export function rebuild({ kind }: Collection, entries: [unknown, unknown][]): unknown {
  if (kind === "array") return entries.map(([, item]) => item);
  if (kind === "map") return new Map(entries);
  return kind === "object" ? Object.fromEntries(entries) : new DrawnTable(kind, entries);
}

function open(collection: object): [Collection["kind"], Iterable<[unknown, unknown]>] {
  if (Array.isArray(collection)) return ["array", collection.entries()];
  if (collection instanceof Map) return ["map", collection];
  if (isTable(collection)) return [Object.keys(collection.columns), rowsOf(collection)];
  return ["object", Object.entries(collection)];
}

function captureEach(node: EachNode, collection: object, extent: Extent): Collection {
  const [kind, entries] = open(collection);
  const entities = new Map<unknown, Entity>();
  const itemExtent = extent === "owned" && node.owner ? "all" : extent;
  for (const [key, item] of entries) {
    // An empty place in a list of seats stays one.
    const id = item && node.id ? node.id(item, key) : item ? key : `empty ${key}`;
    if (entities.has(id)) {
      fail("bad_game", `${node.path}.id gives two entities the id ${String(id)}.`);
    }
    if (extent === "detached" && (isObject(id) || isObject(key))) {
      fail("bad_game", `${node.path} needs keys and ids that are not objects, to be rewound.`);
    }
    const owner = item ? node.owner?.(item, key) : undefined;
    entities.set(id, {
      key,
      owner: typeof owner === "number" ? owner : undefined,
      pose: capture(node.item, item, itemExtent) as Fields,
    });
  }
  return { kind, entities };
}

export function capture(node: Node, value: unknown, extent: Extent): unknown {
  if (!isObject(value)) return value;
  if (extent === "owned" && !node.owned) return undefined;
  if ("item" in node) return captureEach(node, value, extent);
  const pose: Fields = { ...value };
  if (extent === "detached") {
    for (const name in pose) if (isObject(pose[name])) pose[name] = undefined;
  }
  for (const [name, child] of node.children) {
    // From the value, where it may be a getter.
    if (name in value) pose[name] = capture(child, (value as Fields)[name], extent);
  }
  return pose;
}
