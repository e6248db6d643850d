import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { Reader, Writer } from "../../src/base/bytes.ts";
import { loadDigest } from "../../src/base/digest.ts";
import { capture } from "../../src/modes/state/wire/capture.ts";
import { readDelta } from "../../src/modes/state/wire/delta.ts";
import { matchKeys } from "../../src/modes/state/wire/match-keys.ts";
import { Rounding } from "../../src/modes/state/wire/precision.ts";
import { adapterFor } from "../../src/modes/state/wire/store-adapter.ts";
import { build } from "../../src/modes/state/wire/tree.ts";
import { writeDelta } from "../../src/modes/state/wire/write-delta.ts";
import { custom, plain, singleton, slab, table } from "../../src/sim/index.ts";
import { differences } from "../../src/sim/state/diff.ts";
import { plainStore } from "../../src/sim/state/plain/plain.ts";
import { slotOf } from "../../src/sim/state/slab/section.ts";
import { viaBytes } from "../state/support.ts";
import { graphOf, Link, shapeOf } from "../support/graphs.ts";

beforeAll(loadDigest);

/** Both ends of one viewer's stream. */
function wire(store = plainStore, precision = undefined) {
  const rounding = Rounding.of(precision);
  let sent;
  let received;
  return (state) => {
    const tree = capture(state, sent, adapterFor(store, state), rounding);
    const writer = new Writer();
    writeDelta(writer, sent, tree, rounding);
    sent = tree;
    const reader = new Reader(writer.finish());
    received = readDelta(reader, received, rounding);
    reader.end();
    return { state: build(received, adapterFor(store)), bytes: writer.length };
  };
}

const leaf = fc.oneof(
  fc.double(),
  fc.float(),
  fc.integer({ min: -3, max: 3 }),
  fc.maxSafeInteger(),
  fc.bigInt(),
  fc.constantFrom(undefined, null, true, false, -0, "", "a", "\ud800"),
);
// Few keys and ids, so that one value is often a small change to another.
const key = fc.constantFrom("a", "b", "id", "x", "__proto__", "7");
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    leaf,
    fc.array(tie("value"), { maxLength: 4 }),
    fc.sparseArray(tie("value"), { maxLength: 5 }),
    fc.array(fc.record({ id: fc.nat(5), x: leaf }), { maxLength: 6 }),
    fc.dictionary(key, tie("value"), { maxKeys: 4 }),
    fc
      .array(fc.tuple(fc.oneof(fc.nat(5), tie("value")), tie("value")), { maxLength: 5 })
      .map((it) => new Map(it)),
    fc.array(fc.oneof(fc.nat(5), tie("value")), { maxLength: 5 }).map((it) => new Set(it)),
    fc.uint8Array({ maxLength: 40, max: 2, size: "max" }),
    fc.float32Array({ maxLength: 3 }),
    fc.bigInt64Array({ maxLength: 3 }),
  ),
}));

test("any series of states arrives as it was, and one that did not change costs a byte or two", () => {
  fc.assert(
    fc.property(fc.array(value, { minLength: 2, maxLength: 8 }), (values) => {
      const send = wire();
      for (const item of values) expect(differences(send({ item }).state, { item })).toEqual([]);
    }),
    { seed: 1, numRuns: 1500 },
  );
  const send = wire();
  const state = () => ({ list: [{ id: 1, at: [0.1, NaN] }], tiles: new Uint8Array(5000) });
  send(state());
  expect(send(state()).bytes).toBe(1);
});

test("both modes carry every value alike, with its holes, shared objects and cycles, at any depth", () => {
  const store = plain({ classes: { Link } });
  const graph = fc
    .tuple(fc.nat(3), fc.oneof(fc.integer({ min: 1, max: 12 }), fc.integer({ min: 100, max: 600 })))
    .map(([seed, size]) => graphOf(seed + size, size));
  const twice = value.map((item) => ({ item, again: [item] }));
  fc.assert(
    fc.property(fc.array(fc.oneof(value, twice, graph), { minLength: 2, maxLength: 5 }), (all) => {
      const send = wire(store);
      // A state that is sent twice running is a delta over itself.
      for (const state of [...all, all.at(-1)]) {
        expect(shapeOf(send(state).state)).toBe(shapeOf(viaBytes(store, state)));
      }
    }),
    { numRuns: 100 },
  );
});

