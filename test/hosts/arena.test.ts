import { joinRoom } from "rollroom/client";
import { verifyReplay } from "rollroom/testing";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import game from "../../examples/arena/game.ts";
import { logsOf } from "../support/hosts.ts";
import { freePort, scratchFolder, until } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";

const nameOf = (room, id) => room.confirmed.state.ships.get(id)?.name;

test("the arena with 14-emoji names and renames goes on after SIGKILL, and its replay verifies whole", async () => {
  const folder = scratchFolder();
  const place = { port: await freePort(), dataDir: folder.path };
  let server = await startWorkerd("examples/arena/worker.ts", place);
  onTestFinished(() => server.kill().then(folder.remove));
  const rooms = [];
  for (const emoji of ["😀", "🎮"]) {
    const data = { name: emoji.repeat(14) };
    const room = await joinRoom(game, { url: server.url, roomId: "emoji", data, WebSocket });
    onTestFinished(() => room.leave());
    rooms.push(room);
  }
  const [ada, bo] = rooms;
  const everyoneSees = (id, name) => until(() => rooms.every((room) => nameOf(room, id) === name));
  const rename = async (room, emoji) => {
    room.send("rename", emoji.repeat(14));
    await everyoneSees(room.playerId, emoji.repeat(14));
  };
  const playOn = (frames, from = ada.confirmed.frame) =>
    until(() => ada.confirmed.frame > from + frames);

  await everyoneSees(bo.playerId, "🎮".repeat(14));
  await rename(ada, "🚀");
  await rename(bo, "👾");
  const renamedOn = ada.confirmed.frame;
  // Frames are stored in batches, and a crash may take back the last one.
  await playOn(2 * game.tickRate);

  await server.kill("SIGKILL");
  server = await startWorkerd("examples/arena/worker.ts", place);
  await until(() => rooms.every((room) => room.confirmed.epoch === 2));
  await until(() => logsOf(server, "restored").length);
  expect(logsOf(server, "restored")[0].frame).toBeGreaterThanOrEqual(renamedOn);
  expect(logsOf(server, "rules_changed")).toEqual([]);
  expect(rooms.map((room) => nameOf(ada, room.playerId))).toEqual([
    "🚀".repeat(14),
    "👾".repeat(14),
  ]);
  await rename(ada, "🐙");
  await playOn(10);

  const playedTo = ada.confirmed.frame;
  const replay = await (await fetch(`${server.url}/rooms/emoji/replay`)).arrayBuffer();
  const verdict = await verifyReplay(game, new Uint8Array(replay));
  expect(verdict).toMatchObject({ ok: true, truncated: false, firstFrame: 0, skippedFrames: 0 });
  expect(verdict.frames).toBeGreaterThanOrEqual(playedTo);
});
