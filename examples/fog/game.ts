import { blend, defineGame, effect, input } from "rollroom";
import { stateMode } from "rollroom/state-mode";
import { sightOf, visibleState } from "./rules/light.ts";
import { stepNight } from "./rules/night.ts";
import type { Effects, State } from "./rules/types.ts";
import { driveWalker, placeByTheFire } from "./rules/walkers.ts";
import { layFires, plantTrees, TICK_RATE } from "./rules/wood.ts";
import { stepWraiths } from "./rules/wraiths.ts";

/** For any host: 20 updates a second, and input may be 100 ms late and still land on its frame. */
export const ROOM_OPTIONS = { sendRateHz: 20, lateWindowFrames: 6 };

const MOON_REST_FRAMES = 30 * TICK_RATE;

function parseMoon(value: unknown): { seconds: number } {
  const { seconds } = Object(value);
  if (typeof seconds === "number" && seconds > 0 && seconds <= 60) return { seconds };
  throw new Error("seconds must be a number above 0 and at most 60.");
}

const game = defineGame({
  name: "fog",
  version: 1,
  tickRate: TICK_RATE,
  maxPlayers: 6,
  input: { x: input.axis(), y: input.axis(), flare: input.press() },
  events: { moon: parseMoon },
  // A client predicts from rounded positions, so its effects are never quite the room's. Keys match them.
  effects: {
    gathered: effect<Effects["gathered"]>({ key: ({ who, ember }) => [who, ember] }),
    banked: effect<Effects["banked"]>({ key: ({ who }) => who }),
    flared: effect<Effects["flared"]>({ key: ({ who }) => who }),
    banished: effect<Effects["banished"]>({ key: ({ wraith }) => wraith }),
    caught: effect<Effects["caught"]>({ key: ({ who }) => who }),
  },
  // What the player owns is drawn from the prediction, and the rest between two of the room's updates.
  view: blend<State>(
    {
      walkers: { each: { x: "linear", y: "linear" }, owner: ({ id }) => id },
      wraiths: { each: { x: "linear", y: "linear", heading: "angle" }, id: ({ id }) => id },
    },
    { teleport: 30 },
  ),

  setup({ random }): State {
    const fires = layFires();
    return {
      frame: 0,
      duskAt: 0,
      moonUntil: 0,
      moonReadyAt: 0,
      trees: plantTrees(fires, random),
      fires,
      scores: new Map(),
      walkers: new Map(),
      wraiths: [],
      embers: [],
      secret: { nextId: 1 },
    };
  },

  onJoin(state, { id, slot }) {
    state.scores.set(id, { slot, tonight: 0, best: 0 });
    state.walkers.set(id, { id, slot, ...placeByTheFire(slot), embers: 0, flareReadyAt: 0 });
  },

  onLeave(state, { id }) {
    state.scores.delete(id);
    state.walkers.delete(id);
  },

  onEvent(state, moon, ctx) {
    if (ctx.frame < state.moonReadyAt) return;
    state.moonReadyAt = ctx.frame + MOON_REST_FRAMES;
    const until = ctx.frame + Math.ceil(moon.data.seconds * TICK_RATE);
    state.moonUntil = Math.max(state.moonUntil, until);
  },

  step(state, ctx) {
    state.frame = ctx.frame;
    for (const { id, input } of ctx.players) {
      const walker = state.walkers.get(id);
      if (walker) driveWalker(state, walker, input, ctx);
    }
    stepWraiths(state, ctx);
    stepNight(state, ctx);
  },
});

export default stateMode(game, {
  visibleTo: (state, player) => visibleState(state, player?.id ?? null),
  // A flare shows above the trees, and gives its walker away.
  effectVisibleTo: (state, player, { name, data }) =>
    name === "flared" || data.who === player?.id || sightOf(state, player?.id ?? null)(data),
  precision: { x: 0.1, y: 0.1, heading: 0.02 },
});
