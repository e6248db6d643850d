import { expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { blend, defineGame, effect, input, slab, table } from "../../src/sim/index.ts";
import { links, verifyReplay } from "../../src/testing/index.ts";
import { openProbeWith, probeRules } from "../support/games.ts";
import { play, runUntil, seated } from "../support/play.ts";

const game = openProbeWith();
const link = { rttMs: 100 };

test.each([{}, { sendRateHz: 20 }, { lateWindowFrames: 20, sendRateHz: 20 }])(
  "a player's own input shows at once, and is applied once: %o",
  (room) =>
    play(
      (world) => {
        const [player, stalled] = [seated(world, { link }), seated(world)];
        stalled.stall(1000);
        for (let taps = 1; taps <= 10; taps++) {
          player.room.setInput({ tap: true });
          world.run(17);
          for (let ms = 0; ms < 200; ms += 5) {
            expect(player.self(player.room.predicted.state).taps).toBe(taps);
            world.run(5);
          }
        }
        expect(player.self().taps).toBe(10);
      },
      { game, room },
    ),
);

test("a client whose step drifts stays corrected", () =>
  play(
    (world) => {
      const player = seated(world, { link });
      const step = (state, ctx) => {
        probeRules.step(state, ctx);
        for (const self of state.players.values()) self.x += 0.5;
      };
      player.refresh(openProbeWith({ step }));
      world.run(20_000);
      const { predictionFrames, desyncs } = player.stats;
      expect([player.self().x, player.self(player.room.predicted.state).x, desyncs]).toEqual([
        0,
        predictionFrames / 2,
        0,
      ]);
    },
    { game },
  ));

test.each([
  [{ sendRateHz: 20 }, {}],
  [{ sendRateHz: 10, lateWindowFrames: 10 }, {}],
  [{ sendRateHz: 20 }, { spectate: true }],
  [{ sendRateHz: 20 }, { maxPredictionFrames: 0 }],
])("another player is drawn evenly between the frames that were sent: %o %o", (room, options) =>
  play(
    (world) => {
      const [mover, watcher] = [seated(world), seated(world, { link, ...options })];
      mover.room.setInput({ x: 1 });
      const drawn = [];
      for (let draw = 0; draw < 900; draw++) {
        drawn.push(mover.self(watcher.room.view()).x);
        world.run(1000 / 144);
      }
      const steps = drawn.slice(600).map((x, i) => x - drawn[599 + i]);
      expect(Math.min(...steps)).toBeGreaterThan(0.9 * (60 / 144));
      expect(Math.max(...steps)).toBeLessThan(1.1 * (60 / 144));
      expect(watcher.room.viewDelayMs(mover.room.playerId)).toBeLessThan(300);
    },
    { game, room },
  ),
);

/** A crate is lost unless its owner, player 1, is holding the shield when a raid comes. */
const crates = slab({ crates: table(8, { gold: "u8" }) });
const raids = stateMode(
  defineGame({
    name: "raids",
    version: 1,
    tickRate: 60,
    maxPlayers: 2,
    input: { shield: input.button() },
    effects: { raided: effect() },
    store: crates,
    setup() {
      const state = crates.create();
      for (const gold of [7, 99]) state.crates.spawn({ gold });
      return state;
    },
    step({ crates }, ctx) {
      if (ctx.frame === 200 && ctx.players.length === 2 && !ctx.players[0].input.shield) {
        crates.despawn(crates.handleAt(0));
        ctx.emit("raided");
      }
      if (ctx.frame === 203 && ctx.players.length === 2) crates.spawn({ gold: 1 });
      if (ctx.frame === 300 && ctx.players.length === 2) ctx.end("over");
    },
  }),
  {
    visibleTo(_, __, copy) {
      const seen = copy();
      for (const { handle, gold } of seen.crates) if (gold > 50) seen.crates.despawn(handle);
      return seen;
    },
    effectVisibleTo: () => true,
  },
);

test("a rollback brings an entity back under its handle, cancels its effect, and touches no confirmed frame", async () => {
  const { replay } = await play(
    (world) => {
      const [owner, watcher] = [seated(world), seated(world)];
      const rows = (state) => [...state.crates].map(({ handle, gold }) => [handle, gold]);
      const [crate] = rows(watcher.room.confirmed.state);
      const calls = [];
      watcher.room.onEffect("raided", {
        play: () => calls.push("play"),
        confirm: () => calls.push("confirm"),
        cancel: () => calls.push("cancel"),
      });
      watcher.room.on("confirmed", ({ state }) =>
        calls.push(...(state.crates.has(crate[0]) ? [] : ["lost"])),
      );
      runUntil(world, () => world.status().head === 190);
      owner.stall(350);
      owner.room.setInput({ shield: true });
      world.run(340);
      expect(rows(watcher.room.predicted.state)).toEqual([[expect.not.closeTo(crate[0]), 1]]);
      world.run(50);
      expect(rows(watcher.room.predicted.state)).toEqual([crate, [expect.any(Number), 1]]);
      world.run(2000);
      expect([calls, world.status().figures.rollbacks]).toEqual([["play", "cancel"], 1]);
      expect([watcher.events.end, watcher.room.error]).toEqual([
        [{ frame: 300, result: "over" }],
        null,
      ]);
    },
    { game: raids, room: { lateWindowFrames: 30 } },
  );
  expect(await verifyReplay(raids, await replay())).toMatchObject({ ok: true, lastFrame: 300 });
});

test("the room rolls back once for a burst, for an angle too, and not for an input that it guessed", () =>
  play(
    (world) => {
      const player = seated(world);
      const burst = (...inputs) => {
        const before = world.status().figures.rollbacks;
        player.stall(305);
        for (const fields of inputs) {
          player.room.setInput(fields);
          world.run(40);
        }
        world.run(600);
        return world.status().figures.rollbacks - before;
      };
      expect([
        burst({ x: 1 }, { x: -1 }, { tap: true }, { x: 0 }),
        burst({ aim: 1 }),
        burst(),
      ]).toEqual([1, 1, 0]);
    },
    { game, room: { lateWindowFrames: 30 } },
  ));

test("corrections that queue up cost a client one rollback", () =>
  play(
    (world) => {
      const [watcher, ...others] = [seated(world), seated(world), seated(world), seated(world)];
      watcher.stall(455);
      others.forEach((player, i) => {
        player.stall(100 * (i + 1) + 5);
        player.room.setInput({ tap: true });
      });
      world.run(454);
      const { rollbacks } = watcher.stats;
      world.run(2);
      const { players } = watcher.room.predicted.state;
      expect([...players.values()].map(({ taps }) => taps)).toEqual([0, 1, 1, 1]);
      expect([world.status().figures.rollbacks, watcher.stats.rollbacks - rollbacks]).toEqual([
        3, 1,
      ]);
    },
    { game, room: { lateWindowFrames: 60 } },
  ));

test("a throw on a guess at the head does not stop the room", () => {
  const step = (state, ctx) => {
    probeRules.step(state, ctx);
    if (state.players.get(1)?.x > 12) throw new Error("off the map");
  };
  return play(
    (world) => {
      const player = seated(world, { maxPredictionFrames: 0 });
      player.room.setInput({ x: 1 });
      world.run(100);
      player.stall(400);
      player.room.setInput({ x: 0 });
      world.run(1500);
      expect([player.room.status, player.self().x]).toEqual(["connected", 6]);
    },
    { game: openProbeWith({ step }), room: { lateWindowFrames: 30 } },
  );
});

test("a large view arrives in chunks, for players and for spectators who come and go", () => {
  const setup = (ctx) => ({
    ...probeRules.setup(ctx),
    map: Float64Array.from({ length: 30_000 }, Math.random),
  });
  const view = blend({});
  return play(
    (world) => {
      const player = seated(world, { link: links.wifi, play: undefined });
      seated(world, { spectate: true }).room.leave();
      world.run(300);
      const spectator = seated(world, { spectate: true });
      player.playing = false;
      player.room.setInput({ x: 0, turn: 0 });
      world.run(1000);
      expect(spectator.room.confirmed.state.map).toEqual(player.room.confirmed.state.map);
      expect(player.self(spectator.room.confirmed.state)).toEqual(player.self());
    },
    { game: openProbeWith({ setup, view, tickRate: 10 }) },
  );
});

test("snapshots for sockets that have gone keep no one waiting", () => {
  const visibleTo = (state) => ({ ...state, text: "\u4e00".repeat(400_000) });
  return play(
    (world) => {
      // They would hash that text on every frame.
      world.checkers.length = 0;
      const player = world.join({ play: false });
      for (let reloads = 0; reloads < 6; reloads++) {
        world.run(20);
        player.refresh();
      }
      expect(runUntil(world, () => player.joined)).toBeLessThan(150);
    },
    { game: openProbeWith({}, { visibleTo }) },
  );
});
