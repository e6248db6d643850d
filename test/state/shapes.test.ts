import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { plainStore } from "../../src/sim/state/plain/plain.ts";
import { shapeOf } from "../support/graphs.ts";
import { referenceHash } from "./reference-hash.ts";
import "./support.ts";

const KEYS = ["x", "y", "hp", "0", "7", "", "constructor", "__proto__"];
const VALUES = [1.5, 7, -0, NaN, "", "text", 3n, true, false, null, undefined];

/** Short objects, and those about as long as the hash takes in one piece. */
const anyObject = fc.record({
  keys: fc.shuffledSubarray(KEYS, { maxLength: 4 }),
  moreKeys: fc.oneof(
    fc.nat(20),
    fc.integer({ min: 27, max: 33 }),
    fc.integer({ min: 57, max: 64 }),
  ),
  values: fc.shuffledSubarray(VALUES, { minLength: 1, maxLength: 3 }),
  children: fc.oneof(fc.constant([]), fc.array(fc.nat(), { maxLength: 3 })),
  isBare: fc.nat(9).map((it) => !it),
});

/** Each object may hold earlier ones, so some are shared. */
function stateOf(objects) {
  const all = [];
  for (const { keys, moreKeys, values, children, isBare } of objects) {
    const names = [...keys, ...Array.from({ length: moreKeys }, (_, i) => `k${i}`)];
    const entries = names.map((key, i) => [key, values[i % values.length]]);
    for (const at of entries.length ? children : []) {
      entries[at % entries.length][1] = all[at % Math.min(6, all.length)];
    }
    const object = Object.fromEntries(entries);
    all.push(isBare ? Object.setPrototypeOf(object, null) : object);
  }
  return { all, byId: new Map(all.slice(0, 9).entries()) };
}

const anyObjects = fc.array(anyObject, { maxLength: 80, size: "max" });

test("objects of many shapes have the same hash in whatever order they are met", () => {
  fc.assert(
    fc.property(anyObjects, (objects) => {
      const state = stateOf(objects);
      expect(plainStore.hash(state)).toBe(referenceHash(state));
    }),
    { numRuns: 100 },
  );
});

test.each([
  ["a new engine", () => {}],
  ["Node 20", undefined],
])("on %s, a copy of objects of many shapes is exact and shares nothing", async (_, groupBy) => {
  const own = Object.getOwnPropertyDescriptor(Object, "groupBy");
  onTestFinished(() => {
    delete Object.groupBy;
    if (own) Object.defineProperty(Object, "groupBy", own);
  });
  Object.defineProperty(Object, "groupBy", { value: groupBy, configurable: true });
  const { copy } = plainStore;
  fc.assert(
    fc.property(anyObjects, (objects) => {
      const state = stateOf(objects);
      // With the original after it, any object that the two share would change the shape.
      expect(shapeOf([copy(state), state])).toBe(shapeOf([stateOf(objects), state]));
    }),
    { numRuns: 30 },
  );
});
