// All that a bundler is known to change, in the game and in its packages.
import { drag, wave } from "drag";
import lodash from "lodash";
import { shuffle } from "lodash-es";
import { defineGame } from "rollroom";

const SPREAD = 0.75;

export default defineGame({
  name: "builds",
  version: 1,
  tickRate: 60,
  maxPlayers: 1,
  input: {},
  setup: () => ({}),
  step(state, { frame }) {
    const [first, _unused, third] = [Math.random(), Math.random(), Math.random()];
    const _dropped = Math.random();
    state.draws = third - first;
    state.powers = [1, 2, 3, 4, 5, 6, 7, 8].map((i) => Math.pow(frame + i / 9, 1.6));
    state.constants = [Math.sin(SPREAD), Math.cos(0.1), Math.cbrt(10), Math.pow(0.3, 1.7)];
    state.packages = [drag(frame), wave(frame), shuffle([1, 2, 3, 4]), lodash.random(1, true)];
  },
});
