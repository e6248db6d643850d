import { once } from "node:events";
import { connect, createServer } from "node:net";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { RawSocket } from "../../src/cli/load/raw-socket.ts";
import { report } from "../../src/cli/load/report.ts";
import { Run } from "../../src/cli/load/run.ts";
import { scriptOf } from "../../src/cli/load/script.ts";
import { LoopMonitor } from "../../src/cli/loop-monitor.ts";
import { serve } from "../../src/hosts/node.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { defineGame, input } from "../../src/sim/index.ts";
import { gameSource, project, rollroom } from "../support/cli.ts";
import { until } from "../support/processes.ts";

const CALM = { busy: 0.1, stalled: 0, overloaded: false };
const RULES = {
  name: "case",
  version: 1,
  tickRate: 60,
  maxPlayers: 4,
  input: { x: input.axis() },
  setup: () => ({ n: 0 }),
  step() {},
};
const gameWith = (changes = {}) => defineGame({ ...RULES, ...changes });
const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

async function started(game, options = {}) {
  const server = await serve(game, { dataDir: false, port: 0, log() {}, ...options });
  onTestFinished(() => server.close());
  return server;
}

/** Four players, by default two to a room. */
function run(
  game,
  url,
  { steps = [{ input: { x: 1 } }, { input: { x: 0 }, waitMs: 50 }], ...plan } = {},
) {
  const player = { json: "{}", script: scriptOf(game, steps, "steps") };
  const running = new Run({
    url,
    game,
    players: Array(4).fill(player),
    joinsPerSecond: 1000,
    place: (index, match) => `room-${index >> 1}-${match}`,
    ...plan,
  });
  onTestFinished(() => running.stop());
  return { running, tally: running.crowd.tally };
}

