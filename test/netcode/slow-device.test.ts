import { expect, test } from "vitest";
import { openProbeWith, probe } from "../support/games.ts";
import { play, runUntil, seated } from "../support/play.ts";
import { rangeGame, shoot } from "../support/shooting-range.ts";

const FRAME_MS = 1000 / 60;
const link = { rttMs: 150 };
const restless = (room, random) => room.setInput({ x: random.next() });

/** A player on a slow device, among three who cause rollbacks. */
function amongOthers(world, options) {
  for (let i = 0; i < 3; i++) world.join({ link, play: restless, maxPredictionFrames: 0 });
  return seated(world, { link, stepMs: 1, predictionBudgetMs: 4, ...options });
}

function meanRollbackDepth(world, { room }) {
  const before = room.stats;
  world.run(3000);
  const { resimulatedFrames, rollbacks } = room.stats;
  return (resimulatedFrames - before.resimulatedFrames) / (rollbacks - before.rollbacks);
}

test.each([
  ["the default mode", probe],
  ["state mode", openProbeWith()],
])("in %s, a slow device predicts less, and more again when it can", (_, game) =>
  play(
    (world) => {
      const slow = amongOthers(world);
      const unbounded = seated(world, { link, stepMs: 1, predictionBudgetMs: 1000 });
      world.run(3000);
      expect(meanRollbackDepth(world, slow)).toBeLessThan(5);
      expect(slow.stats.budgetDelayFrames).toBeGreaterThan(5);
      expect(meanRollbackDepth(world, unbounded)).toBeGreaterThan(8);
      expect(unbounded.stats.budgetDelayFrames).toBe(0);

      slow.stepMs = 0.1;
      runUntil(world, () => slow.stats.budgetDelayFrames === 0, 3000);
      expect(meanRollbackDepth(world, slow)).toBeGreaterThan(8);
    },
    { game },
  ),
);

test("its inputs land on the frames that they would have, and it sees them later", () =>
  play((world) => {
    const slow = amongOthers(world);
    const fast = seated(world, { link });
    world.run(4000);
    const players = [slow, fast];
    for (const { room } of players) room.setInput({ tap: true });
    const shows = (player) => player.self(player.room.predicted.state).taps;
    expect(runUntil(world, () => shows(fast))).toBeLessThan(2 * FRAME_MS);
    const laterFrames = runUntil(world, () => shows(slow)) / FRAME_MS;
    expect(Math.abs(laterFrames - slow.stats.budgetDelayFrames)).toBeLessThan(2);

    const taps = () => players.map((it) => it.self(fast.room.confirmed.state).taps);
    runUntil(world, () => taps().some(Boolean));
    world.run(2 * FRAME_MS);
    expect([...taps(), slow.stats.lateInputs]).toEqual([1, 1, 0]);
  }));

test("the picture moves on at every draw, while the delay grows and while it shrinks", () =>
  play((world) => {
    const slow = amongOthers(world, { stepMs: 0.01 });
    slow.room.setInput({ x: 1 });
    const movesOver = (draws) => {
      let before = slow.self(slow.room.view()).x;
      return Array.from({ length: draws }, () => {
        world.run(FRAME_MS);
        const { x } = slow.self(slow.room.view());
        const move = x - before;
        before = x;
        return move;
      });
    };
    const usual = movesOver(60).at(-1);
    slow.stepMs = 1;
    const growing = movesOver(240);
    expect(slow.stats.budgetDelayFrames).toBeGreaterThan(3);
    slow.stepMs = 0.01;
    const shrinking = movesOver(240);
    expect(Math.min(...growing) / usual).toBeGreaterThan(0.1);
    expect(slow.stats.budgetDelayFrames).toBe(0);
    for (const move of shrinking.slice(2)) expect(Math.abs(move / usual - 1)).toBeLessThan(0.25);
  }));

test("a few long pauses delay nothing", () =>
  play((world) => {
    const player = amongOthers(world, { stepMs: 0.01 });
    for (let i = 0; i < 5; i++) {
      player.stepMs = 10;
      world.run(FRAME_MS);
      player.stepMs = 0.01;
      for (let frame = 0; frame < 60; frame++) {
        world.run(FRAME_MS);
        expect(player.stats.budgetDelayFrames).toBe(0);
      }
    }
  }));

test("a slow step delays nothing while there are no rollbacks", () =>
  play((world) => {
    const alone = seated(world, { link, stepMs: 5, predictionBudgetMs: 4 });
    world.run(3000);
    expect(alone.stats.budgetDelayFrames).toBe(0);
  }));

test("the delay stops short of the confirmed frame, and a very slow device gets over a stall", () =>
  play((world) => {
    const slow = amongOthers(world, { stepMs: 4.5 });
    const depth = seated(world, { link }).stats.predictionFrames;
    for (const stallMs of [0, 1500]) {
      slow.stall(stallMs);
      world.run(stallMs ? 15_000 : 3000);
      expect(Math.abs(slow.stats.budgetDelayFrames - depth)).toBeLessThan(3);
      expect(slow.stats.predictionFrames).toBeLessThan(5);
    }
    expect(slow.stats.reconnects).toBe(0);
  }));

test("shots still hit what a slow device drew", async () => {
  const options = { link, stepMs: 1.5, warmUpMs: 5000, forMs: 8000 };
  const { problems, shots, hits, stats } = await shoot(rangeGame(), options);
  expect(stats.budgetDelayFrames).toBeGreaterThan(3);
  expect(shots).toBeGreaterThan(20);
  expect([problems, hits]).toEqual([[], shots]);
});
