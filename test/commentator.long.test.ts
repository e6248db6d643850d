import { joinRoom } from "rollroom/client";
import { serve } from "rollroom/node";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { mayHint } from "../examples/arena/access.ts";
import game from "../examples/arena/game.ts";
import { startCommentator } from "./support/commentator.ts";
import { until } from "./support/processes.ts";

async function arenaWith(secret) {
  const authorizeAdmin = (access) => mayHint(access, secret);
  const server = await serve(game, {
    dataDir: false,
    port: 0,
    hostname: "127.0.0.1",
    authorizeAdmin,
    log() {},
  });
  onTestFinished(() => server.close());
  const bots = ["Ace", "Rex", "Zed", "Kit"].map((name) => ({ name, aggression: 1, accuracy: 1 }));
  const body = JSON.stringify({ id: "friday", seed: 1, payload: { bots } });
  await fetch(`${server.url}/rooms`, { method: "POST", body });
  const options = { url: server.url, roomId: "friday", data: { name: "Ann" }, WebSocket };
  const room = await joinRoom(game, options);
  onTestFinished(() => room.leave());
  const captions = [];
  room.on("hint", ({ payload }) => captions.push(payload.text));
  return { room, captions, link: `${server.url}/?room=Friday` };
}

test("the commentator names the ships, reports a wreck, and leaves with the last player", async () => {
  const { room, captions, link } = await arenaWith("sesame");
  const { exited } = await startCommentator(link, " sesame\n");
  await until(() => captions.length > 1);
  expect(captions[0]).toBe("In the arena: Ace, Rex, Zed, Kit, Ann.");
  expect(captions[1]).toMatch(/^\w+ (takes down|ends|is|needs|round) /);
  room.leave();
  expect(await exited).toEqual([0, ""]);
});

test("a commentator with the wrong secret is told so, and no one hears it", async () => {
  const { captions, link } = await arenaWith("sesame");
  const { exited } = await startCommentator(link, "barley");
  expect([await exited, captions]).toEqual([[1, expect.stringMatching(/same HINT_SECRET/)], []]);
});

test("without a secret no token is good for hints, and the secret is good for nothing else", async () => {
  const asked = [
    ["hint", undefined, undefined],
    ["hint", "undefined", undefined],
    ["hint", "", ""],
    ["hint", " ", " "],
    ["event", "sesame", "sesame"],
    ["admin", "sesame", "sesame"],
  ];
  for (const [action, token, secret] of asked)
    expect(await mayHint({ action, token }, secret)).toBe(false);
});
