import { expect, test } from "vitest";
import { verifyReplay } from "../../src/testing/index.ts";
import { probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const weighing = (bytes, rules = {}) =>
  probeWith({
    tickRate: 60,
    setup: (ctx) => ({ ...probeRules.setup(ctx), ballast: new Uint8Array(bytes) }),
    ...rules,
  });

/** The distances between the hashed frames that a player confirms in the next two seconds. */
function gapsOf(world, { room }) {
  const frames = [];
  const stop = room.on("confirmed", ({ frame, hash }) => hash && frames.push(frame));
  world.run(2000);
  stop();
  return [...new Set(frames.slice(1).map((frame, i) => frame - frames[i]))];
}

const runToHash = (world, { room }) => runUntil(world, () => room.confirmed.hash);

test.each([
  [0, {}, 1],
  [0, { sendRateHz: 20 }, 3],
  [0, { sendRateHz: 1 }, 15],
  [1000, {}, 5],
  [1000, { sendRateHz: 20 }, 6],
  [400_000, {}, 15],
  [400_000, { hashEveryFrames: 1, sendRateHz: 20 }, 1],
  [0, { hashEveryFrames: 40 }, 40],
])("a state of %i bytes with %o is hashed every %i frames", async (bytes, room, gap) => {
  const game = weighing(bytes);
  const script = (world) => expect(gapsOf(world, seated(world))).toEqual([gap]);
  const result = await play(script, { game, room });
  expect((await verifyReplay(game, await result.replay())).ok).toBe(true);
});

test("hashes grow rarer as the state grows", () =>
  play(
    (world) => {
      const player = seated(world);
      expect(gapsOf(world, player)).toEqual([1]);
      player.room.send("say", 1);
      world.run(6000);
      expect(gapsOf(world, player)).toEqual([15]);
    },
    { game: weighing(0, { onCommand: (state) => (state.ballast = new Uint8Array(100_000)) }) },
  ));

test("a large state's desync is named within a quarter of a second, and repaired", () =>
  play(
    (world) => {
      const player = seated(world);
      runToHash(world, player);
      const { frame, state } = player.room.confirmed;
      state.ballast[7] = 1;
      world.run(1000);
      expect(player.events.desync).toMatchObject([
        { frame: frame + 15, differences: [{ path: "state.ballast[7]", room: "0", client: "1" }] },
      ]);
      expect(player.room.confirmed.state.ballast[7]).toBe(0);
    },
    { game: weighing(70_000), expected: [/desynced on frame/] },
  ));

test("a large state is hashed on the frame that falls asleep", () =>
  play(
    (world) => {
      const { room } = seated(world);
      for (const word of [1, 2, 3]) {
        const { frame } = room.confirmed;
        room.send("say", word);
        world.run(1000);
        expect(room.confirmed.frame).toBeGreaterThan(frame);
        expect(room.confirmed.hash).not.toBe(null);
      }
    },
    { game: weighing(70_000, { step: (_, ctx) => ctx.sleep() }) },
  ));

test("a restored room with a large state still notices that its rules changed", () =>
  play(
    (world) => {
      seated(world).room.leave();
      const stayer = seated(world);
      stayer.room.setInput({ tap: true });
      world.run(1500);
      world.crash(100);
      world.server.game = weighing(70_000, { step: (state) => state.ballast[0]++ });
      stayer.refresh(world.server.game);
      world.run(2000);
      expect(logged(world, "rules_changed")).toHaveLength(1);
    },
    { game: weighing(70_000) },
  ));

test("a state that turns unsound between two hashes stops the room, and the match is kept", async () => {
  const game = weighing(70_000, {
    onCommand: (state) => Object.assign(state, { later() {} }),
  });
  const result = await play(
    (world) => {
      const player = seated(world);
      player.room.setInput({ tap: true });
      world.run(1000);
      const second = seated(world);
      runToHash(world, player);
      player.room.send("say", 1);
      world.run(300);
      expect(player.room.error.message).toMatch(/On frame \d+: state.later is a function/);
      for (const it of [player, second]) it.refresh();
      world.run(1000);
      const { players, later } = player.room.confirmed.state;
      expect([player.self().taps, players.size, later]).toEqual([1, 2, undefined]);
    },
    { game },
  );
  expect((await verifyReplay(game, await result.replay())).ok).toBe(true);
});

test.each([{}, { hashEveryFrames: 600 }])(
  "with %o, new rules do not undo what the backend heard of between two hashes",
  async (room) => {
    const ignoresTaps = weighing(60_000, {
      step: (state, ctx) => {
        const players = ctx.players.map((it) => ({ ...it, input: { ...it.input, tap: false } }));
        probeRules.step(state, { ...ctx, players });
      },
    });
    // The tap must come after the last hash of its batch, so it is tried at many points of one.
    for (let waitMs = 0; waitMs < 750; waitMs += 50) {
      const heard = [];
      await play(
        (world) => {
          const player = seated(world);
          world.run(waitMs);
          player.room.setInput({ tap: true });
          runUntil(world, () => heard.length);
          world.crash(100);
          world.server.game = ignoresTaps;
          player.refresh(ignoresTaps);
          world.run(2000);
          expect(player.self().taps).toBe(1);
        },
        { game: weighing(60_000), room, onEffect: { tapped: (it) => void heard.push(it) } },
      );
    }
  },
);
