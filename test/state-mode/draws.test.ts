import { expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { defineGame, effect, input } from "../../src/sim/index.ts";
import { play, seated } from "../support/play.ts";

const open = defineGame({
  ...{ name: "dice", version: 1, tickRate: 20, maxPlayers: 2 },
  input: { spin: input.press(), clap: input.press() },
  commands: { roll: () => null, toss: () => null, say: (line) => line },
  effects: { rolled: effect({ key: () => 0 }), clapped: effect({ key: () => 0 }) },
  setup: () => ({ rolls: [], lines: [], wheel: null }),
  onCommand(state, _, { name, data }, ctx) {
    if (name === "say") return state.lines.push(data);
    state.rolls.push(name === "roll" ? ctx.random.int(1, 1e6) : Math.random());
    ctx.emit("rolled", state.rolls.at(-1));
  },
  step(state, ctx) {
    if (state.wheel?.stopsAt === ctx.frame) ctx.emit("rolled", state.wheel.prize);
    for (const { input } of ctx.players) {
      if (input.clap) ctx.emit("clapped");
      if (!input.spin) continue;
      state.wheel = { prize: ctx.random.int(1, 1e6), stopsAt: ctx.frame + 1 };
      ctx.emit("rolled", -state.wheel.prize);
    }
  },
});
const hidden = (rules) =>
  stateMode(open, { visibleTo: (state) => state, effectVisibleTo: () => true, ...rules });

/** A player 400 ms from the room, with the effects that they have heard. */
function roller(world) {
  const { room, events } = seated(world, { link: { rttMs: 400 } });
  const heard = [];
  room.onEffect("rolled", { play: (pips) => heard.push(pips), cancel: () => heard.push("cancel") });
  room.onEffect("clapped", { play: () => heard.push("clap"), cancel: () => heard.push("cancel") });
  return { room, heard, errors: events.error };
}

test.each([true, false])(
  "a page shows only the room's rolls, and predicts the commands around them (secure: %s)",
  (secureRandom) =>
    play(
      (world) => {
        const { room, heard, errors } = roller(world);
        room.send("say", "before");
        for (const name of ["roll", "toss"]) room.send(name);
        room.send("say", "after");
        const shown = new Set();
        for (let ms = 0; ms < 1000; ms += 10) {
          world.run(10);
          for (const pips of room.view().rolls) shown.add(pips);
          if (ms > 200) expect(room.view().lines).toEqual(["before", "after"]);
        }
        const { rolls } = room.confirmed.state;
        expect([rolls.length, [...shown], heard, errors]).toEqual([2, rolls, rolls, []]);
      },
      { game: hidden({ secureRandom }) },
    ),
);

test("an effect that follows a draw in step waits for the room, and one before it does not", () =>
  play(
    (world) => {
      const { room, heard } = roller(world);
      room.setInput({ clap: true, spin: true });
      world.run(200);
      expect(heard).toEqual(["clap"]);
      world.run(1500);
      const { prize } = room.confirmed.state.wheel;
      expect(heard).toEqual(["clap", -prize, prize]);
    },
    { game: hidden() },
  ));

test("in the default mode, where a page has the generator, a roll shows at once", () =>
  play(
    (world) => {
      const { room, heard } = roller(world);
      room.send("roll");
      world.run(150);
      const early = [[...room.view().rolls], [...heard]];
      world.run(1000);
      expect(early).toEqual([room.confirmed.state.rolls, room.confirmed.state.rolls]);
    },
    { game: open },
  ));
