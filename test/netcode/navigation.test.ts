import { resolve } from "node:path";
import { expect, test } from "vitest";
import { defineGame } from "../../src/sim/index.ts";
import { simulate } from "../../src/testing/index.ts";
import { play, seated } from "../support/play.ts";

test("a bot finds its way round a wall on a navigation mesh, and a late joiner agrees", async () => {
  const recipe = await import(resolve("test/check/fixtures/libraries/three-pathfinding.js"));
  const trail = [];
  await play(
    (world) => {
      const { room } = seated(world);
      room.on("confirmed", () => trail.push({ ...[...room.confirmed.state.walkers.values()][1] }));
      world.run(1500);
      seated(world);
      world.run(2500);
    },
    { game: recipe.default },
  );
  const nearest = (x, z) => Math.min(...trail.map((at) => Math.hypot(at.x - x, at.z - z)));
  expect(nearest(5.2, 0.6)).toBeLessThan(0.05);
  expect(nearest(0.8, 0.6)).toBeLessThan(0.05);
  expect(trail.filter(({ x, z }) => Math.abs(x - 3) < 0.95 && z < 3.95)).toEqual([]);
});

test.each([
  ["a mark on a node", ({ nodes }) => Object.assign(nodes[0], { visited: true }), true],
  ["a changed node", ({ nodes }) => nodes[0].cost++, true],
  ["another mistake", ({ nodes }) => nodes[1].cost, false],
])("the error for %s names the frozen level and the remedy, or not", async (_, search, isNamed) => {
  const game = defineGame({
    name: "marks",
    version: 1,
    tickRate: 30,
    maxPlayers: 2,
    input: {},
    level: () => ({ nodes: [{ cost: 1 }] }),
    setup: () => ({}),
    step: (_, ctx) => void search(ctx.level),
  });
  const [problem] = (await simulate(game, { durationMs: 200 })).problems;
  expect(problem).toMatch(/The game threw on frame 1/);
  expect(/level is frozen.*return only a function/.test(problem)).toBe(isNamed);
});
