// What viewers share in the room must change no one's bytes. Each viewer's are compared with those of
// a state that the test cuts down by itself, and that is captured with nothing shared.
import { beforeAll, expect, test } from "vitest";
import { Reader, Writer } from "../../src/base/bytes.ts";
import { loadDigest } from "../../src/base/digest.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { Visibility } from "../../src/modes/state/room/visibility.ts";
import { capture } from "../../src/modes/state/wire/capture.ts";
import { readDelta } from "../../src/modes/state/wire/delta.ts";
import { Rounding } from "../../src/modes/state/wire/precision.ts";
import { adapterFor } from "../../src/modes/state/wire/store-adapter.ts";
import { build } from "../../src/modes/state/wire/tree.ts";
import { writeDelta } from "../../src/modes/state/wire/write-delta.ts";
import { defineGame, interest, plain, singleton, slab, table } from "../../src/sim/index.ts";
import { checkpointOf, Generator } from "../../src/sim/math/random.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { graphOf, Link, shapeOf } from "../support/graphs.ts";

beforeAll(loadDigest);

class Ship {}
const colony = slab({
  ants: table(400, { x: "f64", y: "f32", hp: "u8" }),
  nests: table(2, { food: "u8" }),
  clock: singleton({ day: "u32" }),
});
const store = plain({ classes: { Ship, Link }, parts: { colony } });
const randomOf = (seed) => new Generator().restore(checkpointOf(seed));

function open(rules, filters, withStore = store) {
  const base = { name: "test", version: 1, tickRate: 10, maxPlayers: 8, input: {}, step() {} };
  const game = stateMode(defineGame({ ...base, store: withStore, ...rules }), filters);
  const simulation = new Simulation(game).setup(checkpointOf(1));
  const visibility = new Visibility(game, game.mode);
  const rounding = Rounding.of(filters.precision);
  /** Both ends of a viewer's stream. */
  const viewer = (id) => {
    let [view, received, alone] = [];
    return {
      id,
      send() {
        const before = view;
        view = visibility.view(simulation, { id }, before);
        const bytes = visibility.delta(before?.tree, view.tree);
        received = readDelta(new Reader(bytes), received, rounding);
        return { bytes, state: build(received, adapterFor(withStore)) };
      },
      sendAlone(state) {
        const [before, writer] = [alone, new Writer()];
        alone = capture(state, before, adapterFor(withStore, state), rounding);
        writeDelta(writer, before, alone, rounding);
        return { bytes: writer.finish(), state: build(alone, adapterFor(withStore)) };
      },
    };
  };
  return { simulation, viewer };
}

const objectsOf = (root) => {
  const found = new Set([root]);
  for (const object of found) {
    const isKeyed = object instanceof Map || object instanceof Set;
    for (const it of isKeyed ? [...object.entries()].flat() : Object.values(object)) {
      if (Object(it) === it) found.add(it);
    }
  }
  return [...found];
};

test("viewers who see parts of one state each get their own, with its shared objects and cycles", () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = randomOf(seed);
    const picks = new Map();
    const { simulation, viewer } = open(
      {
        setup: () =>
          Array.from({ length: 6 }, (_, i) => graphOf(7 * seed + i, i ? i : 3 * seed + 1)),
      },
      { visibleTo: (_, { id }) => picks.get(id), precision: { k1: 0.5 } },
    );
    const viewers = [1, 2, 3].map(viewer);
    const objects = objectsOf(simulation.state);
    for (; simulation.frame < 5; simulation.frame++) {
      for (const it of objects.filter((it) => "k1" in it)) it.k2 = random.int(0, 2) / 3;
      const common = random.pick(objects);
      for (const { id, send, sendAlone } of viewers) {
        if (!simulation.frame || random.int(0, 1)) {
          picks.set(id, { a: random.pick(objects), b: common, k1: random.pick(objects) });
        }
        expect(shapeOf(send().state), `seed ${seed}`).toBe(shapeOf(sendAlone(picks.get(id)).state));
      }
    }
  }
});

test("an entity that many see is read as often as one that two see", () => {
  const readsWith = (count) => {
    let reads = 0;
    const { simulation, viewer } = open(
      { setup: () => ({ units: [{ id: 1, x: 0 }] }) },
      { visibleTo: ({ units }) => ({ units: units.filter(() => true) }) },
    );
    Object.defineProperty(simulation.state.units[0], "x", {
      get: () => ++reads && simulation.frame,
    });
    const viewers = Array.from({ length: count }, (_, id) => viewer(id));
    for (; simulation.frame < 5; simulation.frame++) {
      for (const { send } of viewers) expect(send().state.units[0].x).toBe(simulation.frame);
    }
    return reads;
  };
  expect(readsWith(40)).toBe(readsWith(2));
});

