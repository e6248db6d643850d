import { beforeEach, expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { Visibility } from "../../src/modes/state/room/visibility.ts";
import { custom, defineGame, input, plain, slab, table } from "../../src/sim/index.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { migrate as migrateTo } from "../../src/sim/migrate.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { failure, viaBytes } from "./support.ts";

/** How often each engine was disposed. */
const disposals = new Map();
beforeEach(() => disposals.clear());
const alive = () => [...disposals.values()].filter((count) => !count).length;

class Engine {
  turns = 0;
  constructor() {
    disposals.set(this, 0);
  }
}
const options = {
  type: Engine,
  create: () => new Engine(),
  serialize(stream, it) {
    if (disposals.get(it)) throw new Error("used after free");
    it.turns = stream.i32(it.turns);
  },
  dispose: (it) => void disposals.set(it, disposals.get(it) + 1),
};
const engine = custom(options);
const store = plain({ parts: { engine } });

const started = (hooks, ballast = 0) =>
  new Simulation(
    defineGame({
      name: "yard",
      version: 2,
      tickRate: 30,
      maxPlayers: 4,
      input: { x: input.button() },
      store,
      setup: () => ({
        ballast: Array.from({ length: ballast }, () => ({ x: 0 })),
        engine: engine.create(),
        list: [engine.create()],
        map: new Map([[1, engine.create()]]),
      }),
      step() {},
      ...hooks,
    }),
  ).setup(checkpointOf(1));

function expectEachDisposedOnce(...simulations) {
  for (const simulation of simulations) simulation.dispose();
  expect(new Set(disposals.values())).toEqual(new Set([1]));
}

const CHANGES = {
  replaces: (state) => Object.assign(state, { engine: engine.create() }),
  "replaces with new": (state) => Object.assign(state, { engine: new Engine() }),
  "frees itself": (state) => {
    engine.dispose(state.engine);
    state.engine = engine.create();
  },
  "adds and later drops": (state, { frame }) =>
    frame % 2 ? state.list.push(engine.create()) : state.list.pop(),
  "replaces in a Map": (state) => state.map.set(1, engine.create()),
  "keeps in a Set": (state, { frame }) => {
    state.set = frame % 2 ? new Set([engine.create()]) : null;
  },
  "only moves": (state) => {
    [state.engine, state.list[0]] = [state.list[0], state.engine];
  },
};

test.each(Object.keys(CHANGES).flatMap((name) => [0, 5000].map((size) => [name, size])))(
  "a part that step %s is disposed once, among %i objects",
  (name, size) => {
    const confirmed = started({ step: (state, ctx) => void CHANGES[name](state, ctx) }, size);
    const predicted = new Simulation(confirmed.game);
    for (let frame = 0; frame < 6; frame++) {
      confirmed.step(emptyRecord());
      predicted.copyFrom(confirmed);
      for (let ahead = 0; ahead < 3; ahead++) predicted.step(emptyRecord());
      // Hashing throws if a part that is still in the state was disposed.
      expect(predicted.hash()).not.toBe(confirmed.hash());
      expect(alive()).toBeLessThanOrEqual(7);
    }
    expectEachDisposedOnce(confirmed, predicted);
  },
);

test("each hook of one frame may replace the same part, and the last may throw", () => {
  const step = (state) => {
    CHANGES.replaces(state);
    throw new Error("broken");
  };
  const simulation = started({ onJoin: CHANGES.replaces, afterRestore: CHANGES.replaces, step });
  const joins = [0, 1].map((slot) => ({ id: slot + 1, slot, json: "{}" }));
  expect(failure(() => simulation.step({ ...emptyRecord(), joins }))).toMatch(/broken/);
  expectEachDisposedOnce(simulation);
});

test("a part made with new in a large state is disposed when it goes, much later", () => {
  const step = (state, { frame }) => {
    if (frame === 2) state.extra = new Engine();
    if (frame === 100) state.extra = null;
  };
  const simulation = started({ step }, 2000);
  for (let frame = 0; frame < 100; frame++) simulation.step(emptyRecord());
  expectEachDisposedOnce(simulation);
});

test("a large state whose parts stay put is not searched on every frame or rollback", () => {
  const confirmed = started({}, 20_000);
  let searches = 0;
  const spy = ({ state }) =>
    Object.defineProperty(state.ballast[0], "x", { get: () => ++searches, enumerable: true });
  confirmed.step(emptyRecord());
  const predicted = new Simulation(confirmed.game).copyFrom(confirmed);
  [confirmed, predicted].forEach(spy);
  for (let frame = 0; frame < 100; frame++) {
    for (const simulation of [confirmed, predicted]) simulation.step(emptyRecord());
  }
  expect(searches).toBe(0);
});

test("a game without disposable parts tracks nothing", () => {
  const parts = {
    dust: slab({ motes: table(5, { x: "f32" }) }),
    engine: custom({ ...options, dispose: undefined }),
  };
  expect(plain({ parts }).trackParts).toBeUndefined();
});

test.each([
  ["a new state", (old) => ({ engine: engine.create(), list: old.list })],
  ["the old state, changed", CHANGES.replaces],
])("migrate may return %s, and no part is left over", (_, migrate) => {
  const simulation = started({ migrate });
  migrateTo(simulation, { ...simulation, state: viaBytes(store, simulation.state) }, 1);
  expect(alive()).toBe(store.registry.partsOf(simulation.state).size);
  expectEachDisposedOnce(simulation);
});

test("a copy that fails frees the parts that it had copied", () => {
  const state = { engine: engine.create(), born: new Date() };
  expect(failure(() => store.copy(state))).toMatch(/instance of Date/);
  expect(alive()).toBe(1);
});

test("a part that visibleTo takes out of its copy is disposed", () => {
  const visibleTo = (_state, _player, copy) => Object.assign(copy(), { list: [] });
  const simulation = started({ step: CHANGES.replaces });
  const game = stateMode(simulation.game, { visibleTo });
  const visibility = new Visibility(game, game.mode);
  for (let frame = 0; frame < 5; frame++) {
    simulation.step(emptyRecord());
    visibility.view(simulation, null);
  }
  expectEachDisposedOnce(simulation, visibility);
});
