// What each release stored, opened by this one. If this fails, fix the code and never the files.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { localRoom } from "rollroom/local";
import { playReplay } from "rollroom/replay";
import { verifyReplay } from "rollroom/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { nodeWithSqlite } from "../support/hosts.ts";
import { RUNTIMES, scratchFolder } from "../support/processes.ts";
import {
  expectMatchToGoOn,
  expectReplay,
  expectTurnsReplay,
  expectTurnsToGoOn,
} from "./expectations.ts";
import { game } from "./game.ts";
import { ask, releasesWith, startServer, startWorker } from "./hosts.ts";
import { scenery } from "./scenery.ts";
import { ASLEEP, ENDED } from "./turns.ts";

const COMMANDS = { ...RUNTIMES, node: [nodeWithSqlite] };

describe.each(readdirSync("test/kept/releases"))("what release %s stored", (version) => {
  const pathOf = (name) => `test/kept/releases/${version}/${name}`;
  const readJson = (name) => JSON.parse(readFileSync(pathOf(name), "utf8"));
  const facts = readJson("facts.json");

  test("its replay verifies and plays", async () => {
    await expectReplay(readFileSync(pathOf("match.replay")), facts.object.frame, [500]);
  });

  test("its Durable Object goes on, with seats, events and the recording", async () => {
    const worker = await startWorker();
    await ask(worker, "/rows", readJson("durable-object.json"), "PUT");
    await expectMatchToGoOn(worker, facts.object);
  });

  if (existsSync(pathOf("local.match"))) {
    test("its saved local match goes on, with seats and the recording", async () => {
      const ada = await localRoom(game, { saved: readFileSync(pathOf("local.match")) });
      const zoe = await ada.addPlayer();
      for (const room of [ada, zoe]) room.leave();
      expect([ada.playerId, zoe.playerId]).toEqual([1, 2]);
      expect(ada.confirmed.state.players.get(2)).toEqual({ name: "Zoë", count: 1 });
      await expectReplay(await ada.replay(), 60, [500]);
    });
  }

  const runtimes = Object.entries(COMMANDS).filter(([, [command]]) => command);
  test.each(runtimes)("its data folder does the same on %s", async (runtime, command) => {
    const folder = scratchFolder();
    onTestFinished(folder.remove);
    cpSync(pathOf("data"), folder.path, { recursive: true });
    await expectMatchToGoOn(await startServer(runtime, command, folder.path), facts.sqlite);
  });
});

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
