import { blend, defineGame, input, interest, throttle } from "rollroom";
import { think } from "./rules/bot.ts";
import { parseChat, parsePlayer } from "./rules/parsers.ts";
import { stepWorld } from "./rules/step.ts";
import {
  addPlayer,
  cellsOf,
  createWorld,
  removePlayer,
  type State,
  sightOf,
  TICK_RATE,
} from "./rules/world.ts";

const BOT_NAMES = "Amoeba Bubble Dumpling Gloop Jelly Mochi Nibbles Ooze Pudding Wobble".split(" ");
const THINK_EVERY_FRAMES = 6;

export default defineGame({
  name: "blobs",
  version: 1,
  tickRate: TICK_RATE,
  maxPlayers: 200,
  input: { aim: throttle(input.angle()), split: input.press() },
  playerData: parsePlayer,
  commands: { rename: parsePlayer },
  messages: { chat: parseChat },
  view: blend<State>(
    {
      cells: { each: { x: "linear", y: "linear", radius: "linear" }, owner: ({ owner }) => owner },
    },
    { teleport: 100 },
  ),
  // The view holds only the cells and pellets that are near. Names and the board are for everyone.
  interest: interest<State>({
    around: (state, player) => sightOf(state, player?.id),
    of: { cells: (cell) => cell, food: (pellet) => pellet },
  }),

  setup: ({ random }) => createWorld(random),
  onJoin: (state, { id, data }, { random }) =>
    addPlayer(state, id, data.name || `Blob ${id}`, random),
  onLeave: (state, { id }) => removePlayer(state, id),
  onCommand: (state, { id }, { data }) => data.name && state.names.set(id, data.name),

  step(state, ctx) {
    // A page's prediction leaves out those who are far away. A confirmed frame leaves out no one.
    const near = ctx.players.filter(({ id }) => cellsOf(state, id).some((it) => !ctx.isCulled(it)));
    stepWorld(state, near, ctx);
  },

  bots: {
    fillTo: 80,
    data: (slot) => ({ name: `${BOT_NAMES[slot % BOT_NAMES.length]} ${slot}` }),
    play(state, bot, ctx) {
      if ((ctx.frame + bot.slot) % THINK_EVERY_FRAMES) return;
      const [cell] = cellsOf(state, bot.id);
      return cell && !ctx.isCulled(cell) ? think(state, cell, bot.input.aim) : undefined;
    },
  },
});
