import { expect, test } from "vitest";
import { z } from "zod";
import { custom, defineGame, effect, input, plain, slab, table } from "../../src/sim/index.ts";
import { syncTest } from "../../src/testing/index.ts";
import { probe } from "../support/games.ts";

const gameWith = (rules) =>
  defineGame({
    name: "small",
    version: 1,
    tickRate: 60,
    maxPlayers: 4,
    input: { x: input.axis(), fire: input.press() },
    setup: () => ({ n: 0 }),
    step() {},
    ...rules,
  });
const failureOf = async (rules, options = {}) =>
  (await syncTest(gameWith(rules), { frames: 200, ...options })).failure;

test("a sound game passes, with every input kind, commands, effects and randomness", async () => {
  expect(await syncTest(probe, { frames: 300 })).toMatchObject({
    ok: true,
    failure: null,
    frames: 300,
  });
});

test("the crowd joins, leaves, drops, returns, fills and empties the room, and uses its inputs", async () => {
  const seen = new Set();
  await syncTest(
    gameWith({
      onLeave: () => void seen.add("left"),
      step(_, { players }) {
        seen.add(`${players.length} players`);
        for (const { connected, input } of players) {
          seen.add(`connected ${connected}`).add(`x ${input.x}`).add(`fire ${input.fire}`);
        }
      },
    }),
  );
  const wanted = ["left", "0 players", "4 players", "connected false", "x -1", "x 1", "fire true"];
  expect([...seen]).toEqual(expect.arrayContaining(wanted));
  expect(seen).not.toContain("5 players");
});

test("a seed repeats a test exactly, and another seed plays another", async () => {
  const inputsOf = async (seed) => {
    const seen = [];
    const step = (_, { players }) => void seen.push(Math.random(), players[0]?.input.x);
    await failureOf({ step }, { seed, frames: 30 });
    return seen;
  };
  expect(await inputsOf("a")).toEqual(await inputsOf("a"));
  expect(await inputsOf("a")).not.toEqual(await inputsOf("b"));
});

test("a variable outside the state is reported with the first frame, the path and both values", async () => {
  let nextId = 0;
  const failure = await failureOf({
    setup: () => ({ shots: [] }),
    step: (state, { frame }) => void (frame === 7 && state.shots.push({ id: ++nextId })),
  });
  expect(failure).toMatchObject({
    frame: 7,
    differences: [{ path: "state.shots[0].id", a: "1", b: "2" }],
  });
  expect(failure.message).toContain("On frame 7 (seed 1)");
  expect(failure.message).toContain("state.shots[0].id: 1 without stopping, 2 in that run");
});

test("a comparison with a constant object by identity is caught", async () => {
  const SWORD = { damage: 3 };
  const failure = await failureOf({
    step(state, { frame }) {
      if (state.weapon === SWORD) state.n++;
      if (frame === 4) state.weapon = SWORD;
    },
  });
  expect(failure).toMatchObject({ frame: 5, differences: [{ path: "state.n", a: "1", b: "0" }] });
});

test("effects that differ are caught though the states agree", async () => {
  let count = 0;
  const failure = await failureOf({
    effects: { bang: effect() },
    step: (_, ctx) => ctx.emit("bang", count++),
  });
  expect(failure.differences).toEqual([{ path: "effects[0].data", a: "0", b: "1" }]);
});

test("a slab's difference is named by table, column and row", async () => {
  const store = slab({ ants: table(50, { x: "f32" }) });
  let drift = 0;
  const rules = (next) => ({
    store,
    setup: () => store.create(),
    step: ({ ants }, { frame }) => void (frame < 9 && ants.spawn({ x: frame < 3 ? 0 : next() })),
  });
  expect(await failureOf(rules(() => Math.random()))).toBeNull();
  expect(await failureOf(rules(() => ++drift))).toMatchObject({
    frame: 3,
    differences: [{ path: "state.ants.x[2]", a: "1", b: "2" }],
  });
});

class Tally {
  hits = 0;
  best = 0;
}
const tallies = (fields, more = {}) =>
  custom({
    type: Tally,
    create: () => new Tally(),
    serialize(stream, tally) {
      for (const field of fields) tally[field] = stream.u32(tally[field]);
    },
    ...more,
  });
function count(tally, { frame }) {
  tally.hits++;
  if (frame === 20) tally.best = 5;
}

