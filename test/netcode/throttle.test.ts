import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { prepare } from "../../src/sim/game.ts";
import { blend, defineGame, effect, input, slab, table, throttle } from "../../src/sim/index.ts";
import { links } from "../../src/testing/index.ts";
import { play, seated } from "../support/play.ts";

const FRAME_MS = 1000 / 60;
const RELOAD_FRAMES = 15;
/** Half a step of an angle. */
const EXACT = Math.PI / 16384 + 1e-9;
const link = { rttMs: 80, jitterMs: 5 };
const gap = (a, b) => Math.abs(Math.atan2(Math.sin(a - b), Math.cos(a - b)));

const turretGame = ({ aim = { sendHz: 5 }, inputs = { aim: "aim" }, ...rest } = {}) =>
  defineGame({
    ...{ name: "turrets", version: 1, tickRate: 60, maxPlayers: 4 },
    input: {
      aim: aim ? throttle(input.angle(), aim) : input.angle(),
      x: throttle(input.axis(), { sendHz: 5 }),
      gear: input.int(0, 3),
      dash: input.press(),
      fire: input.button(),
    },
    commands: { mark: () => undefined },
    effects: { used: effect({ key: ({ id, by }) => [id, by] }) },
    view: blend({ players: { each: { aim: "angle" }, owner: (_, id) => id, inputs } }),
    exactInputFrame: (state, { id, input }) =>
      input.fire ? state.players.get(id).reloadedAt : undefined,
    setup: () => ({ players: new Map(), lastWords: [] }),
    onJoin: (state, { id }) =>
      void state.players.set(id, { aim: 0, x: 0, reloadedAt: 0, fire: false, marked: false }),
    onLeave: (state, { input }) => void state.lastWords.push(input.aim),
    onCommand: (state, { id }) => void Object.assign(state.players.get(id), { marked: true }),
    step(state, ctx) {
      for (const { id, input } of ctx.players) {
        const turret = state.players.get(id);
        const use = (by) => ctx.emit("used", { id, by, aim: input.aim });
        // In top gear the turret is locked.
        if (input.gear < 3) turret.aim = input.aim;
        if (input.dash) use("press");
        if (turret.marked) use("command");
        if (input.fire !== turret.fire) use(input.fire ? "down" : "up");
        if (input.fire && ctx.frame >= turret.reloadedAt) {
          turret.reloadedAt = ctx.frame + RELOAD_FRAMES;
          use("shot");
        }
        Object.assign(turret, { x: input.x, fire: input.fire, marked: false });
      }
    },
    ...rest,
  });

/** Turns the mouse by 2 radians a second, and returns what `each` makes of every draw. */
function sweep(world, { room }, draws, each = () => {}, drawMs = FRAME_MS) {
  return Array.from({ length: draws }, (_, draw) => {
    const aim = world.timeMs / 500;
    room.setInput({ aim });
    const made = each(aim, draw);
    world.run(drawMs);
    return made;
  });
}

function confirmedUses({ room }) {
  const uses = [];
  room.onEffect("used", { confirm: (_, data) => uses.push(data) });
  return uses;
}

