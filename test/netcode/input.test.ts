import { expect, test } from "vitest";
import { links } from "../../src/testing/index.ts";
import { probeRules, probeWith } from "../support/games.ts";
import { play, runUntil, seated } from "../support/play.ts";

const FRAME_MS = 1000 / 60;

test.each([0, 50, 300, 1000, 1800])(
  "a player's own input shows within two frames at %i ms",
  (rttMs) =>
    play((world) => {
      const player = seated(world, { link: { rttMs } });
      for (const x of [1, -1, 0.5, -1]) {
        world.run(203);
        player.room.setInput({ x });
        const before = () => player.self(player.room.predicted.state).x;
        let last = before();
        const moved = () => {
          const step = before() - last;
          last += step;
          return step === x;
        };
        expect(runUntil(world, moved)).toBeLessThanOrEqual(2 * FRAME_MS);
      }
    }),
);

test("taps between two frames each happen once, and do not hold up movement", () =>
  play((world) => {
    const player = seated(world, { link: links.cable });
    for (let i = 0; i < 40; i++) {
      player.room.setInput({ hold: true, tap: true });
      player.room.setInput({ hold: false });
    }
    player.room.setInput({ x: 1 });
    world.run(2 * FRAME_MS);
    expect(player.self(player.room.predicted.state).x).toBeGreaterThan(0);
    world.run(3000);
    expect(player.self()).toMatchObject({ taps: 40, holds: 40, held: false });
  }));

test("taps during a stall fire once each, with the aim they had, and the sender learns when", () => {
  const shots = new Map();
  const game = probeWith({
    step(state, ctx) {
      probeRules.step(state, ctx);
      if (ctx.players[0]?.input.tap) ctx.emit("sparked", { id: ctx.players[0].input.gear });
    },
  });
  return play(
    (world) => {
      const player = seated(world, { link: links.cable });
      player.room.onEffect("sparked", { confirm: (_, { id }, { frame }) => shots.set(frame, id) });
      player.stall(900);
      for (const gear of [1, 2, 4, 5]) {
        for (const input of [
          { gear, tap: true, turn: 9 },
          { hold: true, gear: 3 },
          { hold: false },
        ]) {
          player.room.setInput(input);
          player.room.send("say", gear);
          world.run(50);
        }
      }
      world.run(1500);
      expect(player.self()).toMatchObject({ taps: 4, holds: 4, turned: 36 });
      expect(player.self().said).toEqual([1, 1, 1, 2, 2, 2, 4, 4, 4, 5, 5, 5]);
      expect([...shots.values()]).toEqual([1, 2, 4, 5]);
      expect(player.events.late).toHaveLength(12);
      expect(player.events.late.map(({ appliedFrame }) => appliedFrame)).toEqual(
        expect.arrayContaining([...shots.keys()]),
      );
    },
    { game },
  );
});

test("late taps with no command between them still fire once each", () =>
  play((world) => {
    const player = seated(world, { link: links.cable });
    player.stall(900);
    for (let i = 0; i < 5; i++) {
      player.room.setInput({ tap: true });
      world.run(100);
    }
    world.run(1500);
    expect(player.self().taps).toBe(5);
  }));

test("a burst of inputs moves nobody faster, and loses no delta", () =>
  play((world) => {
    const player = seated(world);
    let last = { x: 0, turned: 0 };
    player.room.on("confirmed", () => {
      const { x, turned } = player.self();
      expect([Math.abs(x - last.x) <= 1, Math.abs(turned - last.turned) <= 10]).toEqual([
        true,
        true,
      ]);
      last = { x, turned };
    });
    player.stall(1000);
    for (let i = 0; i < 1000; i++) {
      player.room.setInput({ x: 1 - (i % 2) / 8, turn: i % 100 ? 0.001 : 50 });
      world.run(1);
    }
    world.run(3000);
    expect(player.self().turned).toBeCloseTo(500.99, 2);
  }));

test("an input that is two seconds late is dropped and its sender told, but what it holds still counts", () =>
  play((world) => {
    const player = seated(world);
    player.stall(3000);
    player.room.setInput({ tap: true, gear: 5 });
    player.room.send("say", 7);
    world.run(3500);
    expect(player.events.dropped).toMatchObject([
      { input: { tap: true }, commands: [{ name: "say", data: 7 }] },
    ]);
    expect(player.self()).toMatchObject({ taps: 0, said: [], gear: 5 });
  }));

