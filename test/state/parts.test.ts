import fc from "fast-check";
import { expect, test } from "vitest";
import { custom, defineGame, input, plain, slab, table } from "../../src/sim/index.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { differences } from "../../src/sim/state/diff.ts";
import { inspectState } from "../../src/sim/state/inspect.ts";
import { links, simulate } from "../../src/testing/index.ts";
import { bytesOf, failure, fromBytes, viaBytes } from "./support.ts";

class Ship {
  x = 0;
  target = null;
  move(by) {
    this.x += by;
  }
}
class Tanker extends Ship {}

/** Stands in for a physics world: it must be freed once, and not used after that. */
class Engine {
  static live = new Set();
  #turns = 0;
  constructor() {
    Engine.live.add(this);
  }
  get turns() {
    if (!Engine.live.has(this)) throw new Error("used after free");
    return this.#turns;
  }
  set turns(turns) {
    this.#turns = turns;
  }
}

const engine = custom({
  type: Engine,
  create: () => new Engine(),
  serialize(stream, it) {
    it.turns = stream.i32(it.turns);
  },
  dispose(it) {
    if (!Engine.live.delete(it)) throw new Error("freed twice");
  },
});
const dust = slab({ motes: table(50, { x: "f32" }) });
const store = plain({
  classes: { Ship: { type: Ship, caches: ["route"] }, Tanker },
  parts: { dust, engine },
  caches: ["byX"],
});
const restores = (state) => [store.copy(state), viaBytes(store, state)];

const game = defineGame({
  name: "harbour",
  version: 1,
  tickRate: 30,
  maxPlayers: 4,
  input: { x: input.int(-1, 1) },
  store,
  setup: () => ({
    ships: [new Ship(), new Tanker()],
    dust: dust.create(),
    engine: engine.create(),
  }),
  afterRestore(state) {
    state.byX = (x) => state.ships.find((ship) => ship.x >= x);
  },
  step(state, ctx) {
    const { motes } = state.dust;
    for (const { input } of ctx.players) {
      state.byX(-Infinity).move(input.x);
      state.engine.turns += input.x;
    }
    if (motes.count === motes.capacity) motes.despawn(motes.handleAt(ctx.random.int(0, 49)));
    motes.spawn({ x: state.ships[0].x });
  },
});

test("instances come back with their class, their sharing and their cycles", () => {
  const fleet = fc.array(fc.tuple(fc.boolean(), fc.double(), fc.nat()), { minLength: 1 });
  fc.assert(
    fc.property(fleet, (specs) => {
      const ships = specs.map(([big, x]) => Object.assign(big ? new Tanker() : new Ship(), { x }));
      const state = { ships, names: new Map([[ships[0], "flagship"]]) };
      const targets = specs.map(([, , pick]) => pick % (ships.length + 1));
      for (const [i, ship] of ships.entries()) ship.target = ships[targets[i]] ?? state;
      for (const twin of restores(state)) {
        expect(store.hash(twin)).toBe(store.hash(state));
        expect(twin.names.get(twin.ships[0])).toBe("flagship");
        twin.ships.forEach((ship, i) => {
          expect(ship).not.toBe(ships[i]);
          expect([ship.constructor, ship.x]).toEqual([ships[i].constructor, ships[i].x]);
          expect(ship.target).toBe(twin.ships[targets[i]] ?? twin);
        });
      }
    }),
    { seed: 1 },
  );
});

test("the class counts in the hash", () => {
  const hashes = [new Ship(), new Tanker(), { ...new Ship() }].map((ship) => store.hash({ ship }));
  expect(new Set(hashes).size).toBe(3);
});