/** Passes sockets on to a server, and holds back what the players send for `upstreamMs`. */
async function proxy(url) {
  const link = { upstreamMs: 0, sockets: [], url: "" };
  const server = createServer((near) => {
    const far = connect(Number(new URL(url).port), "127.0.0.1").setNoDelay();
    link.sockets.push(near.setNoDelay());
    near.on("data", (bytes) => setTimeout(() => far.write(bytes), link.upstreamMs));
    near.on("close", () => far.destroy()).on("error", () => {});
    far.on("error", () => {}).pipe(near);
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  onTestFinished(() => void server.close());
  return Object.assign(link, { url: `http://127.0.0.1:${server.address().port}` });
}

const MODES = [
  ["the default mode", (game) => game],
  ["state mode", (game) => stateMode(game, { visibleTo: (state) => state })],
];

test.each(MODES)("in %s, players play, and return to their seats after a cut", async (_, mode) => {
  const moved = new Set();
  const step = (_, { players }) => {
    for (const { id, input } of players) if (input.x) moved.add(id);
  };
  const game = mode(gameWith({ step }));
  const link = await proxy((await started(game, { lateWindowFrames: 3 })).url);
  const { running, tally } = run(game, link.url);
  await until(() => tally.joins.count === 4 && tally.inputs > 20 && moved.size === 2);
  for (const socket of link.sockets) socket.destroy();
  await until(() => tally.gaps.count === 4);
  const { count } = tally.frameDelays;
  await until(() => tally.frameDelays.count > count + 20);
  const { text, code } = report(running, CALM);
  expect(text).toMatch(
    /Lost sockets +4\n +4 unreachable.*\nReconnects +4 back in their seats, 0 not/,
  );
  expect([code, tally.undoneFrames, [...moved].sort()]).toEqual([0, 0, [1, 2]]);
});

test("a room that stalls shows as frame delay, and a link that slows as late inputs", async () => {
  let stallMs = 0;
  const game = gameWith({ step: () => void block(stallMs) });
  const link = await proxy((await started(game)).url);
  const { tally } = run(game, link.url);
  await until(() => tally.joins.count === 4 && tally.roundTrips.count > 2);
  const { lateInputs } = tally;
  link.upstreamMs = 300;
  await until(() => tally.lateInputs > lateInputs + 10);
  stallMs = 150;
  await until(() => tally.frameDelays.quantile(1) > 140);
  stallMs = 0;
  expect(tally.framesOnTime).toBeLessThan(tally.frameDelays.count);
});

test("players of a queue get one match after another", async () => {
  const game = gameWith({ step: (_, ctx) => void (ctx.frame > 20 && ctx.end({})) });
  const { url } = await started(game, { queues: { duel: { size: 2 } } });
  const { running, tally } = run(game, url, { place: "duel" });
  await until(() => tally.finishes >= 8);
  expect(report(running, CALM)).toMatchObject({
    code: 0,
    text: expect.stringMatching(/Lost sockets +0/),
  });
});

test.each(MODES)(
  "in %s, commands wake a match, and its sleep is no frame delay",
  async (_, mode) => {
    const moves = [];
    const game = mode(
      gameWith({
        commands: { move: (data) => data },
        onCommand: (_, __, { data }) => void moves.push(data),
        step: (_, ctx) => ctx.sleep(),
      }),
    );
    const { url } = await started(game);
    const steps = ["a", "b"].map((data) => ({ command: "move", data, waitMs: 700 }));
    const { tally } = run(game, url, {
      players: [{ json: "{}", script: scriptOf(game, steps, "steps") }],
    });
    await until(() => moves.length === 3);
    expect(moves).toEqual(["a", "b", "a"]);
    expect([tally.droppedInputs, tally.interruptions.count]).toEqual([0, 0]);
    // Each frame here ends a sleep.
    expect(tally.frameDelays.count).toBeLessThanOrEqual(tally.framesOnTime + 1);
  },
);

test("a refusal by address says what to set", async () => {
  const game = gameWith();
  const { running, tally } = run(game, (await started(game, { maxRoomsPerAddress: 1 })).url);
  await until(() => tally.joins.count + tally.refusals.count === 4);
  expect(report(running, CALM)).toEqual({
    code: 1,
    text: expect.stringMatching(/Refusals +2\n +2 rate_limited.*\n.*maxRoomsPerAddress.*userId/),
  });
});

test("a process that stalls blames itself", async () => {
  const game = gameWith();
  const { running, tally } = run(game, (await started(game)).url);
  await until(() => tally.joins.count === 4);
  const monitor = new LoopMonitor();
  block(100);
  monitor.stop();
  expect(report(running, monitor.read())).toEqual({
    code: 2,
    text: expect.stringContaining("This process could not keep up"),
  });
});

test("a message arrives whole, however it was split and however long it is", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const long = Buffer.alloc(200_000, "abc");
  server.on("connection", (socket) => {
    socket.send(Buffer.from("one "), { fin: false });
    socket.ping();
    socket.send(Buffer.from("message"));
    socket.send(long);
    socket.on("pong", () => socket.close(1000));
  });
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const got = [];
  const socket = new RawSocket(`ws://127.0.0.1:${server.address().port}`, {
    opened() {},
    received: (bytes) => got.push(`${Buffer.from(bytes)}`),
    lost() {},
  });
  await until(() => socket.closeCode === 1000);
  expect(got).toEqual(["one message", `${long}`]);
});

test.each([
  [{}, /list of steps/],
  [[{}, { input: { y: 1 } }], /Step 2 of s.json: The game has no input "y"/],
  [[{ command: "go" }], /no command "go"/],
  [[{ wait: 5 }], /Step 1 .*wait/],
])("the script %j is refused", (steps, message) => {
  expect(() => scriptOf(gameWith(), steps, "s.json")).toThrow(message);
});

test("the command takes tokens from a file, reports, and gives the seats back", async () => {
  const users = new Set();
  const authorize = ({ token }) =>
    /^user\d$/.test(token) && !!users.add(token) && { userId: token };
  const { url } = await started(gameWith(), { authorize, maxRoomsPerAddress: 1 });
  const cwd = dirname(
    project({ "game.ts": gameSource({}), "tokens.txt": "\ufeffuser1\r\n user2 \r\n\r\nuser3\r\n" }),
  );
  const load = (...args) =>
    rollroom(["load", url, "--players", "3", "--seconds", "1", ...args], { cwd });
  expect(await load()).toEqual({
    code: 2,
    output: expect.stringMatching(/3 unauthorized.*\n.*--token/),
  });
  const { output } = await load("--token-file", "tokens.txt", "--per-room", "2");
  expect(output).toMatch(/Joins +3: .*\nRefusals +0\nFrame delay +median/);
  expect([...users].sort()).toEqual(["user1", "user2", "user3"]);
  const roomId = /"(load-.*?)"/.exec(output)[1];
  const status = () =>
    fetch(`${url}/rooms/${roomId}`, { headers: { Authorization: "Bearer user1" } });
  expect((await (await status()).json()).players).toEqual([]);
});
