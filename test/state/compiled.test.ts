import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { plain } from "../../src/sim/index.ts";
import { COMPILE_AFTER_USES, MAX_SHAPES } from "../../src/sim/state/plain/compiler.ts";
import { plainStore } from "../../src/sim/state/plain/plain.ts";
import { bytesOf, failure, sameBytes } from "./support.ts";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const objectOf = (keys, value) => Object.fromEntries(keys.map((key, i) => [key, value(i)]));

/** A store that has code for each list of keys. */
function warmed(shapes, options = {}) {
  const store = plain({ ...options, compile: true });
  for (const keys of shapes) store.hash(times(COMPILE_AFTER_USES, () => objectOf(keys, () => 0.5)));
  return store;
}

/** Counts the attempts to generate code until the test ends. */
function watchGeneration(allowed = true) {
  const { Function: Real } = globalThis;
  function generate(...source) {
    if (!allowed) throw new EvalError("Refused.");
    return new Real(...source);
  }
  const spy = vi.spyOn(globalThis, "Function").mockImplementation(generate);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

const SHAPES = [
  ["x"],
  ["x", "y"],
  ["y", "x"],
  ["x", "y", "hp"],
  ["0", "7", "constructor"],
  ["x", "__proto__"],
  ['"]);throw 1;//', "`$&\\", "\u2028\ud800", ""],
  ...[30, 31, 32].map((count) => times(count, (i) => `k${i}`)),
];
const shared = { x: 1, y: 2 };
const FIELDS = [1.5, 7, -0, NaN, "text", 3n, true, null, undefined, shared, [1], new Map()];
const ODD_ITEMS = [null, 5, "x", {}, [1, 2], shared, Object.assign(Object.create(null), shared)];

/** Runs of one shape, long enough to be folded, with other things in between and in their fields. */
const anyItems = fc
  .array(
    fc.record({
      keys: fc.constantFrom(...SHAPES),
      count: fc.oneof(fc.nat(20), fc.nat(700)),
      fields: fc.subarray(FIELDS, { minLength: 1, maxLength: 3 }),
      odd: fc.subarray(ODD_ITEMS, { maxLength: 2 }),
      hole: fc.boolean(),
    }),
    { maxLength: 4 },
  )
  .map((runs) => {
    const items = [];
    for (const { keys, count, fields, odd, hole } of runs) {
      const run = times(count, (n) => objectOf(keys, (i) => fields[(n + i) % fields.length]));
      items.push(...run, ...run.slice(0, 2), ...odd);
      if (hole) items.length++;
    }
    return items;
  });

test("generated code gives the hashes and the copies that the walkers do", () => {
  const store = warmed(SHAPES);
  fc.assert(
    fc.property(anyItems, fc.nat(2100), (items, padding) => {
      const byId = new Map(items.slice(0, 50).entries());
      const state = {
        padding: Array(padding).fill(1),
        deep: [[...Array(padding % 61), items]],
        byId,
      };
      state.self = { x: state, y: items };
      expect(store.hash(state)).toBe(plainStore.hash(state));
      const made = store.copy(state);
      // Bytes also say which objects are shared.
      expect(sameBytes(bytesOf(plainStore, made), bytesOf(plainStore, state))).toBe(true);
      const originals = new Set([shared, ...items.filter((it) => Object(it) === it)]);
      expect(made.self.y.some((it) => originals.has(it) || originals.has(it?.x))).toBe(false);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("an instance with a compiled shape's keys stays an instance, or is refused", () => {
  class Point {
    x = 1;
    y = 2;
  }
  const state = [...times(40, (x) => ({ x, y: 0 })), new Point()];
  const options = { classes: { Point } };
  const store = warmed([["x", "y"]], options);
  expect(store.copy(state).at(-1)).toBeInstanceOf(Point);
  expect(store.hash(state)).toBe(plain(options).hash(state));
  for (const walk of ["copy", "hash"]) {
    expect(failure(() => warmed([["x", "y"]])[walk](state))).toMatch(
      /\[40\] is an instance of Point/,
    );
  }
});

test("a root with a compiled shape still leaves its caches out", () => {
  const store = warmed([["x", "y"]], { caches: ["y"] });
  expect(store.copy({ x: 1, y: 2 })).toEqual({ x: 1 });
  expect(store.hash({ x: 1, y: 2 })).toBe(store.hash({ x: 1, y: 3 }));
});

test("code is generated once for a common shape, and only when asked for", () => {
  const generation = watchGeneration();
  const state = times(3 * COMPILE_AFTER_USES, (x) => ({ x, rare: x ? 0 : { once: 1 } }));
  for (const store of [plainStore, plain({})]) store.hash(store.copy(state));
  expect(generation).not.toHaveBeenCalled();
  const store = plain({ compile: true });
  store.hash(store.copy(state));
  expect(generation).toHaveBeenCalledOnce();
  // Shapes are forgotten rather than kept without limit.
  store.hash(times(MAX_SHAPES + 1, (i) => ({ [`id${i}`]: 1 })));
  expect(store.hash(state)).toBe(plainStore.hash(state));
  expect(generation).toHaveBeenCalledTimes(2);
});

test("where generated code is forbidden it is tried once, and the results are the same", () => {
  const generation = watchGeneration(false);
  const store = warmed(SHAPES);
  const state = times(1000, (x) => ({ x, y: 0.5 }));
  expect([store.copy(state), store.hash(state)]).toEqual([state, plainStore.hash(state)]);
  expect(generation).toHaveBeenCalledOnce();
});
