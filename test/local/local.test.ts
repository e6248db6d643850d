import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { localRoom } from "../../src/local/index.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { custom, plain } from "../../src/sim/index.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { openProbeWith, probe, probeRules, probeWith, rewinding } from "../support/games.ts";
import { MINUTE, openSleeper, sleeper } from "../support/sleeper.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

const run = (ms) => vi.advanceTimersByTime(ms);
const self = (room, state = room.confirmed.state) => state.players.get(room.playerId);

async function seated(joining) {
  const room = await joining;
  onTestFinished(() => room.leave());
  return room;
}

test("a shared clock keeps its input delay, so that practice feels as a match does", async () => {
  const framesToPress = async (inputDelayFrames) => {
    const room = await seated(localRoom(probeWith({ sharedClock: { inputDelayFrames } })));
    run(2000);
    const { frame } = room.confirmed;
    room.setInput({ tap: true });
    while (!self(room).taps) run(1);
    return room.confirmed.frame - frame;
  };
  expect([await framesToPress(2), await framesToPress(6)]).toEqual([3, 7]);
});

describe.each([
  ["the default mode", probeWith],
  ["state mode", openProbeWith],
])("in %s", (_, gameWith) => {
  test("a request is answered, and a player who disconnects has the seat again", async () => {
    const game = gameWith({
      onCommand(state, player, command, ctx) {
        probeRules.onCommand(state, player, command);
        if (command.data < 0) ctx.refuse("Too low.");
      },
    });
    const one = await seated(localRoom(game));
    const two = await one.addPlayer();
    const answers = Promise.allSettled([two.request("say", -1), two.request("say", 1)]);
    run(100);
    expect(await answers).toMatchObject([
      { reason: { code: "refused", message: "Too low." } },
      { value: { frame: expect.any(Number) } },
    ]);
    two.disconnect();
    run(1000);
    const again = await seated(one.addPlayer());
    expect([again.playerId, self(again).said]).toEqual([2, [1]]);
  });

  test("two players on one page can chat", async () => {
    const one = await seated(localRoom(gameWith({ messages: { chat: String } })));
    const heard = [];
    (await seated(one.addPlayer())).on("message", (message) => heard.push(message));
    const outcome = one.sendMessage("chat", "gg");
    run(50);
    expect([await outcome, heard]).toEqual(["sent", [{ name: "chat", data: "gg", playerId: 1 }]]);
  });

  test("two players and a bot play at one step a frame, hear each effect once, and the replay verifies", async () => {
    let steps = 0;
    const game = gameWith({
      ...rewinding,
      bots: { fillTo: 3, play: () => ({ x: -1 }) },
      step(state, ctx) {
        steps++;
        rewinding.step(state, ctx);
      },
    });
    const one = await seated(localRoom(game, { payload: { map: "é" }, data: { name: "Ada" } }));
    const two = await seated(one.addPlayer({ data: { name: "Zoë" } }));
    const heard = [];
    two.onEffect("tapped", {
      play: () => heard.push("play"),
      confirm: () => heard.push("confirm"),
    });
    const before = one.confirmed.frame;
    one.setInput({ x: 1, tap: true });
    two.send("say", 7);
    one.sendEvent({ name: "gift", data: 5 });
    for (let draw = 0; draw < 100; draw++) run(10, one.view(), two.view());

    const { frame, state } = two.confirmed;
    expect([frame - before, steps]).toEqual([60, frame]);
    expect([...state.players.values()].map(({ x }) => Math.sign(x)).sort()).toEqual([-1, 0, 1]);
    expect([self(one).data, self(one).taps, self(two).said]).toEqual([{ name: "Ada" }, 1, [7]]);
    expect(self(one).x).toBeGreaterThanOrEqual(58);
    expect([state.payload, state.gifts.length, heard]).toEqual([
      { map: "é" },
      1,
      ["play", "confirm"],
    ]);
    expect(one.stats).toMatchObject({ rollbacks: 0, predictionFrames: 0, lateInputs: 0 });
    expect([one.predicted.frame, two.viewDelayMs(one.playerId)]).toEqual([frame, 0]);
    vi.useRealTimers();
    one.pause();
    const verified = await verifyReplay(game, await one.replay());
    expect([verified.ok, verified.lastFrame >= frame]).toEqual([true, true]);
  });

  test("a saved match goes on where it stood, in the same seats, however much later", async () => {
    const game = gameWith();
    const one = await seated(localRoom(game, { seed: 3, data: { name: "Ada" } }));
    const two = await seated(one.addPlayer({ data: { name: "Zoë" } }));
    two.setInput({ tap: true });
    run(1234);
    const saved = await one.save();
    const { frame } = one.confirmed;
    run(100);
    expect([one.status, one.confirmed.frame > frame]).toEqual(["connected", true]);
    one.pause();
    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 1e10);
    onTestFinished(() => vi.restoreAllMocks());

    const first = await seated(localRoom(game, { saved: saved.buffer }));
    const second = await seated(first.addPlayer());
    const third = await seated(first.addPlayer());
    expect([first, second, third].map((room) => room.playerId)).toEqual([1, 2, 3]);
    expect(first.confirmed.frame - frame).toBeLessThan(8);
    expect(self(second)).toMatchObject({ data: { name: "Zoë" }, taps: 1, connected: true });
    first.pause();
    vi.useRealTimers();
    expect(await verifyReplay(game, await first.replay())).toMatchObject({
      ok: true,
      firstFrame: 0,
    });
  });
});

