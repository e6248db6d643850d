import { expect } from "vitest";
import { simulate } from "../../src/testing/index.ts";
import { probe } from "./games.ts";

/** Runs a script under all the checkers, which must find nothing but `expected`. */
export async function play(script, { game = probe, expected = [], ...options } = {}) {
  const result = await simulate(game, { script, ...options });
  expect(result.problems).toEqual(expected.map((problem) => expect.stringMatching(problem)));
  return result;
}

/** Runs the world until `condition` holds, and returns how long that took. */
export function runUntil(world, condition, withinMs = 30_000) {
  const startMs = world.timeMs;
  while (!condition()) {
    if (world.timeMs - startMs > withinMs)
      throw new Error(`Not within ${withinMs} ms: ${condition}`);
    world.run(1);
  }
  return world.timeMs - startMs;
}

/** A player who has joined and settled in, does nothing unless told, and notes every event. */
export function seated(world, options = {}) {
  const player = world.join({ play: false, ...options });
  player.events = { status: [], reset: [], desync: [], late: [], dropped: [], end: [], error: [] };
  for (const name in player.events)
    player.room.on(name, (event) => player.events[name].push(event));
  /** This player's part of a state; by default, of the confirmed one. */
  player.self = (state = player.room.confirmed.state) => state.players.get(player.room.playerId);
  runUntil(world, () => player.joined || player.room.error);
  world.run(1000);
  return player;
}

export const logged = (world, event) => world.logs.filter((entry) => entry.event === event);
