import { blend, defineGame, input, lagCompensation } from "rollroom";

/** Every shot adds up a rewound picture, so that stamps, blending and the stored history are covered. */
export default defineGame({
  name: "golden-rewind",
  version: 1,
  tickRate: 20,
  maxPlayers: 4,
  input: { aim: input.angle(), fire: input.press(), spray: input.button() },
  view: blend({ runners: { each: { x: "linear", aim: "angle" }, owner: (_, id) => id } }),
  rewind: lagCompensation({ inputs: ["fire", "spray"], maxMs: 400 }),
  setup: () => ({ runners: new Map(), sum: 0 }),
  onJoin: (state, { id }) => state.runners.set(id, { x: 0, aim: 0, name: `é${id}` }),
  onLeave: (state, { id }) => state.runners.delete(id),
  step(state, ctx) {
    for (const player of ctx.players) {
      const { aim, fire, spray } = player.input;
      const runner = state.runners.get(player.id);
      Object.assign(runner, { x: runner.x + Math.cos(aim), aim });
      if (!(fire || spray)) continue;
      for (const seen of ctx.seenBy(player).runners.values()) {
        state.sum += Math.sin(seen.x + seen.aim + seen.name.length);
      }
    }
  },
});
