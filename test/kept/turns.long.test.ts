// Users, requests, sleep and scenery, as each release stored them. If this fails, fix the code and
// never the files.
import { cpSync, readFileSync } from "node:fs";
import { playReplay } from "rollroom/replay";
import { verifyReplay } from "rollroom/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { RUNTIMES, scratchFolder } from "../support/processes.ts";
import { expectTurnsReplay, expectTurnsToGoOn } from "./expectations.ts";
import { ask, releasesWith, startServer, startWorker } from "./hosts.ts";
import { scenery } from "./scenery.ts";
import { ASLEEP, ENDED } from "./turns.ts";

describe.each(releasesWith("turns"))("the turns that release %s stored", (version) => {
  const pathOf = (name) => `test/kept/releases/${version}/turns/${name}`;
  const readJson = (name) => JSON.parse(readFileSync(pathOf(name), "utf8"));
  const facts = readJson("facts.json");

  test("are in a replay that verifies and plays", () =>
    expectTurnsReplay(readFileSync(pathOf("match.replay")), facts.object));

  test("go on in a Durable Object", async () => {
    const worker = await startWorker("turns");
    for (const id of [ASLEEP, ENDED]) {
      await ask(worker, `/rows?id=${id}`, readJson(`${id}.json`), "PUT");
    }
    await expectTurnsToGoOn(worker, facts.object);
  });

  test("go on from a data folder", async () => {
    const folder = scratchFolder();
    onTestFinished(folder.remove);
    cpSync(pathOf("data"), folder.path, { recursive: true });
    const server = await startServer("bun", RUNTIMES.bun, folder.path, "turns");
    await expectTurnsToGoOn(server, facts.sqlite);
  });
});

test.each(releasesWith("scenery.replay"))("balls stay on the scenery of %s", async (version) => {
  const bytes = readFileSync(`test/kept/releases/${version}/scenery.replay`);
  const { ok, lastFrame, skippedFrames } = await verifyReplay(scenery, bytes);
  expect([ok, lastFrame > 80, skippedFrames]).toEqual([true, true, 0]);
  const player = await playReplay(scenery, bytes, { frame: lastFrame, paused: true });
  onTestFinished(() => player.close());
  const { physics, balls } = player.state;
  const heights = balls.map((handle) => physics.world.getRigidBody(handle).translation().y);
  expect(heights.map((y) => y > 1)).toEqual([true, true]);
});
