import { defineGame, input, math } from "rollroom";

const FUNCTIONS = Object.keys(math).sort();

/** Every input kind, every approximated function of `Math`, and the values that encodings lose. */
export default defineGame({
  name: "golden-plain",
  version: 1,
  tickRate: 20,
  maxPlayers: 4,
  input: {
    x: input.axis(),
    hold: input.button(),
    tap: input.press(),
    aim: input.angle(),
    turn: input.delta(-10, 10),
    gear: input.int(1, 5, 3),
  },
  commands: { say: (text) => `${text}` },
  setup: (ctx) => ({
    players: new Map(),
    results: new Float64Array(FUNCTIONS.length),
    narrow: new Float32Array(2),
    gears: new Set(),
    deck: [1, 2, 3, 4, 5, 6],
    count: 1n,
    odd: [-0, NaN, undefined, null, -Infinity, "é😀\ud800", ctx.payload, Math.random()],
  }),
  onJoin(state, { id, data }) {
    state.players.set(id, { data, x: 0, said: "" });
  },
  onLeave(state, { id }) {
    state.players.delete(id);
  },
  onCommand(state, { id }, { data }) {
    state.players.get(id).said = data;
  },
  step(state, ctx) {
    for (const { id, input, connected } of ctx.players) {
      const player = Object.assign(state.players.get(id), { input: { ...input }, connected });
      player.x += input.turn * Math.cos(input.aim) + input.x;
      if (!state.gears.delete(input.gear)) state.gears.add(input.gear);
    }
    const scale = ctx.random.pick([1, 1, 30, 1e6]);
    FUNCTIONS.forEach((name, i) => {
      state.results[i] = Math[name](scale * (2 * Math.random() - 1), 4 * Math.random());
    });
    state.narrow.set(state.results.subarray(0, 2));
    state.deck = [...ctx.random.shuffle(state.deck)];
    state.count = (state.count * 31n + BigInt(ctx.random.int(0, 99))) % 10n ** 30n;
  },
});