describe.each([
  ["inputs", (game) => game, {}],
  [
    "state",
    (game) =>
      stateMode(game, {
        visibleTo: (state) => state,
        effectVisibleTo: () => true,
        precision: { aim: 0.001 },
      }),
    { sendRateHz: 20 },
  ],
])("in %s mode", (mode, inMode, room) => {
  const run = (script, options) => play(script, { game: inMode(turretGame(options)), room });

  test("a mouse that never rests is sent sendHz times a second, and rolls back no one more often", () =>
    run((world) => {
      const [mover, watcher] = [seated(world, { link }), seated(world, { link })];
      const counts = () => [mover.stats.inputs, mover.stats.rollbacks, watcher.stats.rollbacks];
      const before = counts();
      sweep(world, mover, 240, () => mover.room.view());
      const [inputs, own, others] = counts().map((count, i) => count - before[i]);
      expect(inputs).toBeGreaterThanOrEqual(19);
      expect(inputs).toBeLessThanOrEqual(20);
      // In state mode each of the 20 updates a second is a rollback, whoever moves.
      expect(own).toBeLessThanOrEqual(mode === "state" ? 81 : 0);
      expect(others).toBeLessThanOrEqual(mode === "state" ? 81 : 20);
    }));

  test.each([0, 4])("the player's own aim draws at once, with %i frames of input delay", (delay) =>
    run((world) => {
      const player = seated(world, { link, inputDelayFrames: delay });
      const errorOf = (aim) => gap(player.self(player.room.view()).aim, aim);
      expect(Math.max(...sweep(world, player, 500, errorOf, 1000 / 144))).toBeLessThan(EXACT);
    }),
  );

  test("an aim that the rules ignore is not drawn", () =>
    run((world) => {
      const player = seated(world, { link });
      player.room.setInput({ gear: 3 });
      const aims = sweep(world, player, 90, () => player.self(player.room.view()).aim);
      expect(new Set(aims.slice(20))).toEqual(new Set([0]));
    }));

  test("a press, each edge of a button and a command go with the exact aim", () =>
    run((world) => {
      const player = seated(world, { link });
      const { room } = player;
      const uses = confirmedUses(player);
      const acts = Object.entries({
        press: () => room.setInput({ dash: true }),
        down: () => room.setInput({ fire: true }),
        up: () => room.setInput({ fire: false }),
        command: () => room.send("mark"),
      });
      const made = Array.from({ length: 24 }, (_, i) => {
        const [by, act] = acts[i % 4];
        const aim = sweep(world, player, 1 + (i % 7), (aim) => aim).at(-1) + 0.01;
        room.setInput({ aim });
        act();
        world.run(2 * FRAME_MS);
        return { by, aim };
      });
      world.run(500);
      const applied = uses.filter(({ by }) => by !== "shot");
      expect(applied.map(({ by }) => by)).toEqual(made.map(({ by }) => by));
      expect(Math.max(...made.map(({ aim }, i) => gap(aim, applied[i].aim)))).toBeLessThan(EXACT);
    }));

  test.each([0, 4])("each shot of a held gun has that frame's aim, with %i of delay", (delay) =>
    run(
      (world) => {
        const player = seated(world, { link, inputDelayFrames: delay });
        const { room } = player;
        const shots = [];
        room.onEffect("used", {
          confirm: (_, { by, aim }, { frame }) => by === "shot" && shots.push({ frame, aim }),
        });
        const { inputs, rollbacks } = player.stats;
        // The last aim that is set before a frame is sampled is the one for that frame.
        const aims = new Map();
        room.setInput({ fire: true });
        sweep(world, player, 1000, (aim) => aims.set(room.predicted.frame + 1 + delay, aim), 4);
        expect(shots.length).toBeGreaterThan(14);
        expect(Math.max(...shots.map(({ frame, aim }) => gap(aim, aims.get(frame))))).toBeLessThan(
          EXACT,
        );
        expect(player.stats.inputs - inputs).toBeLessThanOrEqual(shots.length + 1);
        if (mode === "inputs") expect(player.stats.rollbacks).toBe(rollbacks);
      },
      { aim: { sendHz: 2 } },
    ),
  );

  test("the last value arrives, whatever happens as the hand comes to rest", () =>
    fc.assert(
      fc.asyncProperty(
        fc.integer({ min: 1, max: 30 }),
        fc.constantFrom("stall", "cut", "hide", "freeze", "crash", "nothing"),
        async (draws, fault) =>
          void (await run((world) => {
            const player = seated(world, { link: links.wifi });
            sweep(world, player, draws, (_, draw) => player.room.setInput({ x: 0.5 + draw / 200 }));
            player.room.setInput({ aim: -1, x: 0.4 });
            (fault === "crash" ? world : player)[fault]?.(400);
            world.run(fault === "nothing" ? 600 : 4000);
            expect(player.self().aim).toBeCloseTo(-1, 2.9);
            expect(player.self().x).toBeCloseTo(fault === "hide" ? 0 : 0.4, 2);
          })),
      ),
      { numRuns: 15, seed: 1 },
    ));

  test("the last value arrives from a player who leaves at once", () =>
    run((world) => {
      const [player, watcher] = [seated(world, { link }), seated(world, { link })];
      sweep(world, player, 3);
      player.room.setInput({ aim: -1 });
      player.room.leave();
      world.run(1000);
      expect(watcher.room.confirmed.state.lastWords).toEqual([expect.closeTo(-1, 3)]);
    }));

  test.each([false, true])("others see it turn smoothly (spectator: %s)", async (spectate) => {
    /** As a multiple of how far the mouse turns between two draws. */
    const largestJump = async (options) => {
      let largest;
      await run((world) => {
        const [mover, watcher] = [seated(world, { link }), seated(world, { link, spectate })];
        const drawn = () => watcher.room.view().players.get(1).aim;
        const aims = sweep(world, mover, 480, drawn).slice(120);
        largest = Math.max(...aims.slice(1).map((aim, i) => gap(aim, aims[i]))) / (FRAME_MS / 500);
        const rest = sweep(world, { room: { setInput() {} } }, 60, drawn).at(-1);
        expect(gap(rest, mover.self(mover.room.view()).aim)).toBeLessThan(0.001);
      }, options);
      return largest;
    };
    expect(await largestJump({})).toBeLessThan(1.5);
    expect(await largestJump({ inputs: {} })).toBeGreaterThan(3.5);
  });

  test("keys and a stick thrown over act at once, and a trembling stick waits", () =>
    run((world) => {
      const player = seated(world, { link });
      const predictedAfter = (x) => {
        player.room.setInput({ x });
        world.run(FRAME_MS + 1);
        return player.self(player.room.predicted.state).x;
      };
      const set = [1, 0, -1, -0.5, -0.25, -0.375, 0.25, 0.125, 0];
      expect(set.map(predictedAfter)).toEqual([1, 0, -1, -0.5, -0.5, -0.5, 0.25, 0.25, 0]);
    }));
});

