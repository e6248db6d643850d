import { expect, test } from "vitest";
import { z } from "zod";
import { stateMode } from "../../src/modes/state/index.ts";
import { defineGame } from "../../src/sim/index.ts";
import { simulate } from "../../src/testing/index.ts";

const gameWith = (changes) =>
  defineGame({
    ...{ name: "names", version: 1, tickRate: 20, maxPlayers: 2, input: {} },
    setup: () => [],
    onJoin: (names, { data }) => names.push(data.name),
    step() {},
    ...changes,
  });

test("players who are given no data join with what the game's parser accepts", async () => {
  const game = gameWith({ playerData: z.object({ name: z.string() }) });
  const { problems, players } = await simulate(game, {
    players: [{ data: { name: "Bo" } }, {}],
    durationMs: 500,
  });
  expect(problems).toEqual([]);
  expect(players[0].room.confirmed.state).toEqual(["Bo", expect.any(String)]);
});

test("data that cannot be guessed is asked for", async () => {
  const game = gameWith({ playerData: z.object({ id: z.uuid() }) });
  await expect(simulate(game)).rejects.toThrow(/No guess passed either: give the players' data/);
});

test("a throw is reported with its text and its place, in state mode too", async () => {
  const game = gameWith({
    step() {
      throw new Error("no such card");
    },
  });
  for (const each of [game, stateMode(game, { visibleTo: () => [] })]) {
    const { problems } = await simulate(each, { durationMs: 500 });
    expect(problems[0]).toMatch(/no such card\n +at .*simulate\.test\.ts:\d+/);
  }
});
