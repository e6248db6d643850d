import { defineGame, input } from "rollroom";

export default defineGame({
  name: "counter",
  version: 1,
  tickRate: 30,
  maxPlayers: 4,
  input: { add: input.press() },
  setup: () => ({ count: 0, noise: 0 }),
  step(state, ctx) {
    for (const player of ctx.players) if (player.input.add) state.count++;
    state.noise = Math.sin(state.noise + Math.random());
  },
});
