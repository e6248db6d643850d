import type { Interest } from "../../../sim/interest/declaration.ts";
import { collectionIn, forEachEntity } from "../../../sim/interest/entities.ts";
import { type Area, isNear, widened } from "../../../sim/interest/near.ts";
import type { Fields } from "../../../sim/state/plain/kinds.ts";
import { isTable } from "../../../sim/state/slab/cursor.ts";
import { nameInArray } from "./entities.ts";

/** For each collection, the entities that a viewer has. */
export type Kept = readonly ReadonlySet<unknown>[];

/** Takes what is far out of `state`, with no index, which one viewer alone does not need. */
export function dropFar(interest: Interest, state: unknown, area: Area | null, before: Kept): Kept {
  const outer = area && widened(area);
  return interest.collections.map((located, i) => {
    const kept = new Set<unknown>();
    const collection = collectionIn(located, state);
    if (!collection) return kept;
    const near = new Set<number>();
    forEachEntity(located, collection, (place, item, key, index) => {
      if (!(outer && isNear(outer, place))) return;
      const name = Array.isArray(collection) ? nameInArray(item, place) : key;
      if (!(isNear(area, place) || before[i]?.has(name))) return;
      near.add(index);
      kept.add(name);
    });
    const isFar = (_: unknown, index: number): boolean => !near.has(index);
    if (collection instanceof Map) {
      for (const key of [...collection.keys()].filter(isFar)) collection.delete(key);
    } else if (Array.isArray(collection)) {
      for (const [to, from] of [...near].entries()) collection[to] = collection[from];
      collection.length = near.size;
    } else if (isTable(collection)) collection.despawnWhere((row) => !near.has(row));
    else
      for (const key of Object.keys(collection).filter(isFar)) delete (collection as Fields)[key];
    return kept;
  });
}
