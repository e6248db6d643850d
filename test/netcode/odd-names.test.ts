// Names that every object inherits, where a game chooses the name.
import { expect, test } from "vitest";
import { aString, checkFields, optional } from "../../src/base/validate.ts";
import { defineGame, effect, input, stateMachine } from "../../src/sim/index.ts";
import { play, seated } from "../support/play.ts";

const rules = {
  name: "names",
  version: 1,
  tickRate: 20,
  maxPlayers: 1,
  input: {},
  setup: () => ({ seen: [] }),
  step() {},
};
const NAMES = ["constructor", "toString", "__proto__"];

test("an input or a machine's state named __proto__ is refused", () => {
  const named = (value) => Object.fromEntries([["__proto__", value]]);
  expect(() => defineGame({ ...rules, input: named(input.press()) })).toThrow(
    /__proto__ needs another name/,
  );
  expect(() => stateMachine({ initial: "__proto__", states: named({}) })).toThrow(
    /__proto__ needs another name/,
  );
});

test.each(NAMES.slice(0, 2))("an input named %s fires when it is set, and only then", (name) =>
  play(
    (world) => {
      const { room } = seated(world);
      for (const change of [{ other: true }, { [name]: true }, {}]) {
        room.setInput(change);
        world.run(500);
      }
      expect(room.confirmed.state.seen).toEqual([true]);
    },
    {
      game: defineGame({
        ...rules,
        input: { [name]: input.press(), other: input.press() },
        step(state, { players }) {
          for (const { input } of players) if (input[name]) state.seen.push(input[name]);
        },
      }),
    },
  ),
);

test.each(NAMES)("a command, an event and an effect named %s work", async (name) => {
  const [played, delivered] = [[], []];
  const note = (state, { name, data }, ctx) => {
    state.seen.push([name, data]);
    ctx.emit(name, data);
  };
  const game = defineGame({
    ...rules,
    commands: { [name]: String },
    events: { [name]: String },
    effects: { [name]: effect({ confirmedOnly: true }) },
    onCommand: (state, _, command, ctx) => note(state, command, ctx),
    onEvent: note,
  });
  await play(
    (world) => {
      const { room } = seated(world);
      room.onEffect(name, { play: (data) => played.push(data) });
      room.send(name, "command");
      world.run(1000);
      world.sendEvent({ name, data: "event" });
      world.run(2000);
      world.restart(0);
      world.run(2000);
      expect(room.confirmed.state.seen).toEqual([
        [name, "command"],
        [name, "event"],
      ]);
    },
    { game, onEffect: { [name]: ({ data }) => void delivered.push(data) } },
  );
  expect(played).toEqual(["command", "event"]);
  expect(delivered).toEqual(played);
});

test.each(NAMES)("an undeclared command, event or effect named %s is refused", (name) =>
  play(
    (world) => {
      const { room } = seated(world);
      expect(() => room.send(name)).toThrow(/no command/);
      expect(() => world.sendEvent({ name })).toThrow(/no event/);
      expect(() => room.onEffect(name, {})).toThrow(/no effect/);
    },
    { game: defineGame(rules) },
  ),
);

test.each(NAMES.slice(0, 2))("%s is not taken for a binding or a cooldown that was set", (name) => {
  expect(() =>
    checkFields("bad_option", "bindings", {}, { [name]: optional(aString) }),
  ).not.toThrow();
  const stance = stateMachine({ initial: "idle", states: { idle: {}, [name]: {} } });
  expect(stance.cooldown(stance.create(1), name, 5)).toBe(0);
});
