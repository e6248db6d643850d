// Frozen: games with the features that add to what is stored. Each has bots, parties and lag
// compensation, and its state depends on all three and on the generator, so its hashes do too.
import { blend, defineGame, input, lagCompensation } from "rollroom";
import { stateMode } from "rollroom/state-mode";

const game = defineGame({
  name: "kept-features",
  version: 1,
  tickRate: 60,
  maxPlayers: 6,
  input: { aim: input.angle(), fire: input.button() },
  view: blend({ runners: { each: { x: "linear" }, owner: (_, id) => id } }),
  rewind: lagCompensation({ inputs: ["fire"], maxMs: 200 }),
  bots: {
    fillTo: 5,
    data: (slot) => ({ name: `bot ${slot}` }),
    play: (_, { id }, ctx) => ({ aim: id, fire: ctx.frame % 50 === id }),
  },
  setup: () => ({ runners: new Map(), sum: 0 }),
  onJoin: (state, { id }) => state.runners.set(id, { x: 0 }),
  onLeave: (state, { id }) => state.runners.delete(id),
  step(state, ctx) {
    for (const player of ctx.players) {
      const runner = state.runners.get(player.id);
      runner.x += Math.cos(player.input.aim) + Math.random();
      runner.who = { ...player, input: null, connected: null };
      if (!player.input.fire) continue;
      for (const { x } of ctx.seenBy(player).runners.values()) state.sum += Math.sin(x);
    }
  },
});

const visibleTo = (state) => state;

export const FEATURE_GAMES = {
  inputs: game,
  // Its generator was the fast one when 0.2.0 stored it.
  state: stateMode(game, { visibleTo }),
  "secure-state": stateMode(game, { visibleTo, secureRandom: true }),
};

/** Each player's name, with their party or "bot". */
export const castOf = ({ runners }) =>
  [...runners.values()].map(({ who }) => [who.data.name, who.bot ? "bot" : (who.party ?? null)]);
