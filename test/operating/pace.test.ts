// Slow rooms, on a clock that the test owns. `npm run bench -- load --part hostile` has real time.
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { createWorker } from "../../src/hosts/cloudflare/index.ts";
import { ProcessRooms } from "../../src/hosts/process/rooms.ts";
import { MemoryStore } from "../../src/hosts/process/store.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { encodeHello, encodePing } from "../../src/protocol/upstream.ts";
import { deploymentOf } from "../../src/server/deployment.ts";
import { prepare } from "../../src/sim/game.ts";
import { defineGame } from "../../src/sim/index.ts";
import { logsOf } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import { create, enter, PROCESS_HOSTS, start, visit } from "./support.ts";

/** The timers of the scheduler, which Node's module gives it, must be the fake ones too. */
vi.mock("node:timers", () => ({
  setImmediate: (run) => setTimeout(run, 0),
  clearImmediate: (timer) => clearTimeout(timer),
}));

/** How long code has run. Timers do not fire meanwhile, so the fake clock does not include it. */
let spentMs = 0;
const stepsAt = new Map();
/** Each step and send of every room, in order. */
let happened = [];
const game = defineGame({
  name: "pace",
  version: 1,
  tickRate: 60,
  maxPlayers: 1,
  input: {},
  setup: () => ({}),
  step(_, { payload }) {
    happened.push({ id: payload.id, what: "step", atMs: performance.now() });
    spentMs += payload.stepMs;
    stepsAt.get(payload.id).push(performance.now());
  },
});
beforeAll(() => prepare(game));
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

const hello = () =>
  encodeHello({
    ...identityOf(game),
    ...{ role: "player", secret: "s".repeat(32), instance: "i", json: "{}" },
    ...{ attempt: 1, returning: false, epoch: 0, frame: 0 },
  });

/** Runs rooms with steps of these lengths in one process. Gives each one's rate and longest gap. */
function runTogether(stepMs, forMs, { apartMs = 0, ...options } = {}) {
  vi.useFakeTimers({
    toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date"],
  });
  const startMs = Date.now() + spentMs;
  vi.spyOn(performance, "now").mockImplementation(() => Date.now() + spentMs - startMs);
  const logs = [];
  happened = [];
  const caps = {
    maxRooms: 99,
    maxRoomsPerAddress: 99,
    maxStoredRooms: 99,
    maxMemoryBytes: 1e9,
    maxStoredBytes: 1e9,
  };
  const deployment = deploymentOf(game, { ...options, log: (entry) => logs.push(entry) });
  const rooms = new ProcessRooms(deployment, { caps, store: new MemoryStore() });
  onTestFinished(() => rooms.close());
  const sockets = stepMs.map((ms, id) => {
    vi.advanceTimersByTime(apartMs);
    stepsAt.set(id, []);
    const payload = JSON.stringify({ id, stepMs: ms });
    rooms.call(`${id}`, { name: "create", argument: { payload } });
    const send = () => happened.push({ id, what: "send", atMs: performance.now() });
    const socket = { send, close: (_, why) => expect.fail(why), unsentBytes: () => 0 };
    const { received } = rooms.connect(`${id}`, {
      caller: { request: new Request("http://room/") },
      accept: (take) => take(socket),
    });
    received(hello());
    onTestFinished(() => Object.assign(socket, { close() {} }));
    return received;
  });
  for (let pingAtMs = 0; performance.now() < forMs; vi.advanceTimersToNextTimer()) {
    if (performance.now() < pingAtMs) continue;
    pingAtMs = performance.now() + 500;
    for (const received of sockets) received(encodePing(1e9));
  }
  const measured = [...stepMs.keys()].map((id) => {
    const times = stepsAt.get(id);
    const gapMs = Math.max(...times.slice(1).map((ms, i) => ms - times[i]));
    return { rate: (1000 * times.length) / performance.now(), gapMs };
  });
  const named = logs.filter(({ event }) => event === "overloaded").map(({ roomId }) => roomId);
  /** For each millisecond of the last second in which frames were made, how many were. */
  const bursts = new Map();
  for (const id of stepMs.keys()) {
    for (const ms of stepsAt.get(id).filter((it) => it > performance.now() - 1000)) {
      bursts.set(Math.floor(ms), (bursts.get(Math.floor(ms)) ?? 0) + 1);
    }
  }
  return { measured, named, bursts: [...bursts.values()] };
}

test("beside a room whose step takes 100 ms a healthy one keeps time, and the log names the slow one", () => {
  const {
    measured: [healthy, slow],
    named,
  } = runTogether([0.1, 100], 10_000);
  expect(healthy.rate).toBeGreaterThan(59);
  expect(healthy.gapMs).toBeLessThan(150);
  expect(slow.rate).toBeGreaterThan(2);
  expect(named).toEqual(["1"]);
});

test("several slow rooms share one part of the process", () => {
  const {
    measured: [healthy, ...slow],
  } = runTogether([0.1, 100, 100, 100, 100], 30_000);
  expect(healthy.rate).toBeGreaterThan(57);
  for (const { rate } of slow) expect(rate).toBeGreaterThan(0.5);
});