test("a mouse and a stick that both move share their inputs", () =>
  play(
    (world) => {
      const player = seated(world);
      const before = player.stats.inputs;
      sweep(world, player, 240, (_, i) => i > 2 && player.room.setInput({ x: 0.3 + i / 400 }));
      expect(player.stats.inputs - before).toBeLessThanOrEqual(21);
    },
    { game: turretGame() },
  ));

test("roundTo rounds what is sent and not what is drawn, and a tremor sends nothing", () =>
  play(
    (world) => {
      const player = seated(world);
      const before = player.stats.inputs;
      for (let draw = 0; draw < 120; draw++) {
        const aim = -3.1 + 0.02 * Math.sin(draw);
        player.room.setInput({ aim });
        expect(gap(player.self(player.room.view()).aim, aim)).toBeLessThan(EXACT);
        world.run(FRAME_MS);
      }
      expect(player.self().aim).toBe(Math.PI);
      expect(player.stats.inputs - before).toBe(1);
    },
    { game: turretGame({ aim: { roundTo: Math.PI / 8 } }) },
  ));

test("an int in a slab's 32-bit column is throttled, and drawn at once", () => {
  const store = slab({ cursors: table(4, { owner: "u32", x: "f32", aim: "f32" }) });
  const game = defineGame({
    ...{ name: "cursors", version: 1, tickRate: 60, maxPlayers: 4, store },
    input: { at: throttle(input.int(0, 4000)), aim: throttle(input.angle()) },
    view: blend({
      cursors: {
        each: { x: "linear", aim: "angle" },
        owner: ({ owner }) => owner,
        inputs: { x: "at", aim: "aim" },
      },
    }),
    setup: () => store.create(),
    onJoin: ({ cursors }, { id }) => void cursors.spawn({ owner: id }),
    step({ cursors }, { players: [player] }) {
      if (player)
        [cursors.columns.x[0], cursors.columns.aim[0]] = [player.input.at, player.input.aim];
    },
  });
  return play(
    (world) => {
      const player = seated(world);
      const before = player.stats.inputs;
      sweep(world, player, 120, (aim, draw) => {
        player.room.setInput({ at: 100 + draw });
        const { cursors } = player.room.view();
        expect(cursors.columns.x[0]).toBe(100 + draw);
        expect(gap(cursors.columns.aim[0], aim)).toBeLessThan(EXACT);
      });
      expect(player.stats.inputs - before).toBeLessThanOrEqual(20);
    },
    { game },
  );
});

test("a throw in exactInputFrame is reported, and play goes on", () =>
  play(
    (world) => {
      const player = seated(world);
      player.room.setInput({ aim: 1 });
      world.run(500);
      expect(player.events.error[0].message).toBe("No gun.");
      expect(player.self().aim).toBeCloseTo(1, 3);
    },
    {
      expected: [/No gun/],
      game: turretGame({
        exactInputFrame() {
          throw new Error("No gun.");
        },
      }),
    },
  ));

test("throttling leaves the game's fingerprint as it is", async () => {
  const [raw, throttled] = [turretGame({ aim: null, inputs: {} }), turretGame()];
  await prepare(raw);
  expect(identityOf(throttled)).toEqual(identityOf(raw));
});

test.each([
  [() => throttle(input.delta(-1, 1)), "input.angle(), input.axis() or input.int()"],
  [() => throttle(input.angle), "throttle's field"],
  [() => throttle(input.angle(), { hz: 5 }), 'no field "hz". Use one of: sendHz, roundTo'],
  [() => throttle(input.angle(), { sendHz: 0 }), "sendHz must be a number from 1 to"],
  [() => throttle(input.axis(), { roundTo: 5 }), "roundTo must be a number from 0.0078125 to 1"],
  [() => turretGame({ inputs: { aim: "Aim" } }), "players.inputs.aim must name an angle, axis or"],
  [() => turretGame({ inputs: { aim: "fire" } }), "Use one of: aim, x, gear."],
  [() => turretGame({ inputs: { x: "x" } }), "needs game.view.players.each.x"],
  [() => blend({ each: { aim: "angle" }, inputs: { aim: "aim" } }), "needs game.view.owner"],
])("a mistake is named: %#", (make, message) => {
  expect(make).toThrow(
    expect.objectContaining({ code: "bad_game", message: expect.stringContaining(message) }),
  );
});
