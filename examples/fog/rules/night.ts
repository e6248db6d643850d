// The rules that need the whole wood. A client that ran them on the part that it sees would fill
// the dark with embers and wraiths of its own, so each one first asks for `state.secret`.
import type { Ctx, Point, State } from "./types.ts";
import { anywhere, CAMP, distance, settle, TICK_RATE } from "./wood.ts";

export const NIGHT_FRAMES = 60 * TICK_RATE;
export const DAWN_FRAMES = 5 * TICK_RATE;
const EMBERS = 26;
const FIRST_WRAITHS = 4;
const FRAMES_PER_WRAITH = 10 * TICK_RATE;
const SPAWN_EVERY_FRAMES = 6;
/** Nothing appears nearer than this to a walker or the camp. */
const SPAWN_DISTANCE = 260;

export const isDawn = (state: State): boolean => state.frame - state.duskAt >= NIGHT_FRAMES;

export function dropEmber(state: State, place: Point): void {
  if (!state.secret) return;
  const ember = { id: state.secret.nextId++, ...place };
  settle(ember, state.trees);
  state.embers.push(ember);
}

export function stepNight(state: State, ctx: Ctx): void {
  if (!state.secret) return;
  const age = ctx.frame - state.duskAt;
  if (age === NIGHT_FRAMES) {
    state.wraiths = [];
    state.moonUntil = ctx.frame + DAWN_FRAMES;
    for (const score of state.scores.values()) score.best = Math.max(score.best, score.tonight);
  } else if (age === NIGHT_FRAMES + DAWN_FRAMES) {
    state.duskAt = ctx.frame;
    state.embers = [];
    for (const score of state.scores.values()) score.tonight = 0;
    for (const walker of state.walkers.values()) walker.embers = 0;
  }
  if (isDawn(state) || ctx.frame % SPAWN_EVERY_FRAMES) return;

  const place = anywhere(ctx.random);
  if ([CAMP, ...state.walkers.values()].some((it) => distance(it, place) < SPAWN_DISTANCE)) return;
  if (state.embers.length < EMBERS) dropEmber(state, place);
  const wraiths = FIRST_WRAITHS + Math.floor(age / FRAMES_PER_WRAITH);
  if (state.wraiths.length < wraiths && ctx.frame % (5 * SPAWN_EVERY_FRAMES) === 0) {
    const heading = 2 * Math.PI * ctx.random.next();
    state.wraiths.push({ id: state.secret.nextId++, ...place, heading, hunting: false });
  }
}
