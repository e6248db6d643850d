import { expect, test } from "vitest";
import { defineGame, input, stateMachine } from "../../src/sim/index.ts";
import { simulate } from "../../src/testing/index.ts";

const stance = stateMachine({
  initial: "idle",
  emits: "stance",
  states: {
    idle: {},
    swing: {
      from: ["idle"],
      frames: 10,
      next: "idle",
      cooldownFrames: 20,
      guard: (it) => it.armed,
      onEnter: (it) => it.swings++,
    },
    stunned: {},
  },
});

test("guards, durations and cooldowns are counted in frames", () => {
  const fighter = { armed: false, swings: 0 };
  const machine = stance.create(1);
  const changes = [];
  const at = (frame) => ({ frame, emit: (_, { to }) => changes.push([frame, to]) });
  for (let frame = 1; frame <= 40; frame++) {
    fighter.armed = frame >= 5;
    stance.update(machine, at(frame), fighter);
    stance.enter(machine, "swing", at(frame), fighter);
    if (frame === 20) expect(stance.cooldown(machine, "swing", frame)).toBe(15);
  }
  expect(changes).toEqual([
    [5, "swing"],
    [15, "idle"],
    [35, "swing"],
  ]);
  expect(stance.enter(machine, "stunned", at(41), fighter)).toBe(true);
  expect(stance.enter(machine, "swing", at(99), fighter)).toBe(false);
  expect(machine).toMatchObject({ state: "stunned", since: 41 });
});

test("a bad machine names its field", () => {
  expect(() => stateMachine({ initial: "b", states: { a: {} } })).toThrow(
    /initial must be one of a/,
  );
  expect(() => stateMachine({ initial: "a", states: { a: { frames: 3 } } })).toThrow(
    /states.a needs both/,
  );
});

test("a misspelt state is quoted, and a forgotten ctx is named", () => {
  const withRules = (a) => () => stateMachine({ initial: "a", states: { a } });
  expect(withRules({ from: ["a", "z"] })).toThrow(/a.from must be one of a; got "z"/);
  expect(withRules({ frames: 1, next: "z" })).toThrow(/a.next must be one of a; got "z"/);
  const machine = stance.create(1);
  expect(() => stance.enter(machine, "Swing", { frame: 1 })).toThrow(/got "Swing"/);
  expect(() => stance.enter(machine, "swing")).toThrow(/third argument must be the game's ctx/);
  expect(() => stance.update(machine, 7)).toThrow(/second argument must be the game's ctx/);
});

test("a change is heard once, however often it is simulated again or moved by a late input", async () => {
  const game = defineGame({
    ...{ name: "duel", version: 1, tickRate: 60, maxPlayers: 2 },
    input: { swing: input.press(), x: input.axis() },
    effects: { stance: stance.effect },
    setup: () => ({ armed: true, swings: 0, machine: stance.create("hero") }),
    step(state, ctx) {
      stance.update(state.machine, ctx, state);
      if (ctx.players[0]?.input.swing) stance.enter(state.machine, "swing", ctx, state);
    },
  });
  const heard = [];
  const { problems, players } = await simulate(game, {
    link: { rttMs: 150 },
    script(world) {
      const hero = world.join({ play: false });
      world.join({ joinAfterMs: 100, playHz: 60 });
      hero.room.onEffect("stance", {
        play: ({ to }) => heard.push(to),
        cancel: () => heard.push("cancelled"),
      });
      for (const stallMs of [0, 0, 130]) {
        world.run(1500);
        hero.stall(stallMs);
        hero.room.setInput({ swing: true });
      }
      world.run(1500);
    },
  });
  expect(problems).toEqual([]);
  expect(players[0].stats.rollbacks).toBeGreaterThan(100);
  expect(players[0].stats.lateInputs).toBeGreaterThan(0);
  expect(players[0].room.confirmed.state.swings).toBe(3);
  expect(heard).toEqual(["swing", "idle", "swing", "idle", "swing", "idle"]);
});