test("a filter may fill one object of its own anew for each viewer", () => {
  const hand = { card: 0 };
  const { simulation, viewer } = open(
    { setup: () => ({}) },
    { visibleTo: (_, { id }) => ({ hand: Object.assign(hand, { card: id }) }) },
  );
  const viewers = [1, 2, 3].map(viewer);
  for (; simulation.frame < 3; simulation.frame++) {
    expect(viewers.map(({ send }) => send().state.hand.card)).toEqual([1, 2, 3]);
  }
});

const FILTERS = [
  (state) => state,
  (state) => ({ ...state, areas: [] }),
  (state) => ({ ...state, areas: [state.rocks.length, state.ships.size, state.world.ants.count] }),
  (state) => ({ ...state, areas: [[...state.ships.values()][0]?.cargo, state.rocks[0]] }),
  (state) => ({ ...state, ships: new Map([...state.ships].filter(([key]) => key % 2)) }),
  (_, __, copy) => Object.assign(copy(), { areas: [] }),
];

/** Entities of every kind, which come, go, drift, jump, change and point at each other. */
function worldOf(random, { size, side, isDeep, hasDust, linkShare }) {
  const chance = (share) => random.next() < share;
  const somewhere = () => side * (random.next() - 0.5);
  const place = () => ({
    x: chance(0.01) ? random.pick([NaN, Infinity, 1e30, -0]) : somewhere(),
    y: somewhere(),
    ...(isDeep && chance(0.98) && { z: somewhere() }),
    ...(chance(0.2) && { radius: random.pick([1, 3, 8, 8, 60, -2, Infinity]) }),
  });
  const area = () =>
    chance(0.1) ? null : { ...place(), radius: random.pick([20, 30, 30, 45, 45, 0, Infinity]) };
  const drift = (it, by) => {
    for (const axis of "z" in it ? "xyz" : "xy") it[axis] += by * (random.next() - 0.5);
  };
  let count = 0;
  const add = ({ ships, rocks, dust, deep, world }) => {
    const id = random.int(0, 9) * 10_000 + count++;
    ships.set(id, Object.assign(new Ship(), place(), { hp: 1, cargo: [{ id }], target: null }));
    rocks.push({ id, ...place(), hp: 1 });
    if (hasDust) dust.push({ ...place(), hp: 1 });
    deep.signs[`sign ${id}`] = { ...place(), hp: 1 };
    world.ants.spawn({ x: somewhere(), y: somewhere() });
  };
  const swapOut = (list) =>
    list.length && Object.assign(list, { [random.int(0, list.length - 1)]: list.at(-1) }).pop();
  return {
    setup() {
      const state = {
        ships: new Map(),
        rocks: [],
        dust: [],
        deep: { signs: {} },
        world: colony.create(),
      };
      for (let i = 0; i < size; i++) add(state);
      state.world.nests.spawn({ food: 1 });
      return { ...state, chosen: null, areas: [area(), area(), area()] };
    },
    change(state) {
      const { ships, rocks, dust, deep, world, areas } = state;
      const linked = [...ships.values(), ...rocks];
      for (const it of [...linked, ...dust, ...Object.values(deep.signs), ...world.ants]) {
        if (chance(0.1)) drift(it, random.pick([6, 6, 6, side]));
        if (chance(0.05)) it.hp = random.int(1, 2);
        if (chance(linkShare) && "target" in it) it.target = random.pick([...linked, null, ships]);
      }
      if (chance(10 * linkShare)) state.chosen = random.pick([...linked, null]);
      for (let left = random.int(0, 3); left && world.ants.count; left--) {
        ships.delete(random.pick([...ships.keys()]));
        delete deep.signs[random.pick(Object.keys(deep.signs))];
        world.ants.despawn(random.pick([...world.ants]).handle);
        swapOut(rocks);
        swapOut(dust);
      }
      for (let left = random.int(0, 3); left; left--) add(state);
      world.clock.day += random.int(0, 1);
      areas.forEach((it, i) => {
        if (!it || chance(0.05)) areas[i] = area();
        else if (chance(0.7)) drift(it, random.pick([2, 12]));
        else if (chance(0.3)) it.radius *= random.pick([0.8, 1.25]);
      });
    },
  };
}

