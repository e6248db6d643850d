import { defineGame, effect, input } from "rollroom";

export default defineGame({
  name: "tag",
  version: 1,
  tickRate: 30,
  maxPlayers: 8,
  input: {
    x: input.axis(),
    y: input.axis(),
    aim: input.angle(),
    fire: input.button(),
    dash: input.press(),
  },
  effects: { tagged: effect() },
  setup: () => ({ x: 0 }),
  step(state, ctx) {
    for (const { input } of ctx.players) {
      state.x += input.x;
      if (input.dash) ctx.emit("tagged");
    }
  },
});
