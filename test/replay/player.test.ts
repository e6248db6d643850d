import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { playReplay } from "../../src/page/replay/index.ts";
import { custom } from "../../src/sim/index.ts";
import { openReplay } from "../../src/storage/replay/read.ts";
import { probe, probeWith } from "../support/games.ts";
import { play, runUntil, seated } from "../support/play.ts";
import { changedOn, clip } from "./support.ts";

let nowMs;
beforeEach(() => {
  nowMs = 0;
  vi.spyOn(performance, "now").mockImplementation(() => nowMs);
});
afterEach(() => vi.restoreAllMocks());

const viewAfter = (player, ms) => {
  nowMs += ms;
  return player.view();
};

/** Views every 100 ms, with a turn of the event loop between, as a page does. */
async function watchUntil(player, frame) {
  while (player.frame < frame && !player.error) {
    viewAfter(player, 100);
    await new Promise(setImmediate);
  }
}

/** A match of three segments, and what a client confirmed in it. A second copy has lost a row. */
const game = probeWith({ tickRate: 10 });
const live = { noise: new Map(), taps: [] };
let withGap;
const { replay } = await play(
  (world) => {
    const { room } = seated(world, { play: undefined });
    room.on("confirmed", ({ frame, state }) => live.noise.set(frame, state.noise));
    room.onEffect("tapped", {
      confirm: (_, data, { frame }) => live.taps.push({ ...data, frame }),
    });
    world.run(70_000);
    world.restart();
    runUntil(world, () => room.confirmed.epoch === 2);
    world.run(20_000);
    const row = world.server.storage.rows.get("tape:10");
    world.server.storage.rows.delete("tape:10");
    withGap = world.server.replay();
    world.server.storage.rows.set("tape:10", row);
  },
  { game },
);
const match = await replay();
const file = await clip(2500);

test("it plays in real time, at any speed, and not while paused or unwatched", async () => {
  const player = await playReplay(probe, file);
  const frameAfter = (ms) => viewAfter(player, ms) && player.frame;
  expect([frameAfter(5000), frameAfter(100), frameAfter(100)]).toEqual([0, 6, 12]);
  player.speed = 4;
  expect(frameAfter(100)).toBe(36);
  player.paused = true;
  expect(frameAfter(100)).toBe(36);
  Object.assign(player, { paused: false, speed: 1 });
  expect(frameAfter(60_000)).toBe(51);
  for (const speed of [-1, NaN, 65, "2"])
    expect(() => Object.assign(player, { speed })).toThrow(/speed must be a number from 0 to 64/);
});

test("slow motion is drawn between frames", async () => {
  const player = await playReplay(probe, file, { frame: 10, speed: 0.25 });
  const from = player.view().players.get(1).x;
  const drawn = [1, 2, 3].map(() => viewAfter(player, 1000 / 60).players.get(1).x);
  const step = player.state.players.get(1).x - from;
  expect(step).not.toBe(0);
  expect(drawn).toEqual([0.25, 0.5, 0.75].map((share) => expect.closeTo(from + share * step)));
});

test("played through, it shows the effects that a player saw, once each, and stops", async () => {
  const player = await playReplay(game, match, {
    frame: Math.min(...live.noise.keys()),
    speed: 64,
  });
  const from = player.frame;
  const heard = { played: [], confirmed: 0 };
  player.onEffect("tapped", {
    play: (data, { frame }) => heard.played.push({ ...data, frame }),
    confirm: () => heard.confirmed++,
  });
  player.view();
  await watchUntil(player, player.lastFrame);
  viewAfter(player, 100);
  expect(heard.played).toEqual(live.taps.filter(({ frame }) => frame > from));
  expect(heard.confirmed).toBe(heard.played.length);
  expect(heard.confirmed).toBeGreaterThan(100);
  expect(player).toMatchObject({ frame: player.lastFrame, desyncFrame: null, error: null });
});

