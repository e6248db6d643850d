// What each release stored, opened by this one. If this fails, fix the code and never the files.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { localRoom } from "rollroom/local";
import { describe, expect, onTestFinished, test } from "vitest";
import { nodeWithSqlite } from "../support/hosts.ts";
import { RUNTIMES, scratchFolder } from "../support/processes.ts";
import { expectMatchToGoOn, expectReplay } from "./expectations.ts";
import { game } from "./game.ts";
import { ask, startServer, startWorker } from "./hosts.ts";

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
