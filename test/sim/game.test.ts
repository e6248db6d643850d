import { expect, test } from "vitest";
import { z } from "zod";
import { parsePayload } from "../../src/sim/constants.ts";
import { prepare } from "../../src/sim/game.ts";
import { blend, effect, input, math } from "../../src/sim/index.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { probe, probeWith } from "../support/games.ts";

await prepare(probe);
const start = (game, seed = 1, payload?) =>
  new Simulation(game, { payload }).setup(checkpointOf(seed));
const joining = (id) => ({ ...emptyRecord(), joins: [{ id, slot: id, json: "{}" }] });

test.each([
  [{ name: " " }, /game.name must be a string/],
  [{ version: 1.5 }, /game.version must be an integer/],
  [{ tickRate: 0 }, /game.tickRate must be an integer from 1 to 1000; got 0/],
  [{ maxPlayers: "8" }, /game.maxPlayers/],
  [{ step: undefined }, /game.step must be a function/],
  [{ step: async () => {} }, /game.step must be a function, and not an async one/],
  [{ onjoin() {} }, /no field "onjoin"/],
  [{ input: { x: input.axis } }, /game.input.x must be a call/],
  [{ input: { gear: input.int(5, 1) } }, /game.input.gear needs min below max/],
  [{ input: { gear: input.int(0, 2.5) } }, /game.input.gear's max/],
  [{ input: { gear: input.int(1, 5, 9) } }, /game.input.gear's initial value/],
  [{ input: { turn: input.delta(1, 5) } }, /game.input.turn's min/],
  [{ effects: { boom: effect } }, /game.effects.boom/],
  [{ commands: { say: "text" } }, /game.commands.say/],
  [{ commands: ["say"] }, /game.commands must be an object; got a list/],
  [{ onCommand: undefined }, /game.commands needs game.onCommand/],
  [{ payload: {} }, /game.payload must be a function or a Standard Schema/],
  [{ view: { x: "linear" } }, /game.view must be a call of blend/],
])("a bad definition is refused at once: %#", (changes, message) => {
  expect(() => probeWith(changes)).toThrow(
    expect.objectContaining({ code: "bad_game", message: expect.stringMatching(message) }),
  );
});

test("a bad view or effect names its field", () => {
  expect(() => blend({ ships: { each: { x: "lerp" } } })).toThrow(
    /game.view.ships.each.x must be "linear"/,
  );
  expect(() => effect({ key: "id" })).toThrow(/key must be a function/);
});

test("a record is applied as leaves, joins, connections, events, commands, inputs, step", () => {
  const calls = [];
  const note =
    (name) =>
    (_, ...args) =>
      calls.push([
        name,
        ...args.at(-1).players.map(({ id, connected, input }) => `${id} ${connected} ${input.x}`),
      ]);
  const hooks = ["onLeave", "onJoin", "onEvent", "onCommand", "step"].map((name) => [
    name,
    note(name),
  ]);
  const simulation = start(probeWith({ ...Object.fromEntries(hooks), events: { gift: Number } }));
  simulation.step(joining(1));
  simulation.step(joining(2));
  calls.length = 0;
  const commands = [{ slot: 2, index: 0, json: "1" }];
  simulation.step({
    ...joining(3),
    leaves: [1],
    links: [2],
    events: [{ index: 0, json: "1" }],
    commands,
    inputs: [{ slot: 2, patch: [64] }],
  });
  expect(calls).toEqual([
    ["onLeave", "2 true 0"],
    ["onJoin", "2 true 0", "3 true 0"],
    ["onEvent", "2 false 0", "3 true 0"],
    ["onCommand", "2 false 0", "3 true 0"],
    ["step", "2 false 0.5", "3 true 0"],
  ]);
});

test("a seed reproduces a match, whatever is drawn between frames", () => {
  let kept;
  const game = probeWith({
    step(state, ctx) {
      kept = ctx.random;
      state.noise += Math.random() + ctx.random.int(1, 6) * ctx.dt;
    },
  });
  const run = (seed, meddle) => {
    const simulation = start(game, seed);
    for (let frame = 0; frame < 20; frame++) {
      simulation.step(emptyRecord());
      if (meddle) kept.next();
    }
    return simulation.hash();
  };
  expect(run(1, true)).toBe(run(1, false));
  expect(run(2, false)).not.toBe(run(1, false));
});

test("the hash covers the generator, and game code gets our Math", () => {
  const [a, b] = [
    () => {},
    () => expect([Math.random() < 1, Math.pow]).toEqual([true, math.pow]),
  ].map((step) => {
    const simulation = start(probeWith({ step }));
    simulation.step(emptyRecord());
    return simulation;
  });
  expect(a.state).toEqual(b.state);
  expect(a.hash()).not.toBe(b.hash());
});

test("rooms do not share a constant that setup returns, and may change what it took from the payload", () => {
  const START = { count: 0 };
  const game = probeWith({
    setup: (ctx) => ({ start: START, level: ctx.payload }),
    step: (state) => void state.level.push(state.start.count++),
  });
  const simulation = start(game, 1, parsePayload(game, "[]"));
  simulation.step(emptyRecord());
  expect([START.count, simulation.state.level]).toEqual([0, [0]]);
});

test("writing to an input, or emitting an undeclared effect, throws on that frame", () => {
  const stepping = (step) => () => start(probeWith({ step })).step(joining(1));
  expect(stepping((_, ctx) => Object.assign(ctx.players[0].input, { x: 2 }))).toThrow(
    /frame 1: Cannot assign/,
  );
  expect(stepping((_, ctx) => ctx.emit("boom"))).toThrow(/Declare "boom"/);
  expect(stepping((_, ctx) => ctx.end(new Map()))).toThrow(/result is not JSON/);
});

test("a Standard Schema gives defaults, and its refusal names the path", () => {
  const game = probeWith({ payload: z.object({ map: z.object({ size: z.number().default(8) }) }) });
  expect(parsePayload(game, '{"map":{}}')).toEqual({ map: { size: 8 } });
  expect(() => parsePayload(game, '{"map":{"size":"big"}}')).toThrow(
    /refused the payload: map.size: /,
  );
  expect(() => parsePayload(probeWith({ payload: async () => 1 }), "1")).toThrow(/async/);
});

test("load runs once, and again after it failed", async () => {
  let loads = 0;
  const game = probeWith({
    load: () => (++loads === 1 ? Promise.reject(new Error("offline")) : Promise.resolve()),
  });
  await expect(prepare(game)).rejects.toThrow("The game did not load: offline");
  await Promise.all([prepare(game), prepare(game)]);
  expect(loads).toBe(2);
});