test("entities that point at each other cost bytes by what changes", () => {
  const send = wire();
  const units = Array.from({ length: 500 }, (_, id) => ({ id, x: id / 7, target: null }));
  send({ units });
  const costOf = (change) => {
    change();
    const { state, bytes } = send({ units });
    expect(shapeOf(state)).toBe(shapeOf({ units }));
    return bytes;
  };
  expect(costOf(() => (units[9].target = units[3]))).toBeLessThan(100);
  costOf(() => units.map((unit, i) => Object.assign(unit, { target: units[i - (i % 4)] })));
  expect(costOf(() => (units[2].target = units[1]))).toBeLessThan(100);
  expect(costOf(() => units[400].x++)).toBeLessThan(30);
});

test("a change costs by its own size, also when an entity leaves the middle of a list", () => {
  const send = wire();
  const units = Array.from({ length: 1000 }, (_, id) => ({ id, x: id / 7, name: `unit ${id}` }));
  const tiles = new Uint8Array(10_000);
  send({ units, tiles });
  units.splice(500, 1);
  tiles[9000] = 1;
  units.push({ ...units.at(-1), id: 1000 });
  expect(send({ units, tiles })).toEqual({ state: { units, tiles }, bytes: 21 });
});

test("numbers are rounded by field name, integers never, and rounded ones are cheap", () => {
  const send = wire(plainStore, { at: 0.01, spin: "f32" });
  const state = (x) => ({ at: [x, 2 ** 50 + 1], spin: 0.1, exact: 0.1234 });
  expect(send(state(1.2345)).state).toEqual({
    at: [1.23, 2 ** 50 + 1],
    spin: Math.fround(0.1),
    exact: 0.1234,
  });
  expect(send(state(1.2311)).bytes).toBe(1);
  expect(send(state(1.3))).toMatchObject({ state: { at: [1.3, 2 ** 50 + 1] }, bytes: 3 });
});

const world = slab({ units: table(50, { x: "f32", hp: "u8" }), clock: singleton({ day: "u32" }) });

test("a slab arrives with its handles, and a predicted spawn takes none that the room could give", () => {
  const send = wire(world);
  const state = world.create();
  const handles = [1, 2, 3, 4].map((x) => state.units.spawn({ x: x / 3, hp: x }));
  state.clock.day = 9;
  send(state);
  state.units.despawn(handles[0]);
  state.units.despawn(handles[2]);
  const seen = send(state).state;
  expect([...seen.units].map(({ handle, x }) => [handle, x])).toEqual([
    [handles[1], Math.fround(2 / 3)],
    [handles[3], Math.fround(4 / 3)],
  ]);
  expect([seen.clock.day, seen.units.has(handles[0])]).toEqual([9, false]);
  const guessed = seen.units.spawn({ hp: 7 });
  expect([...handles, state.units.spawn(), state.units.spawn()]).not.toContain(guessed);
  expect([...world.copy(seen).units].map(({ hp }) => hp)).toEqual([2, 4, 7]);
});

test("each of a slab's tables keeps its own columns, though their handles are the same", () => {
  const store = slab({ ships: table(4, { x: "f32" }), coins: table(4, { worth: "u8", y: "i16" }) });
  const state = store.create();
  expect(state.ships.spawn({ x: 1.5 })).toBe(state.coins.spawn({ worth: 5, y: -7 }));
  const { ships, coins } = wire(store)(state).state;
  expect([...ships].map(({ x }) => x)).toEqual([1.5]);
  expect([...coins].map(({ worth, y }) => [worth, y])).toEqual([[5, -7]]);
});

