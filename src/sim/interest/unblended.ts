import type { Fields } from "../state/plain/kinds.ts";
import { isTable } from "../state/slab/cursor.ts";
import { emptyLike, fieldsOf, rebuild } from "../view/pose.ts";
import { samePrototype, withType } from "../view/pose-types.ts";
import { collectionIn, forEachEntity, type Located } from "./entities.ts";
import { type Area, isNear, type Place, widened } from "./near.ts";

/** A copy of `holder`, as shallow as can be, that has `value` at the end of `path`. */
function replaced(holder: unknown, [field, ...rest]: readonly string[], value: unknown): unknown {
  if (field === undefined) return value;
  const fields = fieldsOf({ numbers: [] }, holder as object, samePrototype);
  fields[field] = replaced((holder as Fields)[field], rest, value);
  return withType(fields);
}

/** An array's indices shift, so its entity is known by its `id`, or else by where it stands. */
const identityOf = (item: unknown, { x, y, z }: Place): unknown =>
  (item as Fields).id ?? x + Math.PI * y + Math.E * (z ?? 0);

/** Takes what is far out of a collection that the view does not blend. */
export class Unblended {
  readonly #located: Located;
  #shown = new Set<unknown>();
  /** The last result, which holds until the state changes. */
  #last: { readonly whole: object; readonly near: unknown } | undefined;

  constructor(located: Located) {
    this.#located = located;
  }

  changed(): void {
    this.#last = undefined;
  }

  /** Gives a state like `state`, which it leaves as it is. */
  cutFrom(state: unknown, area: Area | null): unknown {
    const whole = collectionIn(this.#located, state);
    if (!whole) return state;
    if (this.#last?.whole !== whole) this.#last = { whole, near: this.#cut(whole, area) };
    return replaced(state, this.#located.path, this.#last.near);
  }

  #cut(whole: object, area: Area | null): unknown {
    const entries: [unknown, unknown][] = [];
    const before = this.#shown;
    const shown = new Set<unknown>();
    if (area) {
      const outer = widened(area);
      const [isArray, isRows] = [Array.isArray(whole), isTable(whole)];
      forEachEntity(
        this.#located,
        whole,
        (place, item, key) => {
          if (!isNear(outer, place)) return;
          const id = isArray ? identityOf(item, place) : key;
          if (!(isNear(area, place) || before.has(id))) return;
          shown.add(id);
          entries.push([key, isRows ? { ...(item as object) } : item]);
        },
        outer,
      );
    }
    this.#shown = shown;
    return rebuild(emptyLike(whole, samePrototype), entries);
  }
}
