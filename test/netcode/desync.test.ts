import { expect, test } from "vitest";
import { reportDesyncs } from "../../src/page/replay/index.ts";
import { encodeDiagnosis } from "../../src/protocol/upstream.ts";
import { defineGame, input, plain, slab, table } from "../../src/sim/index.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { probe, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const link = { rttMs: 60 };

/** Spoils a client's confirmed state, and returns what the client and the room then say. */
async function spoil(game, change, options = {}) {
  let told;
  await play(
    (world) => {
      const victim = seated(world, { link, ...options });
      const badFrame = victim.room.confirmed.frame + 1;
      change(victim.room.confirmed.state);
      world.run(1000);
      expect(victim.events.desync).toHaveLength(1);
      [told] = victim.events.desync;
      const { frame, comparedFrame, differences } = told;
      expect([frame, comparedFrame > frame]).toEqual([badFrame, true]);
      expect(logged(world, "desync_explained")).toMatchObject([
        { frame, comparedFrame, differences },
      ]);
    },
    { game, expected: [/desynced on frame \d+: /] },
  );
  return told.differences;
}

test("a desync names the first bad frame, the paths and both values, to the page and the log", async () => {
  const change = (state) => {
    state.players.get(1).taps = 7;
    state.left.push([9, 9]);
  };
  expect(await spoil(probe, change)).toEqual([
    { path: "state.players.get(1).taps", room: "0", client: "7" },
    { path: "state.left[0]", room: "undefined", client: "{...}" },
  ]);
});

test("a spectator's desync is explained too", async () => {
  const change = (state) => Object.assign(state, { payload: -0 });
  expect(await spoil(probe, change, { spectate: true })).toEqual([
    { path: "state.payload", room: "undefined", client: "-0" },
  ]);
});

const rules = {
  name: "kinds",
  version: 1,
  tickRate: 30,
  maxPlayers: 2,
  input: { a: input.press() },
  step() {},
};
const ants = slab({ ants: table(10, { x: "f32" }) });
const nest = () => {
  const state = ants.create();
  for (const x of [1, 2]) state.ants.spawn({ x });
  return state;
};

test("a desync in a slab, a part or a cycle has a path as well", async () => {
  const slabGame = defineGame({ ...rules, store: ants, setup: nest });
  expect(await spoil(slabGame, (state) => state.ants.columns.x.set([5], 1))).toEqual([
    { path: "state.ants.x[1]", room: "2", client: "5" },
  ]);
  const partGame = defineGame({
    ...rules,
    store: plain({ parts: { ants } }),
    setup: () => ({ nest: nest() }),
  });
  expect(await spoil(partGame, (state) => state.nest.ants.columns.x.set([5]))).toEqual([
    { path: "state.nest.ants.x[0]", room: "1", client: "5" },
  ]);
  const setup = () => {
    const state = {
      list: [],
      tags: new Map([
        [1, 1],
        [2, 2],
      ]),
    };
    state.list.push(state);
    return state;
  };
  const reorder = ({ tags }) => tags.delete(1) && tags.set(1, 1);
  expect(await spoil(defineGame({ ...rules, setup }), reorder)).toEqual([
    { path: "state.tags keys", room: "1,2", client: "2,1" },
  ]);
});

test("a client cannot fill the log with diagnoses that nobody asked for", () =>
  play((world) => {
    const player = seated(world);
    player.connection.send(encodeDiagnosis({ frame: 1, comparedFrame: 2, differences: [] }));
    world.run(500);
    expect([logged(world, "desync_explained"), player.room.status]).toEqual([[], "connected"]);
  }));

test("a saved report reproduces the desync offline, on the build that had it", async () => {
  const flawed = probeWith({
    step(state, ctx) {
      probeRules.step(state, ctx);
      if (ctx.frame === 1000) state.players.get(1).holds += 2;
    },
  });
  let saved;
  await play(
    (world) => {
      const victim = seated(world, { link, play: undefined });
      victim.refresh(flawed);
      saved = new Promise((save) => reportDesyncs(victim.room, save));
      runUntil(world, () => victim.room.stats.desyncs);
      world.run(1000);
    },
    { expected: [/desynced on frame 1000: state.players.get\(1\).holds/] },
  );
  const { bytes, frame } = await saved;
  const { mismatch, frames } = await verifyReplay(flawed, bytes);
  expect([frame, mismatch.frame, frames < 600]).toEqual([1000, 1000, true]);
  expect(mismatch.differences).toMatchObject([{ path: "state.players.get(1).holds" }]);
  expect((await verifyReplay(probe, bytes)).ok).toBe(true);
});

test("a client that ends the match alone, between two hashes, is repaired and plays on", () =>
  play(
    (world) => {
      const { room, events } = seated(world, { link });
      room.confirmed.state.over = true;
      world.run(1000);
      expect([room.status, events.end, events.desync.length]).toEqual(["connected", [], 1]);
    },
    {
      game: probeWith({ step: (state, ctx) => state.over && ctx.end("over") }),
      room: { hashEveryFrames: 600 },
      expected: [/desynced on frame/],
    },
  ));
