import { expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { defineGame, input, plain, singleton, slab, table } from "../../src/sim/index.ts";
import { play, seated } from "../support/play.ts";

const world = slab({ ants: table(5, { x: "f32" }), nest: singleton({ food: "f64" }) });
const gameOf = (precision, parts) =>
  stateMode(
    defineGame({
      name: "fine",
      version: 1,
      tickRate: 30,
      maxPlayers: 2,
      input: { go: input.button() },
      step() {},
      ...parts,
    }),
    { visibleTo: (state) => state, precision },
  );

test("a name that is no column of a slab is refused at once", () => {
  const parts = { store: world, setup: () => world.create() };
  expect(() => gameOf({ x: 0.1, food: 0.1 }, parts)).not.toThrow();
  expect(() => gameOf({ x: 0.1, fod: 0.1 }, parts)).toThrow(/names "fod".*It has x, food/);
});

test("simulate reports a misspelt name, and none whose field came late, went early or is yet to come", () => {
  const game = gameOf(
    { x: 0.1, early: 0.1, late: 0.1, sepeD: 0.1, loot: 0.1 },
    {
      store: plain({ parts: { world } }),
      setup: () => ({ world: world.create() }),
      step(state, { frame }) {
        state.boss = frame < 20 ? { early: 0.5 } : new Map([[1, { late: 0.5, speed: 1 }]]);
      },
    },
  );
  return play(seated, { game, expected: [/precision names "sepeD"/] });
});
