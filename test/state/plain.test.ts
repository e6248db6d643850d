import fc from "fast-check";
import { expect, test } from "vitest";
import { Reader, Writer } from "../../src/base/bytes.ts";
import { loadDigest } from "../../src/base/digest.ts";
import { plainStore } from "../../src/sim/state/plain/plain.ts";

await loadDigest();
const { copy, hash } = plainStore;
function bytesOf(state) {
  const writer = new Writer();
  plainStore.write(writer, state);
  return writer.finish();
}
const viaBytes = (state) => plainStore.read(new Reader(bytesOf(state)));
const restores = [
  ["a copy", (state) => copy(state)],
  ["a snapshot", viaBytes],
];

const anyState = fc.anything({
  ...{
    withBigInt: true,
    withMap: true,
    withSet: true,
    withTypedArray: true,
    withNullPrototype: true,
  },
  key: fc.oneof(fc.string(), fc.constantFrom("__proto__", "constructor", "0", "7", "\ud800")),
  stringUnit: fc.nat(0xffff).map(String.fromCharCode),
  maxDepth: 4,
});

/** Objects that point at each other in any way: shared, and in cycles. */
const anyGraph = fc
  .array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 30 })
  .map((links) => {
    const nodes = links.map((_, value) => ({ value, to: [] }));
    for (const [i, targets] of links.entries())
      nodes[i].to.push(...targets.map((at) => nodes[at % nodes.length]));
    return nodes;
  });

/** Spells out all that a game could observe of a value, order and the sign of zero included. */
function spell(value) {
  if (typeof value !== "object" || !value)
    return Object.is(value, -0) ? "-0" : [typeof value, String(value)];
  const entries =
    value instanceof Map || value instanceof Set ? [...value.entries()] : Object.entries(value);
  return [Object.getPrototypeOf(value)?.constructor.name, entries.map((entry) => entry.map(spell))];
}