test("a seat that was left in a pause is free in the saved match", async () => {
  const game = probeWith({ maxPlayers: 2 });
  const one = await seated(localRoom(game));
  const two = await one.addPlayer();
  two.setInput({ x: 1 });
  run(500);
  one.pause();
  two.leave();
  const later = await seated(localRoom(game, { saved: await one.save() }));
  run(100);
  expect([...later.confirmed.state.players.keys()]).toEqual([1]);
  expect((await seated(later.addPlayer())).playerId).toBe(3);
});

test("in state mode each player on the couch is shown only what they may see", async () => {
  const game = stateMode(probe, {
    visibleTo: (state, player) => ({
      ...state,
      players: new Map([...state.players].filter(([id]) => id === player.id)),
    }),
    effectVisibleTo: (_, player, { data }) => data.id === player.id,
  });
  const one = await seated(localRoom(game));
  const two = await seated(one.addPlayer());
  const heard = [];
  for (const room of [one, two]) room.onEffect("tapped", { play: () => heard.push(room.playerId) });
  two.setInput({ tap: true });
  run(100);
  for (const room of [one, two]) {
    for (const state of [room.view(), room.confirmed.state, room.predicted.state]) {
      expect([...state.players.keys()]).toEqual([room.playerId]);
    }
  }
  expect(heard).toEqual([2]);
});

test("the view moves evenly between frames, and stands still in a pause of any length", async () => {
  const room = await seated(localRoom(probeWith({ tickRate: 20 })));
  room.setInput({ x: 1 });
  run(200, room.view());
  const moves = (draws) =>
    Array.from({ length: draws }, () => {
      const from = self(room, room.view()).x;
      run(7);
      return self(room, room.view()).x - from;
    });
  for (const move of moves(40)) expect(move).toBeCloseTo(0.14, 2);
  room.pause();
  const { frame } = room.confirmed;
  room.setInput({ tap: true });
  run(3_600_000);
  expect([room.paused, moves(3), room.confirmed.frame, vi.getTimerCount()]).toEqual([
    true,
    [0, 0, 0],
    frame,
    0,
  ]);
  room.resume();
  for (const move of moves(20)) expect(move).toBeCloseTo(0.14, 2);
  expect([room.status, self(room).taps, self(room).connected]).toEqual(["connected", 1, true]);
});

test("a page that was frozen finds the match where it left it", async () => {
  const room = await seated(localRoom(probe));
  const { frame } = room.confirmed;
  const frozenUntil = performance.now() + 60_000;
  const clock = vi.spyOn(performance, "now").mockReturnValue(frozenUntil);
  room.view();
  clock.mockRestore();
  expect([room.status, room.confirmed.frame]).toEqual(["connected", frame]);
});