test("held fields repeat through a short silence, go neutral in a long one, and come back", () =>
  play((world) => {
    const [player, watcher] = [seated(world), seated(world)];
    const seen = () => player.self(watcher.room.confirmed.state);
    player.room.setInput({ x: 1, hold: true, gear: 5, aim: 1, tap: true, turn: 2 });
    world.run(100);
    player.stall(3000);
    world.run(1000);
    expect(seen()).toMatchObject({ connected: true, held: true, gear: 5, taps: 1, turned: 2 });
    world.run(1500);
    const { x } = seen();
    world.run(300);
    expect(seen()).toMatchObject({
      connected: false,
      held: false,
      gear: 3,
      x,
      aim: expect.closeTo(1, 3),
    });
    world.run(1000);
    expect(seen()).toMatchObject({ connected: true, held: true, gear: 5 });
  }));

test("values are clamped and quantised before they are predicted, and NaN is refused", () =>
  play((world) => {
    const player = seated(world, { link: links.cable });
    const { room } = player;
    for (const bad of [
      { x: NaN },
      { aim: Infinity },
      { turn: NaN },
      { x: "1" },
      { hold: "no" },
      { gear: null },
    ]) {
      expect(() => room.setInput({ tap: true, ...bad })).toThrow(/^input\.\w+ must be/);
    }
    expect(() => room.setInput({ jump: true })).toThrow(/no input "jump". Use one of: x, hold/);
    expect(() => room.send("shout", 1)).toThrow(/no command "shout"/);
    expect(() => room.send("say", "hi")).toThrow(/refused the command "say": it must be a number/);
    expect(() => room.send("say", NaN)).toThrow(/not JSON/);

    room.setInput({ x: 1e9, gear: -Infinity, aim: 3 * Math.PI + 0.12345 });
    world.run(500);
    expect(player.self()).toMatchObject({
      taps: 0,
      gear: 1,
      aim: expect.closeTo(0.12345 - Math.PI, 3),
    });
    expect(Number.isInteger(player.self().x)).toBe(true);
    expect(room.stats.rollbacks).toBe(0);
  }));

test("a backlog has a limit, past which the caller is told", () =>
  play((world) => {
    const player = seated(world);
    for (let i = 0; i < 256; i++) player.room.send("say", i);
    expect(() => player.room.send("say", 256)).toThrow(
      expect.objectContaining({ code: "rate_limited" }),
    );
    for (let i = 0; i < 300; i++) player.room.setInput({ tap: true });
    world.run(6000);
    expect([player.self().said.length, player.self().taps, player.events.dropped.length]).toEqual([
      256, 256, 44,
    ]);
  }));

test("the largest commands at the fastest pace stay within what the room allows", () =>
  play(
    (world) => {
      const player = seated(world, { link: links.mobile });
      for (let i = 0; i < 250; i++) player.room.send("say", "é".repeat(2040));
      world.run(40_000);
      expect(player.self().said).toHaveLength(250);
    },
    { game: probeWith({ commands: { say: (text) => text.length } }) },
  ));

test("what is set just before leaving still happens", () =>
  play((world) => {
    const [player, watcher] = [seated(world, { link: links.cable }), seated(world)];
    const taps = [];
    watcher.room.onEffect("tapped", { confirm: (_, data) => taps.push(data) });
    player.room.setInput({ tap: true });
    player.room.leave();
    world.run(500);
    expect(taps).toEqual([{ id: 1, count: 1 }]);
    expect([...watcher.room.confirmed.state.players.keys()]).toEqual([2]);
    expect(() => player.room.send("say", 1)).toThrow(/closed/);
  }));

test("what leaving leaves no frame for is reported as dropped", () =>
  play((world) => {
    const { room, events } = seated(world);
    for (let said = 1; said <= 9; said++) room.send("say", said);
    room.leave();
    expect(events.dropped).toMatchObject([{ commands: [{ name: "say", data: 9 }] }]);
  }));
