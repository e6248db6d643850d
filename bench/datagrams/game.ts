import { defineGame, input } from "rollroom";

/** What is measured is the network, so there are hardly any rules to take the machine's time. */
export const gameAt = (tickRate: number) =>
  defineGame({
    name: "datagrams",
    version: 1,
    tickRate,
    maxPlayers: 9,
    input: { x: input.axis(), y: input.axis(), aim: input.angle() },
    setup: () => ({ sum: 0 }),
    step(state, ctx) {
      for (const { input } of ctx.players) state.sum += input.x + input.y + input.aim;
    },
  });
