import { blend, defineGame, input, lagCompensation, plain } from "rollroom";

class Runner {
  y = 0;
  get x() {
    return this.y / 2;
  }
}

/** Adds up all that `seenBy` gave otherwise in release 0.2.0: classes, holes, and runners that jumped. */
export default defineGame({
  name: "kept-respawn",
  version: 1,
  tickRate: 20,
  maxPlayers: 3,
  input: { fire: input.button() },
  store: plain({ classes: { Runner } }),
  view: blend({
    runners: { each: { x: "linear", y: "linear" }, id: (_, id) => id, owner: (_, id) => id },
  }),
  rewind: lagCompensation({ inputs: ["fire"] }),
  setup: () => ({ runners: [], sum: 0 }),
  onJoin: (state, { id }) => (state.runners[id] = new Runner()),
  step(state, ctx) {
    for (const player of ctx.players) {
      state.runners[player.id].y += ctx.frame % 13 ? 1 : 500;
      if (!player.input.fire) continue;
      ctx.seenBy(player).runners.forEach((seen) => {
        state.sum += 1 + (seen?.y ?? 0) + (seen?.x ?? 0);
      });
    }
  },
});
