import { fail } from "../../base/error.ts";
import { aFunction, anObject, check, checkFields, either } from "../../base/validate.ts";
import type { GameTypes, Player } from "../game-types.ts";
import type { Interest } from "./declaration.ts";
import type { Located } from "./entities.ts";
import { type Area, checkPlace, type Place } from "./near.ts";
import { PageViewpoint } from "./viewpoint.ts";

/** Where an entity is. With null it is nowhere, and so near no one. */
type Locate<Item, Key> = (item: Item, key: Key) => Place | null | undefined;

/** Where the entities of a `T` are, in the shape of `T`. What is left out is near everyone. */
export type Places<T> = [T] extends [ReadonlyMap<infer Key, infer Item>]
  ? Locate<NonNullable<Item>, Key>
  : [T] extends [{ handleAt(row: number): number } & Iterable<infer Row>]
    ? Locate<Readonly<Row>, number>
    : [T] extends [readonly (infer Item)[]]
      ? Locate<NonNullable<Item>, number>
      : [T] extends [ReadonlySet<unknown> | ArrayBufferView]
        ? never
        : [T] extends [object]
          ? string extends keyof T
            ? Locate<NonNullable<T[keyof T]>, string>
            : number extends keyof T
              ? Locate<NonNullable<T[keyof T]>, string>
              : { readonly [Field in keyof T]?: Places<NonNullable<T[Field]>> }
          : never;

export interface InterestOptions<State, Data = unknown> {
  /** What a player, or with null every spectator, is near. Null is nothing. It must only read. */
  around(state: State, player: Player<GameTypes & { data: Data }> | null): Area | null | undefined;
  /** The collections of which only what is near matters, each with where an entity of it is. */
  readonly of: Places<State>;
}

function collectionsOf(spec: unknown, path: string[]): Located[] {
  const name = ["game.interest.of", ...path].join(".");
  check("bad_game", name, spec, either(aFunction, anObject));
  if (typeof spec === "function") return [{ path, name, locate: spec as Located["locate"] }];
  const fields = Object.entries(spec as object).filter(([, child]) => child !== undefined);
  if (!fields.length) fail("bad_game", `${name} must name a collection of the state.`);
  return fields.flatMap(([field, child]) => collectionsOf(child, [...path, field]));
}

/**
 * Says where things are, and what each player is near. Of those collections, `room.view()` holds
 * only what is near, and in state mode the room sends only that.
 *
 * @throws `bad_game`, naming the field.
 * @example
 * interest: interest<State>({
 *   around(state, player) {
 *     const ship = player && state.ships.get(player.id);
 *     return ship && { x: ship.x, y: ship.y, radius: 800 };
 *   },
 *   of: { ships: (ship) => ship, rocks: (rock) => rock.position },
 * })
 */
export function interest<State, Data = unknown>(
  options: InterestOptions<State, Data>,
): Interest<State> {
  checkFields("bad_game", "game.interest", options, {
    around: aFunction,
    of: either(anObject, aFunction),
  });
  const declared: Interest<State> = {
    collections: collectionsOf(options.of, []),
    areaOf(state, player) {
      const area = options.around(state as State, player as never);
      if (area === undefined || area === null) return null;
      const what = "The area from game.interest.around";
      checkPlace(what, area);
      const { x, y, z, radius } = area;
      if (radius === undefined) fail("bad_game", `${what} needs a radius.`);
      return { x, y, z, radius };
    },
    viewpoint: (viewer, effects) => new PageViewpoint(declared, viewer, effects),
  };
  return declared;
}
