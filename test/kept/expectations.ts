// What must be true of the matches that each release stored, wherever they are opened.
import { joinRoom } from "rollroom/client";
import { playReplay } from "rollroom/replay";
import { verifyReplay } from "rollroom/testing";
import { expect, onTestFinished } from "vitest";
import WebSocket from "ws";
import { until } from "../support/processes.ts";
import { game, giftsIn } from "./game.ts";
import { ask, enter, ROOM_PATH, replayOf } from "./hosts.ts";
import { FIRST_GIFT } from "./story.ts";
import { ASLEEP, ENDED, turns } from "./turns.ts";

export async function expectReplay(bytes, frame, gifts) {
  const result = await verifyReplay(game, bytes);
  expect(result).toMatchObject({ ok: true, firstFrame: 0, skippedFrames: 0, truncated: false });
  expect(result.lastFrame).toBeGreaterThanOrEqual(frame);
  const player = await playReplay(game, bytes, { frame, paused: true });
  onTestFinished(() => player.close());
  expect([player.state.map, giftsIn(player.state)]).toEqual(["é", gifts]);
}

export async function expectMatchToGoOn(server, { resumeKeys, frame, giftFrames }, epoch = 2) {
  onTestFinished(() => server.kill());
  const rooms = [];
  for (const resume of [...resumeKeys, false]) {
    const room = await enter(server, { resume, data: { name: "New" } });
    onTestFinished(() => room.leave());
    rooms.push(room);
  }
  expect(rooms.map((room) => room.playerId)).toEqual([1, 2, 4]);
  const [ada] = rooms;
  expect(ada.confirmed.epoch).toBe(epoch);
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

const WORDS = [
  [2, "bye"],
  [4, "é 🚀"],
  [1, "later"],
];

export async function expectTurnsReplay(bytes, { frame, timeMs }) {
  const result = await verifyReplay(turns, bytes);
  expect(result).toMatchObject({ ok: true, firstFrame: 0, skippedFrames: 0, truncated: false });
  const player = await playReplay(turns, bytes, { frame, paused: true });
  onTestFinished(() => player.close());
  expect(player.state).toMatchObject({ words: WORDS, timeMs, hiddenIds: [4] });
}

export async function expectTurnsToGoOn(server, facts) {
  onTestFinished(() => server.kill());
  const enterAs = async (token, roomId = ASLEEP) => {
    const room = await joinRoom(turns, { url: server.url, roomId, token, WebSocket });
    onTestFinished(() => room.leave());
    return room;
  };
  await expect(enterAs("banned")).rejects.toMatchObject({ code: "banned" });
  const [ada, zoe] = [await enterAs("ada"), await enterAs("zoë")];
  expect([ada.playerId, zoe.playerId]).toEqual([1, 4]);
  const ended = await enterAs("ada", ENDED);
  expect([ended.status, ended.confirmed.state.words]).toEqual(["closed", [[1, "end"]]]);
  await zoe.request("say", "end");
  await until(() => zoe.status === "closed");
  expect(zoe.confirmed.state.words).toEqual([...WORDS, [4, "end"]]);
  expect(zoe.confirmed.state.timeMs).toBeGreaterThan(facts.timeMs);
  await expectTurnsReplay(await replayOf(server, ASLEEP), facts);

  const heard = () => server.lines.flatMap((line) => /^heard (.*)/.exec(line)?.[1] ?? []);
  const owed = [
    ...["bye", "é 🚀", "later", "end"].map((word) => [ASLEEP, word]),
    [ASLEEP, { words: 4 }, ["ada", "banned", "gone", "zoë"]],
    [ENDED, "end"],
    [ENDED, { words: 1 }, ["ada"]],
  ];
  await until(() => heard().length >= owed.length);
  expect(heard().sort()).toEqual(owed.map((it) => JSON.stringify(it)).sort());
  expect(server.lines.filter((line) => /"level":"(warn|error)"/.test(line))).toEqual([]);
}