test("a seek gives the state that was live on that frame, and plays no effects", async () => {
  const player = await playReplay(game, match, { paused: true });
  player.onEffect("tapped", { play: expect.unreachable });
  const errors = vi.spyOn(console, "error");
  const edges = (await openReplay(match)).segments.slice(1).map(({ frame }) => frame);
  const around = edges.flatMap((frame) => [frame - 1, frame, frame + 1, frame]);
  for (const frame of [850, 30, 31, 400, 399, ...around].filter((it) => live.noise.has(it))) {
    await player.seek(frame);
    expect([player.frame, player.view().noise]).toEqual([frame, live.noise.get(frame)]);
    expect(player.view().players.get(1).x).toBe(player.state.players.get(1).x);
  }
  expect(errors).not.toHaveBeenCalled();
  const arrivals = [];
  for (const frame of [-5, 20.4, Infinity])
    arrivals.push((await player.seek(frame)) ?? player.frame);
  expect(arrivals).toEqual([0, 20, player.lastFrame]);
  await expect(player.seek(NaN)).rejects.toMatchObject({ code: "bad_option" });
});

test("of several seeks at once the last wins, and every state is freed", async () => {
  const alive = new Set();
  const store = custom({
    create: () => [...alive.add({ n: 0 })].at(-1),
    serialize: (stream, state) => Object.assign(state, { n: stream.u32(state.n) }),
    dispose: (state) => alive.delete(state),
  });
  const rules = { setup: store.create, step: (state) => state.n++, onJoin() {}, view: undefined };
  const counter = probeWith({ store, ...rules });
  const bytes = await clip(2500, { game: counter });
  alive.clear();
  const player = await playReplay(counter, bytes);
  await Promise.all([2400, 5, 2500, 1100].map((frame) => player.seek(frame)));
  expect([player.frame, player.view().n, alive.size]).toEqual([1100, 1100, 1]);
  const seeking = player.seek(2400);
  player.close();
  await seeking;
  expect(alive.size).toBe(0);
  expect(() => player.view()).toThrow(/closed/);
});

test("frames that were lost are jumped over", async () => {
  const bytes = await withGap;
  const [before, after] = (await openReplay(bytes)).segments;
  expect(after.frame - before.lastFrame).toBeGreaterThan(40);
  const player = await playReplay(game, bytes, { frame: before.lastFrame + 5 });
  expect(player.frame).toBe(after.frame);
  await player.seek(before.lastFrame - 2);
  await watchUntil(player, before.lastFrame + 1);
  expect([player.frame, player.state.noise]).toEqual([after.frame, live.noise.get(after.frame)]);
});

test("a truncated file plays as far as it goes", async () => {
  const player = await playReplay(probe, file.subarray(0, file.length >> 1), { speed: 64 });
  await watchUntil(player, 1024);
  expect(player).toMatchObject({ truncated: true, frame: 1024, lastFrame: 1024 });
});

test("changed rules show as desyncFrame, and a throw as an error that a seek clears", async () => {
  const changed = await playReplay(
    changedOn(50, (state) => state.left.push(0)),
    file,
  );
  await watchUntil(changed, 100);
  expect(changed.desyncFrame).toBe(50);
  await changed.seek(2500);
  expect(changed.desyncFrame).toBeNull();

  const throwing = await playReplay(
    changedOn(50, () => JSON.parse("{")),
    file,
  );
  await expect(throwing.seek(60)).rejects.toMatchObject({ code: "game_error" });
  expect(throwing.frame).toBe(0);
  await watchUntil(throwing, 100);
  expect(throwing.error.message).toMatch(/threw on frame 50/);
  await throwing.seek(10);
  expect(throwing).toMatchObject({ frame: 10, error: null });
});

test("another game's replay is refused", () =>
  expect(playReplay(probeWith({ name: "chess" }), file)).rejects.toMatchObject({
    code: "game_mismatch",
  }));