test("caches may hold anything, and are in no copy, hash, snapshot or report", () => {
  const bare = { ship: new Ship(), nested: { byX: 1 } };
  const ship = Object.assign(new Ship(), { route: new Date() });
  const cached = { byX: () => 0, ship, nested: { byX: 1 } };
  expect(store.hash(cached)).toBe(store.hash(bare));
  expect(bytesOf(store, cached)).toEqual(bytesOf(store, bare));
  for (const twin of restores(cached)) expect(twin).toStrictEqual(bare);
  expect(inspectState({ store }, cached)).toEqual(inspectState({ store }, bare));
});

test("a part that is held twice stays one, and a copy reuses the spare's slab", () => {
  const part = dust.create();
  part.motes.spawn({ x: 3 });
  const state = { a: part, b: [part] };
  for (const twin of restores(state)) {
    expect(twin.a).toBe(twin.b[0]);
    expect(twin.a).not.toBe(part);
    expect(twin.a.motes.columns.x[0]).toBe(3);
  }
  const old = dust.create();
  expect(store.copy(state, { kept: new Set([old]) }).a).toBe(old);
});

test("every state that a simulation replaces is freed, once", () => {
  Engine.live.clear();
  const confirmed = new Simulation(game).setup(checkpointOf(1));
  const predicted = new Simulation(game);
  for (let frame = 0; frame < 20; frame++) {
    confirmed.step(emptyRecord());
    predicted.copyFrom(confirmed).step(emptyRecord());
    predicted.state.extra = new Map([[frame, engine.create()]]);
    confirmed.restore({ ...confirmed, state: viaBytes(store, confirmed.state) });
    expect(Engine.live.size).toBe(3);
  }
  const bytes = bytesOf(store, predicted.state);
  expect(failure(() => fromBytes(store, bytes.subarray(0, -1)))).toMatch(/^bad_message/);
  predicted.dispose();
  confirmed.dispose();
  expect(Engine.live.size).toBe(0);
});

test("a game of classes, parts and caches stays in sync through faults and late joins", async () => {
  const players = [0, 900, 2500].map((joinAfterMs) => ({ link: links.wifi, joinAfterMs }));
  const result = await simulate(game, { players, faults: true });
  expect(result.problems).toEqual([]);
  expect(result.players[0].stats.rollbacks).toBeGreaterThan(10);
});

test("a report names the path into a class, a slab and a custom part", () => {
  const a = game.setup();
  a.dust.motes.spawn();
  const b = store.copy(a);
  b.ships[1].move(2);
  b.dust.motes.columns.x[0] = 5;
  b.engine.turns = 7;
  expect(differences(inspectState(game, a), inspectState(game, b))).toEqual([
    { path: "state.ships[1].x", a: "0", b: "2" },
    { path: "state.dust.motes.x[0]", a: "0", b: "5" },
    { path: 'state.engine["(serialized)"][0]', a: "0", b: "7" },
  ]);
});

test("what is not declared is refused with its path", () => {
  const state = { ship: Object.assign(new Ship(), { target: new (class Raft extends Ship {})() }) };
  for (const walk of [store.copy, store.hash, (it) => bytesOf(store, it)]) {
    expect(failure(() => walk(state))).toMatch(
      /^bad_state: state\.ship\.target is an instance of Raft/,
    );
  }
  expect(failure(() => fromBytes(plain({}), bytesOf(store, [new Ship()])))).toMatch(
    /no class or part "Ship"/,
  );
});

test.each([
  [{ classes: { Bag: class extends Map {} } }, /classes\.Bag is a Map/],
  [{ classes: { Ship: 3 } }, /classes\.Ship\.type must be a class/],
  [{ classes: { Ship, Boat: Ship } }, /"Boat" needs a name and a class of its own/],
  [{ parts: { loose: custom({ create: () => ({}), serialize() {} }) } }, /parts\.loose must be/],
  [{ classes: { "Ship\ud83d": Ship } }, /"Ship\\ud83d" has half a surrogate pair/],
  [{ cache: [] }, /no field "cache"/],
])("a bad declaration is refused: %#", (options, message) => {
  expect(failure(() => plain(options))).toMatch(message);
});
