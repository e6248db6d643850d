// What each release stored, opened by this one. If this fails, fix the code and never the files.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { localRoom } from "rollroom/local";
import { playReplay } from "rollroom/replay";
import { verifyReplay } from "rollroom/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { nodeWithSqlite } from "../support/hosts.ts";
import { RUNTIMES, scratchFolder, until } from "../support/processes.ts";
import { game, giftsIn } from "./game.ts";
import { ask, enter, ROOM_PATH, replayOf, startServer, startWorker } from "./hosts.ts";
import { FIRST_GIFT } from "./story.ts";

const COMMANDS = { ...RUNTIMES, node: [nodeWithSqlite] };

async function expectReplay(bytes, frame, gifts) {
  const result = await verifyReplay(game, bytes);
  expect(result).toMatchObject({ ok: true, firstFrame: 0, skippedFrames: 0, truncated: false });
  expect(result.lastFrame).toBeGreaterThanOrEqual(frame);
  const player = await playReplay(game, bytes, { frame, paused: true });
  onTestFinished(() => player.close());
  expect([player.state.map, giftsIn(player.state)]).toEqual(["é", gifts]);
}

async function expectMatchToGoOn(server, { resumeKeys, frame, giftFrames }) {
  onTestFinished(() => server.kill());
  const rooms = [];
  for (const resume of [...resumeKeys, false]) {
    const room = await enter(server, { resume, data: { name: "New" } });
    onTestFinished(() => room.leave());
    rooms.push(room);
  }
  expect(rooms.map((room) => room.playerId)).toEqual([1, 2, 4]);
  const [ada] = rooms;
  expect(ada.confirmed.epoch).toBe(2);
  expect(ada.confirmed.frame).toBeGreaterThan(frame);

  const retried = await ask(server, `${ROOM_PATH}/events`, FIRST_GIFT);
  expect(await retried.json()).toEqual({ frame: giftFrames[0], duplicate: true });
  await until(() => ada.confirmed.frame > giftFrames[1] + 60 && ada.confirmed.state.players.has(4));
  expect([...ada.confirmed.state.players]).toEqual([
    [1, { name: "Ada", count: 1 }],
    [2, { name: "Zoë", count: 0 }],
    [4, { name: "New", count: 0 }],
  ]);
  expect(giftsIn(ada.confirmed.state)).toEqual([500, 7]);
  await expectReplay(await replayOf(server), giftFrames[1], [500, 7]);
  // A room that fell back to an earlier point would say so.
  expect(server.lines.filter((line) => /"level":"(warn|error)"/.test(line))).toEqual([]);
}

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