test("a field that a serializer forgot is named, though it never reaches the hash", async () => {
  const rules = (fields) => ({ store: tallies(fields), setup: () => new Tally(), step: count });
  expect(await failureOf(rules(["hits", "best"]))).toBeNull();
  const failure = await failureOf(rules(["hits"]));
  expect(failure).toMatchObject({
    frame: 21,
    differences: [{ path: "state.best", a: "5", b: "0" }],
  });
  expect(failure.message).toContain("Add it to serialize");
});

test("so is one in a custom part of a plain state", async () => {
  const failure = await failureOf({
    store: plain({ parts: { tally: tallies(["hits"]) } }),
    setup: () => ({ tally: new Tally() }),
    step: (state, ctx) => count(state.tally, ctx),
  });
  expect(failure.differences).toEqual([{ path: "state.tally.best", a: "5", b: "0" }]);
});

test("a copy that forgets a field is caught by the rollback", async () => {
  const copy = ({ hits }) => Object.assign(new Tally(), { hits });
  const store = tallies(["hits", "best"], { copy });
  const failure = await failureOf({ store, setup: () => new Tally(), step: count });
  expect(failure.message).toMatch(/rolled back.*\n {2}state.best: 5 without stopping, 0 in/);
});

test("a cache that afterRestore rebuilds passes, and one that it does not fails", async () => {
  const rules = {
    store: plain({ caches: ["double"] }),
    setup: () => ({ n: 1 }),
    step(state) {
      state.n = ((state.double ?? 0) + 1) % 1000;
      state.double = 2 * state.n;
    },
  };
  const afterRestore = (state) => Object.assign(state, { double: 2 * state.n });
  expect(await failureOf({ ...rules, afterRestore })).toBeNull();
  expect((await failureOf(rules)).frame).toBe(2);
});

test("matches follow one another, and every state is freed", async () => {
  const alive = new Set();
  const create = () => [...alive.add(new Tally())].at(-1);
  const store = tallies(["hits"], { create, dispose: (tally) => alive.delete(tally) });
  const step = (_, ctx) => void (ctx.frame === 30 && ctx.end("over"));
  const result = await syncTest(gameWith({ store, setup: () => new Tally(), step }), {
    frames: 100,
  });
  expect([result.ok, result.frames, alive.size]).toEqual([true, 100, 0]);
});

test("a game that throws fails, and is told what it was given", async () => {
  const failure = await failureOf({ onJoin: (_, { data }) => data.name.trim() });
  expect(failure.frame).toBe(1);
  expect(failure.message).toContain("A player joined with {}; options.playerData sets that.");
  expect(
    await failureOf({ onJoin: (_, { data }) => data.name.trim() }, { playerData: { name: "A" } }),
  ).toBeNull();
});

test("a state that cannot be stored is refused with its path", async () => {
  const failure = await failureOf({ step: (state) => Object.assign(state, { at: new Date(0) }) });
  expect(failure.message).toContain("state.at");
});

test("data is guessed for schemas and for functions, and the guess is noted", async () => {
  const seen = new Set();
  const { ok, notes } = await syncTest(
    gameWith({
      payload: z.object({ map: z.enum(["dunes", "ice"]), size: z.number().int().min(20).max(30) }),
      playerData(data) {
        if (data.team !== "red" && data.team !== "blue") throw new Error("no such team");
        return data;
      },
      commands: { move: z.object({ to: z.tuple([z.number(), z.number()]) }), cast: (it) => it },
      onCommand: (_, __, { name }) => void seen.add(name),
    }),
    { frames: 200 },
  );
  expect([ok, [...seen]]).toEqual([true, ["move"]]);
  expect(notes.join("\n")).toMatch(
    /Guessed the payload.*\n.*players' data.*\n.*\n.*"cast" was not/,
  );
});

test("server events reach the game, with the data that was given", async () => {
  const seen = new Set();
  const rules = { events: { gift: z.number() }, onEvent: (_, { data }) => void seen.add(data) };
  await failureOf(rules, { events: { gift: (random) => random.int(70, 71) } });
  expect([...seen].sort()).toEqual([70, 71]);
});

test.each([
  [{ frames: 0 }, "options.frames"],
  [{ players: 9 }, "options.players"],
  [{ frame: 9 }, "frame"],
  [{ commands: { shout: 1 } }, 'no command "shout"'],
  [{ commands: { say: "hi" } }, "it must be a number. Check options.commands.say"],
])("the option %j is refused", async (options, text) => {
  await expect(syncTest(probe, options)).rejects.toMatchObject({
    code: "bad_option",
    message: expect.stringContaining(text),
  });
});
