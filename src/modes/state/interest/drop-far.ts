import type { Interest } from "../../../sim/interest/declaration.ts";
import { collectionIn, forEachEntity } from "../../../sim/interest/entities.ts";
import { type Area, isNear } from "../../../sim/interest/near.ts";
import type { Fields } from "../../../sim/state/plain/kinds.ts";
import { isTable } from "../../../sim/state/slab/cursor.ts";

/** Takes what is far out of `state`. It has no margin and no index, which a replay's one viewer does not need. */
export function dropFar(interest: Interest, state: unknown, area: Area | null): void {
  for (const located of interest.collections) {
    const collection = collectionIn(located, state);
    if (!collection) continue;
    const near = new Set<number>();
    forEachEntity(located, collection, (place, _item, _key, index) => {
      if (area && isNear(area, place)) near.add(index);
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
  }
}
