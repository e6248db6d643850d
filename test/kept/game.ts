// Frozen: the rooms and replays of every release were stored by this game.
import { defineGame, input, plain, slab, table } from "rollroom";

const heap = slab({ coins: table(16, { worth: "u16" }) });

export const game = defineGame({
  name: "kept",
  version: 1,
  tickRate: 60,
  maxPlayers: 4,
  input: { add: input.press() },
  events: { gift: Number },
  store: plain({ parts: { heap } }),
  setup: (ctx) => ({ map: ctx.payload.map, noise: 0, players: new Map(), heap: heap.create() }),
  onJoin: (state, { id, data }) => state.players.set(id, { name: data.name, count: 0 }),
  onLeave: (state, { id }) => state.players.delete(id),
  onEvent: (state, { data }) => state.heap.coins.spawn({ worth: data }),
  step(state, ctx) {
    for (const { id, input } of ctx.players) if (input.add) state.players.get(id).count++;
    state.noise = Math.sin(state.noise + Math.random());
  },
});

export const giftsIn = (state) => [...state.heap.coins].map(({ worth }) => worth);
