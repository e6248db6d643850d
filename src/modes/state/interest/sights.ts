import { fail } from "../../../base/error.ts";
import type { Interest } from "../../../sim/interest/declaration.ts";
import { collectionIn, type Located } from "../../../sim/interest/entities.ts";
import type { Area } from "../../../sim/interest/near.ts";
import type { Fields } from "../../../sim/state/plain/kinds.ts";
import type { SharedTrees } from "../room/shared-trees.ts";
import type { Rounding } from "../wire/precision.ts";
import { Entities, type Entity, kindOfCollection, TABLE } from "./entities.ts";
import { overlapMostly, reselect, type Selection, select } from "./selection.ts";

/** What a viewer holds of one collection. */
export interface Held {
  readonly of: Entities;
  readonly scan: number;
  readonly selection: Selection;
}

/** What a viewer is near on one frame. */
export interface Sight {
  readonly area: Area | null;
  /** For each collection that `interest` names, if the state has it. */
  readonly held: readonly (Held | undefined)[];
}

/** Whether the viewer had an entity of the collection at this place in `interest`. */
export type WasHeld = (collection: number, entity: Entity) => boolean;

/** Finds what each viewer is near, in one frame after another. */
export class Sights {
  readonly #interest: Interest;
  readonly #trees: SharedTrees;
  readonly #rounding: Rounding;
  #collections: (Entities | undefined)[] = [];

  constructor(interest: Interest, trees: SharedTrees, rounding: Rounding) {
    this.#interest = interest;
    this.#trees = trees;
    this.#rounding = rounding;
  }

  /** Goes on to the frame that `trees` has opened. Runs game code. */
  open(state: unknown): void {
    const before = this.#collections;
    // After a throw, nothing that was half updated is used again.
    this.#collections = [];
    this.#collections = this.#interest.collections.map((located, i) => {
      const collection = collectionIn(located, state);
      if (!collection) return undefined;
      const kind = kindOfCollection(located, collection);
      const rounding = this.#roundingAt(located, kind, state);
      const kept = before[i];
      const entities =
        kept?.kind === kind ? kept : new Entities(located, kind, rounding, this.#trees);
      entities.update(collection);
      return entities;
    });
  }

  /** `before` says which entities stay that are only within the margin. */
  of(area: Area | null, before: Sight | WasHeld | undefined): Sight {
    const last = typeof before === "object" ? before : undefined;
    const from = last?.area;
    const held = this.#collections.map((of, i) => {
      if (!of) return undefined;
      const had = last?.held[i];
      const wasHeld = (entity: Entity): boolean =>
        typeof before === "function" ? before(i, entity) : !!had?.selection.has(entity);
      const follows = had?.of === of && had.scan === of.scan - 1;
      const selection =
        follows && from && area && overlapMostly(from, area)
          ? reselect(of, had.selection, from, area, this.#trees.known)
          : select(of, area, wasHeld);
      return { of, scan: of.scan, selection };
    });
    return { area, held };
  }

  #roundingAt({ path, name }: Located, kind: number, state: unknown): Rounding {
    let holder = state as Fields;
    for (const field of path) {
      if (!Object.keys(holder).includes(field)) {
        fail("bad_game", `In state mode, ${name} must name fields of the state, and no getter.`);
      }
      holder = holder[field] as Fields;
    }
    // A slab's tables are sent without their names.
    const fields = kind === TABLE ? path.slice(0, -1) : path;
    return fields.reduce((outer, field) => outer.under(field), this.#rounding);
  }
}