test("a table gives the bytes of a Map of its rows, whatever its size, columns and changes", () => {
  const cell = fc.oneof(fc.float(), fc.nat(2), fc.constantFrom(-0, NaN));
  const change = fc.oneof(
    fc.record({ spawn: fc.nat(25), cell }),
    fc.record({ despawn: fc.nat() }),
    fc.record({ row: fc.nat(), column: fc.nat(), cell }),
  );
  const frames = fc.array(fc.array(change, { maxLength: 5 }), { minLength: 2, maxLength: 8 });
  const precisions = fc.constantFrom(undefined, "f32", 0.1, { c1: 0.5 });
  fc.assert(
    fc.property(fc.constantFrom(1, 3, 30, 31), precisions, frames, (width, precision, frames) => {
      const names = Array.from({ length: width }, (_, i) => `c${i}`);
      const store = slab({
        units: table(1000, Object.fromEntries(names.map((it) => [it, "f64"]))),
      });
      const state = store.create();
      const { units } = state;
      const rounding = Rounding.of(precision);
      const rowsOf = () =>
        [...units]
          .sort((a, b) => slotOf(a.handle) - slotOf(b.handle))
          .map((row) => [row.handle, Object.fromEntries(names.map((it) => [it, row[it]]))]);
      const asMap = { wrap: (it) => (it === state ? ["", [new Map(rowsOf())]] : undefined) };
      const [packed, general] = [adapterFor(store, state), asMap].map((adapter) => {
        let sent;
        return () => {
          const [base, writer] = [sent, new Writer()];
          sent = capture(state, base, adapter, rounding);
          writeDelta(writer, base, sent, rounding);
          return writer.finish();
        };
      });
      for (const changes of frames) {
        for (const { spawn, despawn, row, column, cell } of changes) {
          for (let i = 0; i < spawn; i++) units.spawn({ c0: cell });
          if (!units.count) continue;
          if (despawn >= 0) units.despawn(units.handleAt(despawn % units.count));
          if (row >= 0) units.columns[names[column % width]][row % units.count] = cell;
        }
        expect(packed()).toEqual(general());
      }
    }),
    { seed: 3, numRuns: 400 },
  );
});

test("classes, parts and custom states arrive, and caches stay behind", () => {
  class Ship {
    hp = 3;
    path = "a cache";
  }
  class Dice {
    pips = 4;
  }
  const dice = custom({
    type: Dice,
    create: () => new Dice(),
    serialize(stream, state) {
      state.pips = stream.u8(state.pips);
    },
  });
  const store = plain({
    classes: { Ship: { type: Ship, caches: ["path"] } },
    parts: { world, dice },
    caches: ["grid"],
  });
  const state = {
    ships: [new Ship()],
    world: world.create(),
    dice: Object.assign(new Dice(), { pips: 6 }),
    grid: "a cache",
  };
  state.world.units.spawn({ hp: 2 });
  const seen = wire(store)(state).state;
  expect(store.hash(seen)).toBe(store.hash(state));
  expect([seen.ships[0] instanceof Ship, seen.ships[0].path, seen.grid]).toEqual([
    true,
    undefined,
    undefined,
  ]);
  expect(wire(dice)(state.dice).state).toStrictEqual(state.dice);
});

test("what cannot be sent is refused with its path", () => {
  const unit = { act() {} };
  expect(() => wire()({ units: [unit], chosen: unit })).toThrow(
    /state.units\[0\].act is a function/,
  );
  const endless = () => Object.defineProperty({}, "next", { enumerable: true, get: endless });
  expect(() => wire()(endless())).toThrow(/state.next.* getters may never end/);
  expect(() => wire()({ born: new Map([[3, new Date()]]) })).toThrow(
    /state.born\[3\] is an instance of Date/,
  );
});

test.each([0.01, "f32", { body: 0.1 }])(
  "Rapier's handles survive a precision of %j",
  (precision) => {
    const handle = (index, generation) =>
      new Float64Array(Uint32Array.of(index, generation).buffer)[0];
    const send = wire(plainStore, precision);
    for (const body of [handle(1, 0), handle(2, 0), handle(7, 3), handle(0, 5e6), 0]) {
      expect(send({ body }).state.body).toBe(body);
    }
    expect(send({ body: 1e-60 }).state.body).toBe(0);
  },
);

test("each key finds its old place, whether ids rise, a slab's slots do, or nothing does", () => {
  const ids = fc.uniqueArray(fc.nat(20));
  const rising = ids.map((list) => list.toSorted((a, b) => a - b));
  const handles = fc
    .tuple(rising, fc.nat())
    .map(([slots, bits]) => slots.map((slot) => slot + 2 ** 40 * (1 + ((bits >> slot) & 1))));
  const odd = fc.uniqueArray(fc.constantFrom(-1, 0.5, 0, 1, 1.5, 2 ** 32 + 1, "a", undefined));
  const pairs = fc.oneof(...[ids, rising, handles, odd].map((keys) => fc.tuple(keys, keys)));
  fc.assert(
    fc.property(pairs, ([olds, keys]) => {
      const places = matchKeys({ kind: 0, keys: olds, items: olds }, keys, keys.length);
      expect(places).toEqual(keys.map((key) => olds.indexOf(key)));
    }),
    { seed: 1, numRuns: 400 },
  );
});
