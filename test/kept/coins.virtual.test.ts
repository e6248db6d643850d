import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { decodeSnapshot, encodeSnapshot } from "../../src/protocol/snapshot.ts";
import { prepare } from "../../src/sim/game.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { snapshotOf } from "../../src/storage/replay/playable.ts";
import { openReplay } from "../../src/storage/replay/read.ts";
import { simulate, verifyReplay } from "../../src/testing/index.ts";
import { coins } from "./coins.ts";

const recorded = readFileSync("test/kept/releases/0.2.0/coins.replay");

test("a replay in which characters missed sensors verifies, and a new match hears them", async () => {
  const { ok, frames } = await verifyReplay(coins, recorded);
  expect([ok, frames > 30]).toEqual([true, true]);
  const { players } = await simulate(coins, { players: 1, durationMs: 2000 });
  expect(players[0].room.confirmed.state.heard).toBeGreaterThan(5);
});

test("such a match keeps its rules when it is stored or sent again", async () => {
  await prepare(coins);
  let bytes = await snapshotOf((await openReplay(recorded)).segments[0]);
  const simulation = new Simulation(coins);
  while (simulation.frame < 30) {
    simulation.restore(decodeSnapshot(coins, bytes)).step(emptyRecord());
    bytes = encodeSnapshot(coins, simulation);
  }
  expect(simulation.state.heard).toBe(0);
});
