import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { readAddress } from "../../src/cli/address.ts";
import { serve } from "../../src/hosts/node.ts";
import { joinRoom } from "../../src/page/index.ts";
import { defineGame, input } from "../../src/sim/index.ts";
import { gameSource, project, rollroom } from "../support/cli.ts";
import { until } from "../support/processes.ts";

const game = defineGame({
  name: "case",
  version: 1,
  tickRate: 60,
  maxPlayers: 4,
  input: { x: input.axis() },
  setup: () => ({ n: 1, list: [3, 1, 2] }),
  step(state, { players }) {
    state.n = Math.max(state.n, players.length);
  },
});
const SAME_STEP = "state.n = Math.max(state.n, ctx.players.length);";

async function started(options = {}) {
  const server = await serve(game, { dataDir: false, port: 0, log() {}, ...options });
  onTestFinished(() => server.close());
  return server;
}
const bots = (args, step = SAME_STEP) =>
  rollroom(["bots", ...args], { cwd: dirname(project({ "game.ts": gameSource({ step }) })) });

test("bots fill the room of a page's link, play, and give their seats back", async () => {
  const { url } = await started();
  const room = await joinRoom(game, { url, roomId: "Friday night", WebSocket });
  onTestFinished(() => room.leave());
  const { code, output } = await bots([
    `${url}/?room=Friday+night`,
    "--count",
    "4",
    "--seconds",
    "3",
  ]);
  expect(output).toMatch(
    /3 bots in room "friday night", which is now full.*\n[1-9]\d* inputs?.* 0 desyncs/,
  );
  expect([code, room.confirmed.state.n]).toEqual([0, 4]);
  const status = async () => (await fetch(`${url}/rooms/friday%20night`)).json();
  await until(async () => (await status()).players.length === 1);
});

test("bots with other rules than the server's say so", async () => {
  const { url } = await started();
  const step = `${SAME_STEP} if (ctx.players[0]?.input.x) ctx.random.next();`;
  const { code, output } = await bots([url, "--count", "1"], step);
  expect([code, output]).toEqual([1, expect.stringContaining("A bot was closed")]);
});

test("a refusal is passed on, and a token gets them in", async () => {
  const { url } = await started({ authorize: ({ token }) => token === "open" });
  const args = [url, "--count", "1", "--seconds", "1"];
  expect(await bots(args)).toEqual({
    code: 2,
    output: expect.stringMatching(/could not join.*--token/),
  });
  expect((await bots([...args, "--token", "open"])).code).toBe(0);
});

test("bots that are too heavy for their process say so, and do not blame the server", async () => {
  const { url } = await started();
  const step = `${SAME_STEP} Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 9);`;
  const { output } = await bots([url, "--count", "1", "--seconds", "1"], step);
  expect(output).toMatch(/cannot keep up with 1 bot.*rollroom load/);
  expect(output).not.toMatch(/could not join|was closed/);
});

test.each([
  [" localhost:8787 ", "http://localhost:8787", undefined],
  ["example.com/game/index.html?room=A", "https://example.com/game", "a"],
  ["WSS://Example.com/api/rooms/caf%C3%A9/socket", "https://example.com/api", "café"],
  ["http://127.0.0.1:1/rooms/x/", "http://127.0.0.1:1", "x"],
])("%j is read as %s and the room %s", (typed, url, roomId) => {
  expect(readAddress(typed)).toEqual({ url, roomId });
});
