import fc from "fast-check";
import { expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { defineGame, plain, slab, table } from "../../src/sim/index.ts";
import { differences } from "../../src/sim/state/diff.ts";
import { inspectState } from "../../src/sim/state/inspect.ts";
import { plainStore } from "../../src/sim/state/plain/plain.ts";
import { boardOf, graphOf, Link, shapeOf } from "../support/graphs.ts";
import { play, seated } from "../support/play.ts";
import { bytesOf, viaBytes } from "./support.ts";

const stores = [false, true].map((compile) => plain({ classes: { Link }, compile }));

test("a graph of any depth comes back from a copy and a snapshot with every link", () => {
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 1, max: 1500 }), (seed, size) => {
      const state = graphOf(seed, size);
      // With the original after it, any object that the two share would change the shape.
      const shape = shapeOf([graphOf(seed, size), state]);
      for (const store of stores) {
        for (const restored of [store.copy(state), viaBytes(store, state)]) {
          expect(shapeOf([restored, state])).toBe(shape);
          expect(store.hash(restored)).toBe(stores[0].hash(state));
        }
      }
    }),
    { numRuns: 12 },
  );
});

test("deep graphs have the hashes and the snapshots that release 0.2.0 gave them", () => {
  const states = [boardOf(22), ...Array.from({ length: 12 }, (_, seed) => graphOf(seed, 900))];
  const [store] = stores;
  expect(store.hash(states.map(store.hash))).toBe(7397535596713465);
  expect(store.hash(states.map((state) => bytesOf(store, state)))).toBe(8090730093249702);
});

test("a part at the end of a long list is copied, and a difference there is found", () => {
  const colony = slab({ ants: table(2, { x: "f32" }) });
  const store = plain({ parts: { colony } });
  let list = { part: colony.create() };
  for (let i = 0; i < 30_000; i++) list = { next: list };
  const copy = store.copy(viaBytes(store, list));
  expect(store.hash(copy)).toBe(store.hash(list));
  let last = copy;
  while (last.next) last = last.next;
  last.part.ants.spawn();
  expect(store.hash(copy)).not.toBe(store.hash(list));
  const [found] = differences(...[list, copy].map((state) => inspectState({ store }, state)));
  expect(found.path).toMatch(/\.next\.part\.ants/);
});

test("a getter that makes objects without end is refused with its path", () => {
  const vector = () => ({
    get around() {
      return [vector(), vector()];
    },
  });
  for (const walk of [plainStore.copy, plainStore.hash]) {
    expect(() => walk({ at: vector() })).toThrow(/state.at.around is an accessor/);
  }
});

const board = defineGame({
  ...{ name: "board", version: 1, tickRate: 5, maxPlayers: 2, input: {} },
  commands: { claim: (index) => index },
  setup: () => boardOf(24),
  onCommand(state, { id }, { data }) {
    for (const cell of state.cells[data].next) cell.owner = id;
  },
  step() {},
});

test.each([
  ["the default mode", board],
  ["state mode", stateMode(board, { visibleTo: (state) => state })],
])(
  "in %s a board whose cells know their neighbours plays, with a late joiner and a restart",
  (_, game) =>
    play(
      (world) => {
        const [first, second] = [seated(world), seated(world, { link: { rttMs: 200 } })];
        first.room.send("claim", 510);
        world.run(1500);
        world.crash(200);
        world.run(2000);
        const { cells } = second.room.view();
        expect(cells[510].next.map((cell) => cell.owner)).toEqual([1, 1, 1, 1]);
        expect(cells[509].next).toContain(cells[510]);
        expect(second.events.error).toEqual([]);
      },
      { game },
    ),
);
