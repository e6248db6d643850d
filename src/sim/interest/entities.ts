// Walks the entities of a collection that `interest` names, whatever kind of collection it is.
import { fail } from "../../base/error.ts";
import type { Fields } from "../state/plain/kinds.ts";
import { isTable, rowCursorOf } from "../state/slab/cursor.ts";
import { type Area, copyPlace, isApart, type Place } from "./near.ts";

/** One entry of `interest`'s `of`. */
export interface Located {
  /** The fields that lead from the state to the collection. */
  readonly path: readonly string[];
  /** For messages, as `game.interest.of.cells`. */
  readonly name: string;
  locate(item: unknown, key: unknown): Place | null | undefined;
}

/**
 * `key` is a Map's or an object's key, an array's index or a row's handle, and `index` the entity's
 * position in its collection. A table's `item` holds only during the call.
 */
export type Visit = (place: Place, item: unknown, key: unknown, index: number) => void;

/**
 * The collection in this state, or undefined while the state has none.
 *
 * @throws `bad_game` if something else is there.
 */
export function collectionIn({ path, name }: Located, state: unknown): object | undefined {
  let value = state;
  for (const field of path) value = (value as Fields | null | undefined)?.[field];
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "object" || value instanceof Set || ArrayBuffer.isView(value)) {
    fail("bad_game", `${name} must name a Map, an array, a slab's table or an object of entities.`);
  }
  return value as object;
}

/**
 * Visits, in order, each entity that has a place. An empty item has none. With `within`, it passes
 * over those that are {@link isApart} from that area, at a fraction of the cost.
 *
 * @throws `bad_game` if the game gives something else for a place.
 */
export function forEachEntity(
  { locate, name }: Located,
  collection: object,
  visit: Visit,
  within?: Area,
): void {
  const what = `The place from ${name}`;
  let index = 0;
  const each = (item: unknown, key: unknown): void => {
    const place = item === undefined || item === null ? item : locate(item, key);
    if (place !== undefined && place !== null && !(within && isApart(within, place))) {
      visit(copyPlace(what, place), item, key, index);
    }
    index++;
  };
  if (collection instanceof Map) collection.forEach(each);
  else if (Array.isArray(collection))
    while (index < collection.length) each(collection[index], index);
  else if (isTable(collection)) {
    const rowAt = rowCursorOf(collection);
    for (const { count } = collection; index < count; ) {
      const row = rowAt(index);
      each(row, row.handle);
    }
  } else for (const key of Object.keys(collection)) each((collection as Fields)[key], key);
}
