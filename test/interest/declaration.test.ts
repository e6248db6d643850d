import { expect, test } from "vitest";
import { defineGame, interest, slab, table } from "../../src/sim/index.ts";
import { collectionIn, forEachEntity } from "../../src/sim/interest/entities.ts";
import { isNear } from "../../src/sim/interest/near.ts";

const around = () => ({ x: 0, y: 0, radius: 5 });

function nearKeys(of, state) {
  const declared = interest({ around, of });
  const area = declared.areaOf(state, null);
  const keys = [];
  for (const located of declared.collections) {
    const collection = collectionIn(located, state);
    if (!collection) continue;
    forEachEntity(located, collection, (place, _, key) => isNear(area, place) && keys.push(key));
  }
  return keys;
}

test.each([
  ["on the edge", {}, { x: 3, y: 4 }, true],
  ["past the edge", {}, { x: 3, y: 4.01 }, false],
  ["reaching in by its own radius", {}, { x: 6, y: 8, radius: 5 }, true],
  ["of infinite radius", {}, { x: 1e9, y: 0, radius: Infinity }, true],
  ["high above a circle", {}, { x: 0, y: 0, z: 99 }, true],
  ["high above a sphere", { z: 0 }, { x: 0, y: 0, z: 5.1 }, false],
  ["with no height, under a sphere", { z: 99 }, { x: 0, y: 0 }, true],
  ["at NaN", { radius: Infinity }, { x: NaN, y: 0 }, false],
  ["by an area at NaN", { x: NaN }, { x: 0, y: 0 }, false],
  ["by an area of negative radius", { radius: -5 }, { x: 1, y: 0 }, false],
])("whether an entity %s is near", (_, area, place, expected) => {
  expect(isNear({ ...around(), ...area }, place)).toBe(expected);
});

test("entities are found in Maps, arrays, objects and tables, at any depth", () => {
  const colony = slab({ ants: table(4, { x: "f32", y: "f32" }) }).create();
  const [, ant] = [9, 1].map((x) => colony.ants.spawn({ x }));
  const [near, far] = [1, 9].map((x) => ({ x, y: 0 }));
  const state = {
    map: new Map(Object.entries({ far, near })),
    list: [null, far, near, { ...near, carried: true }],
    byName: { a: far, b: near },
    deep: { colony },
    absent: null,
  };
  const at = (item) => (item.carried ? null : item);
  const of = { map: at, list: at, byName: at, deep: { colony: { ants: at } }, absent: at };
  expect(nearKeys(of, state)).toEqual(["near", 2, "b", ant]);
  expect(nearKeys(at, [far, near])).toEqual([1]);
});

test("a mistake in the declaration is named", () => {
  const of = { cells: (cell) => cell };
  const areaOf = (area) => () => interest({ around: () => area, of }).areaOf({}, null);
  const game = {
    name: "a",
    version: 1,
    tickRate: 1,
    maxPlayers: 1,
    input: {},
    setup() {},
    step() {},
  };
  expect(() => interest({ of })).toThrow("game.interest.around must be a function");
  expect(() => interest({ around, of: {} })).toThrow("game.interest.of must name a collection");
  expect(() => interest({ around, of: { cells: true } })).toThrow("game.interest.of.cells must be");
  expect(() => defineGame({ ...game, interest: { around, of } })).toThrow("a call of interest()");
  expect(() => nearKeys(of, { cells: new Set() })).toThrow("of.cells must name a Map, an array");
  expect(() => nearKeys(of, { cells: [{ left: 0 }] })).toThrow(
    "of.cells needs numbers for x and y",
  );
  expect(areaOf({ x: 0, y: 0 })).toThrow("around needs a radius");
  expect(areaOf({ x: 0, y: 0, radius: "5" })).toThrow("a radius that is not a number");
  expect(areaOf(undefined)()).toBe(null);
});