/** Looks at every entity, and remembers which it kept. */
function cutter() {
  let held = new Set();
  return (whole, area) => {
    const [state, before, far] = [store.copy(whole), held, new Set()];
    held = new Set();
    const keeps = (name, it) => {
      const depth = area?.z === undefined || it.z === undefined ? 0 : it.z - area.z;
      const reach = area?.radius * (before.has(name) ? 1.1 : 1) + (it.radius ?? 0);
      const isNear =
        Math.hypot(it.x - area?.x, it.y - area?.y, depth) <= reach && !Number.isNaN(it.x - area.x);
      return (isNear ? held.add(name) : far.add(it)) === held;
    };
    const byFirst = ([a], [b]) => (a < b ? -1 : 1);
    const ships = [...state.ships].filter(([key, it]) => keeps(`ship ${key}`, it)).sort(byFirst);
    state.ships.clear();
    for (const entry of ships) state.ships.set(...entry);
    state.rocks = state.rocks.filter((it) => keeps(it.id, it)).sort((a, b) => a.id - b.id);
    state.dust = state.dust.filter((it) => keeps(`${it.x} ${it.y}`, it));
    const signs = Object.entries(state.deep.signs).filter((entry) => keeps(...entry));
    state.deep.signs = Object.fromEntries(signs.sort(([a], [b]) => byFirst([`${a} `], [`${b} `])));
    const ants = [...state.world.ants];
    state.world.ants.despawnWhere((row) => !keeps(`ant ${ants[row].handle}`, ants[row]));
    for (const it of objectsOf({ ...state, world: null })) {
      if (far.has(it.target)) it.target = undefined;
    }
    if (far.has(state.chosen)) state.chosen = undefined;
    return state;
  };
}

test("with interest a viewer gets the bytes of a world that holds only what is near", () => {
  let seen = 0;
  for (let seed = 0; seed < 48; seed++) {
    const random = randomOf(seed);
    const hasDust = seed % 5 === 0;
    const world = worldOf(random, {
      size: random.pick([3, 20, 120]),
      side: random.pick([100, 100, 200, 3000]),
      isDeep: !random.int(0, 2),
      linkShare: random.pick([0, 0, 0.02]),
      hasDust,
    });
    const visibleTo = FILTERS[seed % FILTERS.length];
    const at = (it) => it;
    const of = { ships: at, rocks: at, dust: at, deep: { signs: at }, world: { ants: at } };
    const { simulation, viewer } = open(
      { setup: world.setup, interest: interest({ around: ({ areas }, { id }) => areas[id], of }) },
      { visibleTo, precision: random.pick([undefined, 0.1, { x: 0.5, deep: "f32", world: 0.25 }]) },
    );
    const viewers = [0, 1, 2].map((id) => ({ ...viewer(id), cut: cutter() }));
    for (; simulation.frame < 10; simulation.frame++) {
      world.change(simulation.state);
      // As a rollback does.
      if (!random.int(0, 5)) simulation.renew();
      for (const { id, send, sendAlone, cut } of viewers.filter(() => random.int(0, 7))) {
        const near = cut(simulation.state, simulation.state.areas[id]);
        const [got, wanted] = [send(), sendAlone(visibleTo(near, { id }, () => store.copy(near)))];
        // Those without an id are in an order of their own.
        for (const { state } of [got, wanted]) state.dust.sort((a, b) => a.y - b.y || a.x - b.x);
        const what = `seed ${seed}, frame ${simulation.frame}, viewer ${id}`;
        expect(store.hash(got.state), what).toBe(store.hash(wanted.state));
        if (!hasDust) expect(Buffer.compare(got.bytes, wanted.bytes), what).toBe(0);
        seen += got.state.rocks.length;
      }
    }
  }
  expect(seen).toBeGreaterThan(3000);
});

test("a state that is one slab is cut down, also for a filter that takes more out of a copy", () => {
  const { simulation, viewer } = open(
    {
      setup: () => colony.create(),
      interest: interest({ around: () => ({ x: 0, y: 0, radius: 2 }), of: { ants: (it) => it } }),
    },
    {
      visibleTo(state, { id }, copy) {
        const seen = id ? copy() : state;
        if (id) seen.ants.despawnWhere((row) => seen.ants.columns.x[row] === id);
        return seen;
      },
    },
    colony,
  );
  for (const x of [3, 2, 1, 0]) simulation.state.ants.spawn({ x });
  const xs = [0, 1].map((id) => [...viewer(id).send().state.ants].map(({ x }) => x));
  expect(xs).toEqual([
    [2, 1, 0],
    [2, 0],
  ]);
});

test("what a filter takes out of a cut collection stays out, and in the room's state", () => {
  const unit = (id) => ({ id, x: 0, y: 0 });
  const { simulation, viewer } = open(
    {
      setup: () => ({ list: [1, 2].map(unit), map: new Map([1, 2].map((id) => [id, unit(id)])) }),
      interest: interest({
        around: () => ({ x: 0, y: 0, radius: 1 }),
        of: { list: (it) => it, map: (it) => it },
      }),
    },
    {
      visibleTo(state) {
        state.list.length = 1;
        state.map.delete(1);
        return state;
      },
    },
  );
  expect(viewer(1).send().state).toEqual({ list: [unit(1)], map: new Map([[2, unit(2)]]) });
  expect([simulation.state.list.length, simulation.state.map.size]).toEqual([2, 2]);
});
