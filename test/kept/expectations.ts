// What must be true of the match that each release stored, wherever it is opened.
import { playReplay } from "rollroom/replay";
import { verifyReplay } from "rollroom/testing";
import { expect, onTestFinished } from "vitest";
import { until } from "../support/processes.ts";
import { game, giftsIn } from "./game.ts";
import { ask, enter, ROOM_PATH, replayOf } from "./hosts.ts";
import { FIRST_GIFT } from "./story.ts";

export async function expectReplay(bytes, frame, gifts) {
  const result = await verifyReplay(game, bytes);
  expect(result).toMatchObject({ ok: true, firstFrame: 0, skippedFrames: 0, truncated: false });
  expect(result.lastFrame).toBeGreaterThanOrEqual(frame);
  const player = await playReplay(game, bytes, { frame, paused: true });
  onTestFinished(() => player.close());
  expect([player.state.map, giftsIn(player.state)]).toEqual(["é", gifts]);
}

export async function expectMatchToGoOn(server, { resumeKeys, frame, giftFrames }) {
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
