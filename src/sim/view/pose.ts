// A pose is what is kept of a frame for drawing it later: shallow copies of the objects that blend.
// All else is left where it is, so the cost follows what blends and not the size of the state.
import { fail } from "../../base/error.ts";
import type { Fields } from "../state/plain-kinds.ts";
import type { EachNode, Node } from "./spec.ts";

export interface Entity {
  readonly key: unknown;
  readonly owner: number | null | undefined;
  readonly pose: Fields;
}

/** The pose of a collection: its entities by id. */
export class EntityMap extends Map<unknown, Entity> {
  /** Makes a collection of the kind that this was taken from. */
  rebuild!: (entries: [unknown, unknown][]) => unknown;
}

const toArray: EntityMap["rebuild"] = (entries) => entries.map(([, item]) => item);
const toMap: EntityMap["rebuild"] = (entries) => new Map(entries);
const toObject: EntityMap["rebuild"] = (entries) => Object.fromEntries(entries);

function captureEach(node: EachNode, collection: object, ownedOnly: boolean): EntityMap {
  const entities = new EntityMap();
  const isObject = !(Array.isArray(collection) || collection instanceof Map);
  entities.rebuild = isObject ? toObject : Array.isArray(collection) ? toArray : toMap;
  const entries = isObject
    ? Object.entries(collection)
    : (collection as Map<unknown, unknown>).entries();
  for (const [key, item] of entries) {
    // An empty place in a list of seats stays one.
    const id = item && node.id ? node.id(item, key) : item ? key : `empty ${key}`;
    if (entities.has(id))
      fail("bad_game", `${node.path}.id gives two entities the id ${String(id)}.`);
    const owner = item ? node.owner?.(item, key) : undefined;
    entities.set(id, {
      key,
      owner,
      pose: capture(node.item, item, ownedOnly && !node.owner) as Fields,
    });
  }
  return entities;
}

/** With `ownedOnly`, leaves out what is never drawn in the past. */
export function capture(node: Node, value: unknown, ownedOnly: boolean): unknown {
  if (typeof value !== "object" || !value) return value;
  if (ownedOnly && !node.owned) return undefined;
  if ("item" in node) return captureEach(node, value, ownedOnly);
  const pose: Fields = { ...value };
  for (const [name, child] of node.children) {
    // From the value, where it may be a getter.
    if (name in value) pose[name] = capture(child, (value as Fields)[name], ownedOnly);
  }
  return pose;
}