test.each(restores)("%s is the same in every way that a game can see", (_, restore) => {
  fc.assert(
    fc.property(anyState, (state) => {
      const restored = restore(state);
      expect(spell(restored)).toEqual(spell(state));
      expect(hash(restored)).toBe(hash(state));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each(restores)("continuing from %s equals never having stopped", (_, restore) => {
  const run = (nodes, moves) => {
    for (const [from, hop] of moves) {
      const node = nodes[from % nodes.length];
      const target = node.to[hop % 3] ?? node;
      target.value = target.value * 3 + node.value;
      if (hop % 5 === 0) node.to.unshift(target.to.pop() ?? nodes[0]);
    }
    return nodes;
  };
  fc.assert(
    fc.property(anyGraph, fc.array(fc.tuple(fc.nat(), fc.nat())), (nodes, moves) => {
      const restored = run(restore(nodes), moves);
      run(nodes, moves);
      expect(bytesOf(restored)).toEqual(bytesOf(nodes));
      expect(hash(restored)).toBe(hash(nodes));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a state that is copied again and again keeps its sharing as objects come, go and move", () => {
  const state = { all: Array.from({ length: 100 }, (_, id) => ({ id, target: null })) };
  for (let round = 1; round < 60; round++) {
    const { all } = state;
    all.splice((7 * round) % 90, 5, ...[0, 1, 2, 3].map((id) => ({ id, target: all[id] })), all[9]);
    all[round].target = all[(3 * round) % 100];
    all.reverse();
    const made = copy(state);
    expect(bytesOf(made)).toEqual(bytesOf(state));
    expect(made.all.some((it) => all.includes(it))).toBe(false);
  }
});

test("states that a game can tell apart hash differently", () => {
  const holey = Array(1);
  const states = [
    ...[
      0,
      -0,
      NaN,
      null,
      undefined,
      false,
      true,
      "",
      "0",
      0n,
      [],
      {},
      new Map(),
      new Set(),
      Object.create(null),
    ],
    ...[
      holey,
      [undefined],
      [[], 1],
      [[1]],
      { a: 1, b: 1 },
      { b: 1, a: 1 },
      { a: undefined },
      { b: undefined },
    ],
    ...[
      new Set([1, 2]),
      new Set([2, 1]),
      new Map([[1, 2]]),
      new Uint8Array(4),
      new Int8Array(4),
      new Float32Array(1),
    ],
  ];
  expect(new Set(states.map(hash)).size).toBe(states.length);
  expect([0 in copy(holey), 0 in viaBytes(holey)]).toEqual([false, false]);
  const long = Array.from({ length: 10_000 }, (_, x) => ({ x }));
  const before = hash(long);
  long[1234].x++;
  expect(hash(long)).not.toBe(before);
});

test("the hash is by value: a constant and its restored copy are one", () => {
  const loop = { name: "loop" };
  loop.self = loop;
  for (const CONSTANT of [{ damage: 1 }, Array(500).fill(1), new Uint8Array(3), loop]) {
    expect(hash([viaBytes(CONSTANT), CONSTANT])).toBe(hash([CONSTANT, CONSTANT]));
  }
});

test("a hash does not depend on what the machine hashed before it", () => {
  // The quick way through an object of numbers is taken only for keys that were seen last.
  const fields = (count, prefix, value) =>
    Object.fromEntries(Array.from({ length: count }, (_, i) => [prefix + i, i ? i / 3 : value]));
  for (const count of [0, 1, 5, 61, 62, 63, 300]) {
    for (const value of [1.5, -0, NaN, "text", { x: 1 }]) {
      const entity = fields(count, "a", value);
      for (const state of [[entity], new Map([[1, entity]]), new Set([entity])]) {
        hash([fields(300, "b", 0)]);
        const first = hash(state);
        expect(hash(state)).toBe(first);
      }
    }
  }
});

test("every NaN is one value, also in typed arrays", () => {
  const doubles = (bits) => new Float64Array(BigUint64Array.of(bits).buffer);
  const floats = (bits) => new Float32Array(Uint32Array.of(bits).buffer);
  const [a, b] = [doubles(0x7ff8000000000000n), doubles(0xfff8000000000123n)];
  const [one, other] = [
    [a, a[0], floats(0x7fc00000)],
    [b, b[0], floats(0xffc00001)],
  ];
  expect(hash(one)).toBe(hash(other));
  expect(bytesOf(one)).toEqual(bytesOf(other));
});

test("heavy sharing is walked once, not once for each path", () => {
  let doubled = [1];
  for (let level = 0; level < 200; level++) doubled = [doubled, doubled];
  const everyone = Array.from({ length: 60 }, () => ({}));
  for (const member of everyone) member.friends = [...everyone];
  for (const state of [doubled, everyone]) expect(hash(viaBytes(state))).toBe(hash(copy(state)));
});

test("what a restore could not bring back is refused with its path", () => {
  const buffer = new ArrayBuffer(8);
  const cases = [
    [
      { players: new Map([[3, { born: new Date() }]]) },
      /state.players\[3\].born is an instance of Date/,
    ],
    [{ list: [0, () => {}] }, /state.list\[1\] is a function/],
    [{ tags: new Set([Symbol("x")]) }, /state.tags.* is a symbol/],
    [
      { a: new Uint8Array(buffer), b: new Int32Array(buffer) },
      /state.b is a second view of one buffer/,
    ],
    [{ path: new (class Path extends Array {})() }, /state.path is an instance of Path/],
  ];
  for (const [state, message] of cases) {
    expect(() => hash(state)).toThrow(message);
    expect(() => bytesOf(state)).toThrow(message);
  }
  expect(() =>
    bytesOf({
      get x() {
        return 1;
      },
    }),
  ).toThrow(/state.x is an accessor/);
  for (const key of ["01", "4294967295", Symbol("key")]) {
    const list = Object.assign([1], { [key]: 2 });
    expect(() => bytesOf({ list })).toThrow(/state.list.* a property that a copy would lose/);
  }
  expect(() => bytesOf({ found: /a/.exec("a") })).toThrow(/state.found.index/);
  expect(() => hash({ tiles: new Uint8Array(33 << 20) })).toThrow(/over its limit/);
});
