// A unit test as one was written for release 0.1.0, whose `ctx` had only these members.
import { defineGame, type Random } from "rollroom";

declare const random: Random;

const game = defineGame({
  name: "counter",
  version: 1,
  tickRate: 60,
  maxPlayers: 2,
  input: {},
  setup: () => ({ count: 0 }),
  step: (state) => void state.count++,
});

const start = { dt: 1 / 60, payload: undefined, random };
const state = game.setup(start);
game.step(state, { ...start, frame: 1, players: [], emit() {}, end() {} });
// @ts-expect-error: every game has players
game.step(state, { ...start, frame: 1, emit() {}, end() {} });
