import fc from "fast-check";
import { expect, test } from "vitest";
import { defineGame, effect, input } from "../../src/sim/index.ts";
import { links } from "../../src/testing/index.ts";
import { play, runUntil, seated } from "../support/play.ts";

/** Runners who pass a post every 30 steps, which a client that guesses wrongly sees too early or in vain. */
const game = defineGame({
  ...{ name: "posts", version: 1, tickRate: 60, maxPlayers: 4 },
  input: { x: input.axis(), tap: input.press() },
  effects: {
    passed: effect(),
    keyed: effect({ key: ({ id, post }) => [id, post] }),
    won: effect({ confirmedOnly: true }),
    tapped: effect(),
  },
  setup: () => ({ players: new Map() }),
  onJoin: (state, { id }) => void state.players.set(id, { x: 0 }),
  step(state, ctx) {
    for (const { id, input } of ctx.players) {
      const player = state.players.get(id);
      const before = Math.floor(player.x / 30);
      player.x += input.x;
      const post = Math.floor(player.x / 30);
      for (const name of post === before ? [] : ["passed", "keyed", "won"])
        ctx.emit(name, { id, post, frame: ctx.frame });
      // Twice, and with no data: equal effects on one frame are still two.
      if (input.tap) for (let i = 0; i < 2; i++) ctx.emit("tapped");
    }
  },
});

function listen({ room }) {
  const heard = {};
  for (const name in game.effects) {
    const calls = [];
    heard[name] = calls;
    room.onEffect(name, {
      play: (_, { frame }) => calls.push(["play", frame, room.confirmed.frame]),
      confirm: (handle, _, { frame }) => calls.push(["confirm", frame, handle]),
      cancel: (handle, _, { frame }) => calls.push(["cancel", frame, handle]),
    });
  }
  return heard;
}
const kinds = (calls) => calls.map(([kind]) => kind).join(" ");
const playing = (script, options = {}) => play(script, { game, ...options });

/** A runner next to the room, watched from far away. */
function race(world, steps) {
  const [runner, watcher] = [seated(world), seated(world, { link: { rttMs: 300 } })];
  const heard = listen(watcher);
  for (const [x, frames] of steps) {
    runner.room.setInput({ x });
    world.run((frames * 1000) / 60);
  }
  runner.room.setInput({ x: 0 });
  world.run(1500);
  return heard;
}

test("an effect plays when it is predicted and is confirmed later, unless it is confirmed-only", () =>
  playing((world) => {
    const { passed, won } = race(world, [[1, 35]]);
    const [[, frame, confirmedThen]] = passed;
    expect(passed.slice(1)).toEqual([["confirm", frame, 1]]);
    expect(frame - confirmedThen).toBeGreaterThan(10);
    expect(kinds(won)).toBe("play confirm");
    expect(won[0][2]).toBeGreaterThanOrEqual(frame);
  }));

test("an effect that did not happen is cancelled with its handle", () =>
  playing((world) => {
    const { passed, keyed, won } = race(world, [[1, 25]]);
    expect(passed.slice(1)).toEqual([["cancel", passed[0][1], 1]]);
    expect([kinds(keyed), kinds(won)]).toEqual(["play cancel", ""]);
  }));

test("an effect that moves by two frames bangs twice without a key, and once with one", () =>
  playing((world) => {
    const { passed, keyed } = race(world, [
      [1, 20],
      [0.5, 4],
      [1, 10],
    ]);
    expect(passed.filter(([kind]) => kind === "cancel").length).toBeGreaterThan(0);
    expect(keyed.slice(1)).toEqual([["confirm", keyed[0][1] + 2, 1]]);
  }));

test("an effect with a key outlasts a few frames in which the prediction has lost it", () =>
  playing((world) => {
    const { keyed } = race(world, [
      [1, 18],
      [0, 4],
      [1, 20],
    ]);
    expect(keyed.slice(1)).toEqual([["confirm", keyed[0][1] + 4, 1]]);
  }));

test("joining and catching up replay no old effects, but for the last confirmed-only one", () =>
  playing((world) => {
    const runner = seated(world);
    runner.room.setInput({ x: 1 });
    world.run(5000);
    const watcher = world.join({ play: false });
    const heard = listen(watcher);
    world.run(50);
    watcher.freeze(3500);
    world.run(2200);
    runner.room.setInput({ x: 0 });
    world.run(3000);
    expect(watcher.stats.reconnects).toBe(0);
    expect([kinds(heard.passed), kinds(heard.won)]).toEqual(["", "play confirm"]);
  }));

test.each([
  ["a reset", (world) => world.crash()],
  ["leaving", (_, player) => player.room.leave()],
])("%s cancels what was only predicted", (_, interrupt) =>
  playing((world) => {
    const player = seated(world, { link: links.farAway });
    const { tapped } = listen(player);
    player.room.setInput({ tap: true });
    runUntil(world, () => tapped.length);
    interrupt(world, player);
    world.run(3000);
    expect(kinds(tapped)).toBe("play play cancel cancel");
  }),
);

test("removing a handler cancels what it has playing, and a late handler hears no stray confirm", () =>
  playing((world) => {
    const player = seated(world, { link: links.farAway });
    const calls = [];
    const note = (kind) => () => calls.push(kind);
    const off = player.room.onEffect("tapped", {
      play: note("play"),
      cancel: note("cancel"),
      confirm: note("confirm"),
    });
    player.room.setInput({ tap: true });
    runUntil(world, () => calls.length);
    off();
    player.room.onEffect("tapped", { confirm: note("stray") });
    world.run(1000);
    expect(calls).toEqual(["play", "play", "cancel", "cancel"]);
    expect(() => player.room.onEffect("taped", {})).toThrow(/no effect "taped"/);
    expect(() => player.room.onEffect("tapped", () => {})).toThrow(/must be \{ play,/);
  }));

test("under random rollbacks, plays minus cancels equals confirms, which are the match's effects", async () => {
  const link = fc.record(
    {
      rttMs: fc.nat(400),
      jitterMs: fc.nat(60),
      stallEveryMs: fc.constant(1500),
      stallMs: fc.nat(250),
    },
    { noNullPrototype: true },
  );
  const player = fc.record({ link, inputDelayFrames: fc.nat(5) }, { noNullPrototype: true });
  let cancels = 0;
  const property = fc.asyncProperty(
    fc.nat(),
    fc.array(player, { minLength: 2, maxLength: 3 }),
    async (seed, options) => {
      const heard = [];
      const { players } = await playing(
        (world) => {
          const all = options.map((it) => seated(world, it));
          heard.push(...all.map(listen));
          for (let i = 0; i < 60; i++) {
            const { random } = world;
            random
              .pick(all)
              .room.setInput({ x: random.pick([1, 1, 0.5, -1, 0]), tap: random.next() < 0.3 });
            world.run(random.int(0, 150));
          }
          for (const { room } of all) room.setInput({ x: 0 });
          world.run(2000);
        },
        { seed },
      );
      expect(players).toHaveLength(options.length);
      for (const name in game.effects) {
        const framesOf = (calls, kind) =>
          calls[name].filter(([it]) => it === kind).map(([, frame]) => frame);
        for (const calls of heard) {
          cancels += framesOf(calls, "cancel").length;
          expect(framesOf(calls, "play").length - framesOf(calls, "cancel").length).toBe(
            framesOf(calls, "confirm").length,
          );
          expect(framesOf(calls, "confirm")).toEqual(framesOf(heard[0], "confirm"));
        }
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
  expect(cancels).toBeGreaterThan(100);
});
