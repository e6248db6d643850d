import { describe, expect, test } from "vitest";
import { MAX_WAITING_EFFECTS } from "../../src/room/limits.ts";
import { effect } from "../../src/sim/index.ts";
import { links } from "../../src/testing/index.ts";
import { openProbeWith, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const game = probeWith({ tickRate: 20 });
const authorize = ({ token }) => ({ userId: token });

/** A backend that can be taken down, and notes the time of every call. */
function backend() {
  const it = { up: true, got: [], calls: 0 };
  it.counts = () => [...new Map(it.got.map(({ key, data }) => [key, data.count])).values()];
  it.onEffect = {
    tapped(told) {
      it.calls++;
      if (!it.up) throw new Error("The database is down.");
      it.got.push(told);
    },
  };
  return it;
}

function tap(world, { room }, times = 1) {
  for (let i = 0; i < times; i++) {
    room.setInput({ tap: true });
    world.run(100);
  }
}

describe.each([
  ["the default mode", probeWith],
  ["state mode", openProbeWith],
])("in %s", (_, gameWith) => {
  test("the backend gets each named effect once, with everyone who has played", () => {
    const { got, onEffect } = backend();
    return play(
      (world) => {
        seated(world, { token: "ada", data: { name: "Ada" } }).room.leave();
        const player = seated(world, { token: "zoe", link: links.mobile });
        player.room.setInput({ x: 1 });
        tap(world, player, 3);
        world.run(2000);
        expect(got.map(({ data }) => data)).toEqual([1, 2, 3].map((count) => ({ id: 2, count })));
        expect(new Set(got.map(({ key }) => key)).size).toBe(3);
        expect(got[0]).toMatchObject({ roomId: "simulated", frame: expect.any(Number) });
        expect(got[0].players).toEqual([
          { id: 1, userId: "ada", data: { name: "Ada" } },
          { id: 2, userId: "zoe", data: {} },
        ]);
        world.run(1000);
        expect([...world.server.storage.rows.keys()].join()).not.toContain("effects");
      },
      { game: gameWith({ tickRate: 20 }), authorize, onEffect, room: { lateWindowFrames: 6 } },
    );
  });
});

test("it hears of just the taps that outlive crashes, in order", () => {
  const { counts, onEffect } = backend();
  return play(
    (world) => {
      const player = seated(world);
      for (let round = 1; round <= 8; round++) {
        tap(world, player, round * 2);
        world.crash();
        world.run(500);
      }
      world.run(6000);
      const { taps } = player.self();
      expect(taps).toBeLessThan(72);
      expect(counts()).toEqual(Array.from({ length: taps }, (_, i) => i + 1));
    },
    { game, onEffect },
  );
});

test("effects that wait for the backend outlive crashes, with more added between them", () => {
  const server = backend();
  return play(
    (world) => {
      const player = seated(world);
      server.up = false;
      for (let round = 0; round < 3; round++) {
        tap(world, player, 2);
        world.run(2000);
        world.crash();
        world.run(2000);
      }
      server.up = true;
      world.run(20_000);
      expect(server.counts()).toEqual([1, 2, 3, 4, 5, 6]);
    },
    { game, onEffect: server.onEffect },
  );
});

test("while the backend is down the match goes on, and it catches up though no one comes back", () => {
  const server = backend();
  return play(
    (world) => {
      const player = seated(world);
      server.up = false;
      const { frame } = world.status();
      tap(world, player, 50);
      world.run(55_000);
      expect(world.status().frame - frame).toBe(1200);
      // The gaps double.
      expect(server.calls).toBe(7);
      expect(logged(world, "on_effect_failed")[0]).toMatchObject({ name: "tapped" });
      player.closeTab();
      world.crash();
      world.run(100_000);
      expect(logged(world, "expired")).toEqual([]);
      server.up = true;
      runUntil(world, () => logged(world, "expired").length, 300_000);
      expect(server.counts()).toEqual(Array.from({ length: 50 }, (_, i) => i + 1));
    },
    { game, onEffect: server.onEffect, room: { graceMs: 5000, roomTtlMs: 5000 } },
  );
});

describe("the end", () => {
  const ending = probeWith({
    tickRate: 20,
    step(state, ctx) {
      probeRules.step(state, ctx);
      if (state.players.get(1)?.taps === 3) ctx.end();
    },
  });

  test.each([
    ["comes after the last effect", true, 3],
    ["does not wait for effects that fail", false, 0],
  ])("%s", (_, up, heard) => {
    const server = Object.assign(backend(), { up });
    const before = [];
    return play(
      (world) => {
        tap(world, seated(world), 4);
        expect(before).toEqual([heard]);
        server.up = true;
        world.run(2000);
        expect(server.counts()).toEqual([1, 2, 3]);
      },
      { game: ending, onEffect: server.onEffect, onEnd: () => before.push(server.got.length) },
    );
  });
});

test("only so many effects wait, and the log counts the rest", () => {
  const server = Object.assign(backend(), { up: false });
  const flood = probeWith({
    tickRate: 20,
    step(_, ctx) {
      if (ctx.frame > 12) return;
      for (let i = 1; i <= 1000; i++) ctx.emit("tapped", { count: 1000 * (ctx.frame - 1) + i });
    },
  });
  return play(
    (world) => {
      const player = world.join({ play: false, spectate: true });
      world.run(2000);
      player.closeTab();
      world.restart();
      server.up = true;
      world.run(5000);
      expect(server.got.at(-1).data.count).toBe(MAX_WAITING_EFFECTS);
      expect(server.got).toHaveLength(MAX_WAITING_EFFECTS);
      expect(logged(world, "effects_dropped")).toMatchObject([{ count: 2000 }]);
    },
    { game: flood, onEffect: server.onEffect },
  );
});

test("an effect's data arrives as it was emitted, though it is not JSON", () => {
  const data = { scores: new Map([[1, -0]]), path: new Float32Array([0.5]), none: undefined };
  const got = [];
  const rich = probeWith({
    effects: { rich: effect(), bare: effect() },
    step(_, ctx) {
      if (ctx.frame !== 5) return;
      ctx.emit("rich", data);
      ctx.emit("bare");
    },
  });
  const note = (told) => got.push(told.data);
  return play(
    (world) => {
      seated(world);
      expect(got).toEqual([data, undefined]);
    },
    { game: rich, onEffect: { rich: note, bare: note } },
  );
});

test("a misspelt effect is refused at start", () =>
  expect(play(() => {}, { game, onEffect: { taped() {} } })).rejects.toThrow(
    /onEffect must be .*tapped, sparked/,
  ));

test("a user whose seat ran out in a sleeping room is authorized after that leave is saved", () => {
  let saves = 0;
  return play(
    (world) => {
      const [first, other] = [seated(world, { token: "ada" }), seated(world, { token: "zoe" })];
      first.closeTab();
      world.run(2000);
      other.closeTab();
      world.run(3500);
      expect(logged(world, "left")).toEqual([]);
      expect(seated(world, { token: "ada" }).self().data).toEqual({ saves: 1 });
    },
    {
      game: probeWith({ tickRate: 20, onLeave: (_, __, ctx) => ctx.emit("tapped") }),
      authorize: ({ token }) => ({ userId: token, data: { saves } }),
      onEffect: { tapped: () => saves++ },
      room: { graceMs: 5000 },
    },
  );
});
