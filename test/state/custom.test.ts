import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Writer } from "../../src/base/bytes.ts";
import { custom, math } from "../../src/sim/index.ts";
import { inspectState } from "../../src/sim/state/inspect.ts";
import { bytesOf, failure, fromBytes, viaBytes } from "./support.ts";

const integer = (min, max) => fc.oneof(fc.integer({ min, max }), fc.constantFrom(min, max, 0, -0));
const text = fc.oneof(fc.string({ unit: "binary" }), fc.constant("half \ud83d"));
const SCALARS = {
  u8: integer(0, 255),
  i8: integer(-128, 127),
  u16: integer(0, 65_535),
  i16: integer(-32_768, 32_767),
  u32: integer(0, 2 ** 32 - 1),
  i32: integer(-(2 ** 31), 2 ** 31 - 1),
  u64: fc.bigInt(0n, 2n ** 64n - 1n),
  i64: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  f32: fc.float(),
  f64: fc.double(),
  bool: fc.boolean(),
  string: text,
  bytes: fc.uint8Array(),
};

const everything = custom({
  create: () => ({ cells: new Float32Array(3) }),
  serialize(stream, state) {
    const point = (it) => Object.assign(it, { x: stream.f64(it.x) });
    const blank = () => ({ x: 0 });
    for (const name in SCALARS) state[name] = stream[name](state[name]);
    stream.inPlace(state.cells);
    state.list = stream.array(state.list, point, blank);
    state.tags = stream.set(state.tags, stream.string);
    state.byId = stream.map(state.byId, stream.u16, point, blank);
    state.maybe = stream.optional(state.maybe, point, blank);
  },
});

const point = fc.double().map((x) => ({ x }));
const anyState = fc.record(
  {
    ...SCALARS,
    cells: fc.float32Array({ minLength: 3, maxLength: 3 }),
    list: fc.array(point),
    tags: fc.array(text).map((tags) => new Set(tags)),
    byId: fc.array(fc.tuple(fc.nat(999), point)).map((entries) => new Map(entries)),
    maybe: fc.oneof(point, fc.constantFrom(null, undefined)),
  },
  { noNullPrototype: true },
);

/** A store of one value. */
const boxOf = (pass, more = {}) =>
  custom({
    create: () => ({}),
    serialize(stream, box) {
      box.value = pass(stream, box.value);
    },
    ...more,
  });
const wrap = (body) => new Writer().blob(Uint8Array.from(body)).uint(0).finish();

test("every kind of value comes back exactly, from a copy and from bytes", () => {
  fc.assert(
    fc.property(anyState, (state) => {
      for (const twin of [everything.copy(state), viaBytes(everything, state)]) {
        expect(twin).toEqual(state);
        expect([...twin.byId.keys(), ...twin.tags]).toEqual([...state.byId.keys(), ...state.tags]);
        expect(everything.hash(twin)).toBe(everything.hash(state));
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a change to any field changes the hash", () => {
  fc.assert(
    fc.property(anyState, anyState, (a, b) => {
      for (const name in SCALARS) {
        if (isDeepStrictEqual(a[name], b[name])) continue;
        expect(everything.hash({ ...a, [name]: b[name] })).not.toBe(everything.hash(a));
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("numbers are little-endian, and every NaN is one", () => {
  const bytes = (method, value) =>
    bytesOf(
      boxOf((stream, it) => stream[method](it)),
      { value },
    );
  expect(bytes("u16", 0x0102)).toEqual(wrap([2, 1]));
  expect(bytes("i32", -2)).toEqual(wrap([254, 255, 255, 255]));
  expect(bytes("f32", 1)).toEqual(wrap([0, 0, 128, 63]));
  expect(bytes("f64", NaN)).toEqual(wrap(Array(8).fill(255)));
  const oddNaN = new Float32Array(Uint32Array.of(0x7fc00123).buffer);
  expect(bytes("inPlace", oddNaN)).toEqual(wrap([4, 0, 0, 0, 255, 255, 255, 255]));
});

test("reading never runs past the end, wherever the bytes stop", () => {
  const [state] = fc.sample(anyState, { seed: 2, numRuns: 1 });
  const bytes = bytesOf(everything, state);
  const body = bytes.subarray(bytes[0] < 128 ? 1 : 2);
  for (let length = 0; length < 60; length++) {
    expect(failure(() => fromBytes(everything, wrap(body.subarray(0, length))))).toMatch(
      /^bad_message/,
    );
  }
  fc.assert(
    fc.property(fc.nat(bytes.length - 1), fc.nat(255), (at, byte) => {
      const outcome = failure(() => fromBytes(everything, bytes.with(at, byte)));
      expect(outcome).toMatch(/^(bad_message|nothing was thrown)/);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  ["a count beyond the bytes", (s) => s.array([], s.u8), [255, 255, 255, 255, 1], /cut short/],
  ["a long string", (s) => s.string(""), [255, 255, 255, 255], /more than was written/],
  ["bytes left over", (s) => s.u8(0), [1, 2], /less than was written/],
  ["another length", (s) => s.inPlace(new Uint8Array(2)), [1, 0, 0, 0, 9], /room for 2 bytes/],
  [
    "endless nesting",
    function nest(s) {
      return s.optional(null, () => nest(s));
    },
    Array(5000).fill(2),
    /nests deeper/,
  ],
])("reading refuses %s", (_, pass, body, message) => {
  const outcome = failure(() => fromBytes(boxOf(pass), wrap(body)));
  expect(outcome).toMatch(/^bad_message/);
  expect(outcome).toMatch(message);
});

test.each([
  [(s) => s.u8(256), /stream\.u8 needs an integer from 0 to 255; got 256/],
  [(s) => s.i32(0.5), /stream\.i32/],
  [(s) => s.u64(-1n), /stream\.u64/],
  [(s) => s.f32(0.1), /Math\.fround/],
  [(s) => s.f64(undefined), /stream\.f64 needs a number; got undefined/],
  [(s) => s.array([1], (n) => void s.u8(n)), /must return the item/],
  [(s) => s.array([1], (n) => n), /at least one value/],
  [(s) => s.bytes(new Uint8Array(33 << 20)), /over its limit/],
  [() => null.x, /The custom store threw/],
])("writing refuses what would not come back: %#", (pass, message) => {
  const outcome = failure(() => boxOf(pass).hash({}));
  expect(outcome).toMatch(/^bad_state/);
  expect(outcome).toMatch(message);
});

test("a spare is freed, and so is a state that could not be read", () => {
  const freed = [];
  const store = boxOf((s, it) => s.u8(it), { dispose: (box) => freed.push(box) });
  const spare = { value: 2 };
  expect(store.copy({ value: 1 }, spare)).toEqual({ value: 1 });
  expect(freed).toEqual([spare]);
  expect(failure(() => fromBytes(store, wrap([])))).toMatch(/^bad_message/);
  expect(freed.length).toBe(2);
});

test("what create derives comes out the same on every engine", () => {
  const store = boxOf(() => 0, { create: () => ({ sin: Math.sin, roll: Math.random() }) });
  expect(store.copy({})).toEqual({ sin: math.sin, roll: store.copy({}).roll, value: 0 });
});

test("a report sees a field that serialize forgot", () => {
  const store = boxOf((s, it) => s.u8(it));
  const state = {
    value: 3,
    forgotten: new (class Timer {
      left = 9;
    })(),
  };
  expect(inspectState({ store }, state)).toEqual({
    value: 3,
    forgotten: { left: 9 },
    "(serialized)": Uint8Array.of(3),
  });
  expect(inspectState({ store }, store.copy(state)).forgotten).toBeUndefined();
});
