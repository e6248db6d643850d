import { digest } from "../base/digest.ts";
import { fail } from "../base/error.ts";
import { itemsOf } from "../sim/constants.ts";
import type { Module, Rapier } from "./engine.ts";
import { mergePieces } from "./scenery-pieces.ts";
import { handleAt, SceneryShapes } from "./scenery-shapes.ts";

/** For each build of Rapier, by id: all the scenery that some level still holds. */
const known = new WeakMap<object, Map<number, WeakRef<Scenery>>>();

function leadsTo(level: unknown, wanted: object): boolean {
  const reached = new Set<object>([[level]]);
  for (const object of reached) {
    for (const item of itemsOf(object)) {
      if (item === wanted) return true;
      if (typeof item === "object" && item) reached.add(item);
    }
  }
  return false;
}

/** Fixed geometry that lives in a level. A store's `scenery` makes it, and its `create` takes it. */
export class Scenery {
  /** The handle of each piece's collider, in every world. Pieces that were merged share one. */
  readonly colliders: readonly number[];
  /** @internal A hash of the geometry, by which a saved world names it. */
  readonly id: number;
  readonly #shapes: SceneryShapes;
  readonly #levels = new WeakSet<object>();

  private constructor(id: number, colliders: readonly number[], shapes: SceneryShapes) {
    this.id = id;
    this.colliders = Object.freeze(colliders);
    this.#shapes = shapes;
  }

  /** @internal Equal pieces give the same object, so the rooms that play one map share it. */
  static of(rapier: Module, pieces: readonly Rapier.ColliderDesc[]): Scenery {
    const { merged, places } = mergePieces(rapier, pieces);
    const shapes = new SceneryShapes(rapier, merged);
    const id = digest([digest(shapes.source), ...places]);
    const twin = Scenery.find(rapier, id);
    if (twin) {
      // The hash is not a secure one, and a map may come from a player.
      if (twin.#shapes.equals(shapes)) return twin;
      fail("bad_option", "Other scenery in this process has the same hash. Change the map.");
    }
    // Built at once, so that a map which Rapier refuses is refused with its payload.
    shapes.acquire().release();
    const scenery = new Scenery(id, places.map(handleAt), shapes);
    const others = [...(known.get(rapier.World) ?? [])].filter(([, other]) => other.deref());
    known.set(rapier.World, new Map(others).set(id, new WeakRef(scenery)));
    return scenery;
  }

  /** @internal */
  static find(rapier: Module, id: number): Scenery | undefined {
    return known.get(rapier.World)?.get(id)?.deref();
  }

  /** @internal */
  get shapes(): SceneryShapes {
    return this.#shapes;
  }

  /** @internal */
  isIn(level: unknown): boolean {
    if (this.#levels.has(level as object)) return true;
    if (!leadsTo(level, this)) return false;
    this.#levels.add(level as object);
    return true;
  }
}