test("a step of two seconds holds the others up for one step at a time", () => {
  const {
    measured: [healthy],
  } = runTogether([0.1, 2000], 60_000);
  expect(healthy.gapMs).toBeLessThan(2100);
  expect(healthy.rate).toBeGreaterThan(42);
});

test("a heavy room that can keep time does, and one that is alone gets the whole core", () => {
  const heavy = runTogether([0.1, 12], 5000);
  expect([heavy.measured[1].rate > 59, heavy.named]).toEqual([true, []]);
  expect(runTogether([25], 5000).measured[0].rate).toBeGreaterThan(36);
});

test("light rooms that start at different times share their wake-ups, sixteen to each", () => {
  const ten = runTogether(Array(10).fill(0), 3000, { apartMs: 23 });
  expect(ten.bursts).toEqual(Array(60).fill(10));
  const twenty = runTogether(Array(20).fill(0), 3000, { apartMs: 23 });
  expect(new Set(twenty.bursts)).toEqual(new Set([16, 4]));
});

/** For each of a room's later steps, how long after it began the room's next message left. */
function sendDelays(id) {
  const own = happened.filter((it) => it.id === id).slice(-200);
  return own.flatMap(({ what, atMs }, i) =>
    what === "step" && own[i + 1]?.what === "send" ? own[i + 1].atMs - atMs : [],
  );
}

test("light rooms that share a wake-up all make their frames, and then all send", () => {
  runTogether([0, 0, 0], 1200, { apartMs: 23 });
  expect(happened.slice(-6).map(({ what, id }) => `${what} ${id}`)).toEqual(
    ["step", "send"].flatMap((what) => [0, 1, 2].map((id) => `${what} ${id}`)),
  );
});

test.each([
  ["a heavy room", [0, 6], 0.1],
  ["more than 2 ms of light ones", [0, ...Array(12).fill(0.8)], 2.9],
])("what a room sends does not wait for %s", (_, stepMs, maxMs) => {
  runTogether(stepMs, 3000);
  const delays = sendDelays(0);
  expect(delays.length).toBeGreaterThan(90);
  expect(Math.max(...delays)).toBeLessThan(maxMs);
});

test("a room that starts does not queue up behind a heavy one", () => {
  runTogether([3, 0], 3000, { apartMs: 23 });
  const [heavy, light] = [stepsAt.get(0), stepsAt.get(1)];
  expect(light.filter((ms) => heavy.includes(ms)).length).toBeLessThan(light.length / 10);
});

test("at 20 sends a second, quick frames are made three at a time, and slow ones as they fall due", () => {
  const quick = runTogether([0, 0], 3000, { sendRateHz: 20, apartMs: 73 });
  expect(quick.bursts).toEqual(Array(20).fill(6));
  runTogether([4], 3000, { sendRateHz: 20 });
  const times = stepsAt.get(0).slice(-60);
  expect(Math.min(...times.slice(1).map((ms, i) => ms - times[i]))).toBeGreaterThan(12);
});

test("on Cloudflare, where the clock stands still while code runs, catch-up is capped by count", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  const socket = { send() {}, close() {} };
  vi.stubGlobal(
    "WebSocketPair",
    class {
      1 = socket;
    },
  );
  vi.stubGlobal("WebSocketRequestResponsePair", class {});
  // Node's own Response refuses the status of an upgrade.
  vi.stubGlobal("Response", Object.assign(class {}, { json() {} }));
  const done = async () => {};
  const storage = { list: async () => new Map(), put: done, setAlarm: done, sync: done };
  const state = {
    storage,
    acceptWebSocket() {},
    setWebSocketAutoResponse() {},
    getWebSockets: () => [],
  };
  const object = new (createWorker(game, { log() {} }).Room)(state, {});
  const send = (headers, init?) =>
    object.fetch(
      new Request("https://room/", { headers: { "Rollroom-Room": "a", ...headers }, ...init }),
    );
  const steps = [];
  stepsAt.set("a", steps);
  const body = JSON.stringify({ name: "create", argument: { payload: '{"id":"a","stepMs":0}' } });
  await send({}, { method: "POST", body });
  await send({ upgrade: "websocket" });
  object.webSocketMessage(socket, hello().buffer);

  // A message is what moves the clock, after steps that took a second in truth.
  vi.setSystemTime(Date.now() + 1000);
  object.webSocketMessage(socket, encodePing(0).buffer);
  const perTimer = [1, 2, 3].map(() => {
    vi.advanceTimersToNextTimer();
    return steps.splice(0).length;
  });
  expect(perTimer).toEqual([4, 4, 4]);
});

test.each([...PROCESS_HOSTS, "workerd"])(
  "on %s an overloaded room plays on slowly, with no one dropped",
  async (host) => {
    const server = await start(host);
    await create(server, { id: "slow", payload: { stepMs: 60 } });
    const [healthy, slow] = [await enter(server, "healthy"), await visit(server, "slow")];
    await until(() => logsOf(server, "overloaded").some(({ roomId }) => roomId === "slow"));
    const [{ frames }, { frame }] = [slow, healthy.confirmed];
    await until(() => slow.frames > frames + 2 && healthy.confirmed.frame > frame + 30);
    expect([slow.error, healthy.stats.reconnects]).toEqual([undefined, 0]);
  },
);
