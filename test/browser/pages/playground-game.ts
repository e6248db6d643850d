import { defineGame, effect, input } from "rollroom";
import { stateMode } from "rollroom/state-mode";

const game = defineGame({
  name: "steps",
  version: 1,
  tickRate: 30,
  maxPlayers: 4,
  input: { step: input.press(), spoil: input.press() },
  effects: { stepped: effect() },
  setup: () => ({ frame: 0, players: new Map() }),
  onJoin: (state, { id, data }) => state.players.set(id, { name: data.name, steps: 0 }),
  onLeave: (state, { id }) => state.players.delete(id),
  step(state, ctx) {
    if (state.isSpoilt) throw new Error("spoilt");
    state.frame = ctx.frame;
    for (const { id, input } of ctx.players) {
      if (input.spoil) state.isSpoilt = true;
      if (!input.step) continue;
      state.players.get(id).steps++;
      ctx.emit("stepped", id);
    }
  },
});

const visibleTo = (state, player) => ({
  ...state,
  players: new Map([...state.players].filter(([id]) => id === player?.id)),
});

export const gameFor = (hidden) =>
  hidden ? stateMode(game, { visibleTo, effectVisibleTo: () => true }) : game;
