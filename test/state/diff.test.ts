import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { loadDigest } from "../../src/base/digest.ts";
import { differences } from "../../src/sim/state/diff.ts";
import { plainStore } from "../../src/sim/state/plain/plain.ts";

beforeAll(loadDigest);

const lines = (a, b, limit?) =>
  differences(a, b, limit).map((found) => `${found.path}: ${found.a} | ${found.b}`);

class Ship {
  x: number;
  constructor(x) {
    this.x = x;
  }
}

test.each([
  [
    { players: new Map([[3, { x: 1 }]]) },
    { players: new Map([[3, { x: 2 }]]) },
    ["state.players.get(3).x: 1 | 2"],
  ],
  [new Map([["a", { x: 1 }]]), new Map(), ['state.get("a"): { x: 1 } | (missing)']],
  [new Set([1, 2]), new Set([1]), ["state.has(2): true | false"]],
  [new Set([1, 2]), new Set([2, 1]), ["state: 1 comes before 2 | 2 comes before 1"]],
  [new Set([{ x: 1 }]), new Set([{ x: 2 }]), ["state.keys()[0].x: 1 | 2"]],
  [new Map([[{}, 1]]), new Map([[{}, 2]]), ["state.values()[0]: 1 | 2"]],
  [{ x: 1, y: 1 }, { y: 1, x: 1 }, ['state: "x" comes before "y" | "y" comes before "x"']],
  [{ "a b": undefined }, {}, ['state["a b"]: undefined | (missing)']],
  [[1], [1, 2n], ["state.length: 1 | 2", "state[1]: (missing) | 2n"]],
  [new Array(1), [undefined], ["state[0]: (missing) | undefined"]],
  [0, -0, ["state: 0 | -0"]],
  [Float32Array.of(NaN, 0), Float32Array.of(NaN, -0), ["state[1]: 0 | -0"]],
  [Int8Array.of(1), Uint8Array.of(1), ["state: Int8Array(1) | Uint8Array(1)"]],
  [Uint8Array.of(1).buffer, Uint8Array.of(2).buffer, ["state[0]: 1 | 2"]],
  [new Date(1), new Date(2), ["state.getTime(): 1 | 2"]],
  [new Ship(1), new Ship(2), ["state.x: 1 | 2"]],
  [new Ship(1), { x: 1 }, ["state: Ship { x: 1 } | { x: 1 }"]],
  [`${"a".repeat(500)}b`, `${"a".repeat(500)}c`, ['state.slice(492): "aaaaaaaab" | "aaaaaaaac"']],
  [[NaN, new Ship(1)], [NaN, new Ship(1)], []],
])("names the place and both values: case %#", (a, b, expected) => {
  expect(lines(a, b)).toEqual(expected);
});

test("finds a difference exactly when the hash does", () => {
  // Few distinct values, so that equal and nearly equal pairs are common.
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(0, -0, NaN, "0", 0n, null, undefined),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("x", "y"), tie("value")),
      fc.array(tie("value"), { maxLength: 2 }).map((items) => new Set(items)),
      fc.array(fc.tuple(tie("value"), tie("value")), { maxLength: 2 }).map((all) => new Map(all)),
    ),
  }));
  const agrees = (a, b) =>
    (differences(a, b).length === 0) === (plainStore.hash(a) === plainStore.hash(b));
  fc.assert(
    fc.property(value, value, (a, b) => agrees(a, b) && agrees(a, plainStore.copy(a))),
    { seed: 1, numRuns: 5000 },
  );
});

test("cycles end, and differ by their length", () => {
  const ring = (length) => {
    const nodes = Array.from({ length }, () => ({ next: {} }));
    for (const [i, node] of nodes.entries()) node.next = nodes[(i + 1) % length];
    return nodes[0];
  };
  expect(lines(ring(3), ring(3))).toEqual([]);
  expect(lines(ring(1), ring(2))).toEqual(["state.next: (a cycle, 1 up) | { next: Object }"]);
});

test("a shared object is walked once, and equals its copy", () => {
  const tower = (leaf) => Array.from({ length: 200 }).reduce((below) => [below, below], leaf);
  expect(differences(tower({ x: 1 }), tower({ x: 2 }))).toHaveLength(1);
  const shared = { x: 1 };
  expect(lines([shared, shared], [{ x: 1 }, { x: 1 }])).toEqual([]);
  expect(lines([shared, shared], [{ x: 1 }, { x: 2 }])).toEqual(["state[1].x: 1 | 2"]);
});

test("the answer is short, however deep or different the values are", () => {
  const chain = (end) => Array.from({ length: 50_000 }).reduce((next) => ({ next }), end);
  const [deep] = differences(chain("a".repeat(9999)), chain(1));
  expect(deep.path.length).toBeLessThan(200);
  expect(deep.a).toHaveLength(80);
  expect(differences(new Uint8Array(99), new Uint8Array(99).fill(1))).toHaveLength(10);
  expect(differences([1, 2, 3], [4, 5, 6], 2)).toHaveLength(2);
});
