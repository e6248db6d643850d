// The server and every page run this file. Change it and save: the match goes on.
import { blend, defineGame, input } from "rollroom";

const SPEED = 240;
const spot = () => ({ x: 20 + Math.random() * 560, y: 20 + Math.random() * 360 });
const clamp = (value: number, size: number) => Math.min(Math.max(value, 20), size - 20);

interface State {
  players: Map<number, { x: number; y: number; score: number }>;
  coin: { x: number; y: number };
}

export default defineGame({
  name: "my-game",
  version: 1,
  tickRate: 60,
  maxPlayers: 8,
  input: { x: input.axis(), y: input.axis() },
  view: blend<State>({ players: { each: { x: "linear", y: "linear" }, owner: (_, id) => id } }),

  setup: (): State => ({ players: new Map(), coin: spot() }),
  onJoin: (state, { id }) => state.players.set(id, { ...spot(), score: 0 }),
  onLeave: (state, { id }) => state.players.delete(id),

  step(state, ctx) {
    for (const { id, input } of ctx.players) {
      const player = state.players.get(id);
      if (!player) continue;
      player.x = clamp(player.x + input.x * SPEED * ctx.dt, 600);
      player.y = clamp(player.y + input.y * SPEED * ctx.dt, 400);
      if (Math.hypot(player.x - state.coin.x, player.y - state.coin.y) < 24) {
        player.score++;
        state.coin = spot();
      }
    }
  },
});