test("the end, a kick and a full room are told as they are online", async () => {
  const game = probeWith({
    maxPlayers: 2,
    onCommand: (_, { id }, { data }, ctx) =>
      data ? ctx.kick(id, { reason: "rude" }) : ctx.end("won"),
  });
  const one = await seated(localRoom(game));
  const two = await seated(one.addPlayer());
  await expect(one.addPlayer()).rejects.toMatchObject({ code: "room_full" });
  const ends = [];
  one.on("end", ({ result }) => ends.push(result));
  two.send("say", 1);
  run(100);
  one.send("say", 0);
  run(100);
  expect([two.error.code, ends, one.status, one.error]).toEqual([
    "kicked",
    ["won"],
    "closed",
    null,
  ]);
  await expect(one.addPlayer()).rejects.toMatchObject({ code: "room_ended" });
  expect(one.view().players.size).toBe(1);
});

test("when the last player leaves, the state is freed and no timer is left, but the replay is", async () => {
  const live = new Set();
  class Memory {}
  const memory = custom({
    type: Memory,
    create: () => [...live.add(new Memory())].at(-1),
    serialize() {},
    dispose: (state) => live.delete(state),
  });
  const setup = (ctx) => ({ ...probeRules.setup(ctx), memory: memory.create() });
  const game = probeWith({ store: plain({ parts: { memory } }), setup });
  const one = await localRoom(game);
  const two = await one.addPlayer();
  two.leave();
  run(100);
  expect([one.confirmed.state.left.length, live.size > 0]).toEqual([1, true]);
  one.on("confirmed", () => one.leave());
  await vi.advanceTimersByTimeAsync(100);
  expect([live.size, vi.getTimerCount()]).toEqual([0, 0]);
  await expect(one.addPlayer()).rejects.toMatchObject({ code: "closed" });
  vi.useRealTimers();
  expect((await verifyReplay(game, await one.replay())).ok).toBe(true);
});

test("a game that throws closes the room with the cause", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const step = (_, ctx) => ctx.frame > 9 && ctx.missing.field;
  const room = await seated(localRoom(probeWith({ step })));
  run(500);
  expect([room.error.code, logged.mock.calls[0][0].frame]).toEqual(["game_error", 10]);
  expect(() => room.sendEvent({ name: "gift", data: 1 })).toThrow("The local room has closed.");
});

test("what is no saved match of this game is refused in words", async () => {
  const room = await seated(localRoom(probe));
  const saved = await room.save();
  const refusal = (game, options) =>
    localRoom(game, options).catch(({ code, message }) => `${code}: ${message}`);
  expect(await refusal(probe, { saved: saved.with(40, ~saved[40]) })).toMatch(
    /bad_option.*damaged/,
  );
  expect(await refusal(probe, { saved: saved.subarray(0, 99) })).toMatch(/bad_option.*damaged/);
  expect(await refusal(probe, { saved: [...saved] })).toMatch(/saved must be a Uint8Array/);
  expect(await refusal(probe, { saved, seed: 1 })).toMatch(/its own payload and seed/);
  expect(await refusal(probeWith({ name: "other" }), { saved })).toMatch(
    /room_incompatible.*"probe"/,
  );
  const migrate = (state) => ({ ...state, migrated: true });
  const later = await seated(localRoom(probeWith({ version: 2, migrate }), { saved }));
  expect([later.playerId, later.confirmed.state.migrated]).toEqual([1, true]);
});

test.each([
  ["the default mode", sleeper],
  ["state mode", openSleeper],
])("in %s a match sleeps to its deadline, which a saved match keeps", async (_, game) => {
  const room = await seated(localRoom(game));
  run(1000);
  room.send("ring", 3 * MINUTE);
  run(MINUTE);
  expect([room.confirmed.frame, room.status]).toEqual([2, "connected"]);
  const again = await seated(localRoom(game, { saved: await room.save() }));
  run(2 * MINUTE - 100);
  expect([room, again].map((it) => it.view().rings.length)).toEqual([0, 0]);
  run(200);
  expect([room, again].map((it) => it.view().rings.length)).toEqual([1, 1]);
  expect(await verifyReplay(game, await again.replay())).toMatchObject({ ok: true });
});
