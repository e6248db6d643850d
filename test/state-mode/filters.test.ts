import { expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { defineGame, effect, input } from "../../src/sim/index.ts";
import { simulate } from "../../src/testing/index.ts";
import { play, runUntil, seated } from "../support/play.ts";

/** Player 1 walks, and steps on a bell at 20. Only the room knows of the bell. */
const walk = (rules) =>
  stateMode(
    defineGame({
      name: "walk",
      version: 1,
      tickRate: 60,
      maxPlayers: 4,
      input: { walks: input.button() },
      effects: { rang: effect() },
      setup: () => ({ x: 0, bell: 20, roll: 0, posts: Array.from({ length: 500 }, () => ({})) }),
      step(state, ctx) {
        state.roll = Math.random();
        if (!ctx.players.some(({ id, input }) => id === 1 && input.walks)) return;
        if (++state.x === state.bell) ctx.emit("rang");
      },
    }),
    { visibleTo: (state) => ({ ...state, bell: -1 }), effectVisibleTo: () => true, ...rules },
  );

function rings({ room }) {
  const confirmed = [];
  room.onEffect("rang", { confirm: () => confirmed.push("rang") });
  return confirmed;
}

test("noise that a filter adds tells nothing of the game's next draws, and differs for each viewer", () =>
  play(
    (world) => {
      const seen = [seated(world), seated(world)].map(({ room }) => {
        const frames = new Map();
        room.on("confirmed", ({ frame, state }) => frames.set(frame, { ...state }));
        return frames;
      });
      world.run(500);
      const all = seen.flatMap((frames) => [...frames.values()]);
      const noises = new Set(all.map(({ noise }) => noise));
      expect(all.length).toBeGreaterThan(50);
      expect(noises.size).toBe(all.length);
      expect(all.filter(({ roll }) => noises.has(roll))).toEqual([]);
    },
    { game: walk({ visibleTo: ({ x, roll }) => ({ x, roll, noise: Math.random() }) }) },
  ));

test("a filter that throws on a guess leaves no one with that guess's effects", () => {
  const effectVisibleTo = (_, player) => {
    if (player.id === 3) throw new Error("no ears");
    return true;
  };
  return play(
    (world) => {
      const [walker, listener] = [seated(world), seated(world), seated(world)];
      const heard = rings(listener);
      walker.room.setInput({ walks: true });
      runUntil(world, () => walker.room.predicted.state.x === 19);
      walker.stall(400);
      walker.room.setInput({ walks: false });
      world.run(1500);
      expect([heard, listener.room.confirmed.state.x]).toEqual([[], 19]);
    },
    { game: walk({ effectVisibleTo }), room: { lateWindowFrames: 30 } },
  );
});

test("a player who reconnects gets the effects of the frames that were still open", () =>
  play(
    (world) => {
      const [walker, listener, slow] = [seated(world), seated(world), seated(world)];
      const heard = rings(listener);
      walker.room.setInput({ walks: true });
      runUntil(world, () => listener.room.predicted.state.x >= 18);
      slow.stall(990);
      world.run(100);
      listener.cut();
      world.run(2000);
      expect([heard, listener.stats.reconnects]).toEqual([["rang"], 1]);
    },
    { game: walk(), room: { lateWindowFrames: 60 } },
  ));

test("viewers who come to see the whole state are sent only what changes, through rollbacks too", () =>
  play(
    (world) => {
      const [walker, ...others] = [seated(world), seated(world), seated(world, { spectate: true })];
      const before = others.map(({ stats }) => stats.bytesReceived);
      walker.room.setInput({ walks: true });
      world.run(100);
      walker.stall(150);
      walker.room.setInput({ walks: false });
      world.run(300);
      others.forEach(({ room, stats }, i) => {
        expect(room.confirmed.state).toMatchObject({ x: 6, bell: 20 });
        expect(stats.bytesReceived - before[i]).toBeLessThan(450);
      });
    },
    {
      game: walk({ visibleTo: (state) => (state.x > 2 ? state : { ...state, bell: -1 }) }),
      room: { lateWindowFrames: 30, sendRateHz: 20 },
    },
  ));

test("simulate names a filter that changes the room's state", async () => {
  const game = walk({ visibleTo: (state) => Object.assign(state, { bell: -1 }) });
  const { problems } = await simulate(game, { durationMs: 200 });
  expect(problems).toContainEqual(expect.stringContaining("visibleTo changed the room's state"));
});
