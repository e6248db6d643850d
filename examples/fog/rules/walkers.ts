import { dropEmber, isDawn } from "./night.ts";
import type { Ctx, Input, Point, State, Walker } from "./types.ts";
import { CAMP, CAMP_RADIUS, distance, settle, TICK_RATE } from "./wood.ts";

export const FLARE_RADIUS = 125;
export const FLARE_FRAMES = 4 * TICK_RATE;
export const MAX_EMBERS = 10;
const SPEED = 3.6;
/** What each ember takes off it. With seven, a wraith is faster. */
const BURDEN = 0.14;
const REACH = 26;
const BRAZIER_FRAMES = 25 * TICK_RATE;
const SPILL_RADIUS = 60;

export const worthOf = (embers: number): number => embers * embers;
export const inCamp = (place: Point): boolean => distance(place, CAMP) < CAMP_RADIUS;

export function placeByTheFire(slot: number): Point {
  const angle = Math.PI / 2 + slot * 2.4;
  return { x: CAMP.x + 38 * Math.cos(angle), y: CAMP.y + 38 * Math.sin(angle) };
}

export function spill(state: State, walker: Walker): void {
  for (let i = 0; i < walker.embers; i++) {
    const angle = (2 * Math.PI * i) / walker.embers;
    const [dx, dy] = [SPILL_RADIUS * Math.cos(angle), SPILL_RADIUS * Math.sin(angle)];
    dropEmber(state, { x: walker.x + dx, y: walker.y + dy });
  }
  walker.embers = 0;
}

function flare(state: State, walker: Walker, ctx: Ctx): void {
  const near = (place: Point): boolean => distance(place, walker) < FLARE_RADIUS;
  walker.flareReadyAt = ctx.frame + FLARE_FRAMES;
  ctx.emit("flared", { who: walker.id, x: walker.x, y: walker.y });
  for (const { id, x, y } of state.wraiths.filter(near))
    ctx.emit("banished", { who: walker.id, wraith: id, x, y });
  state.wraiths = state.wraiths.filter((wraith) => !near(wraith));
  for (const rival of state.walkers.values())
    if (rival !== walker && near(rival)) spill(state, rival);
}

function gather(state: State, walker: Walker, ctx: Ctx): void {
  const ember = state.embers.find((it) => distance(it, walker) < REACH);
  if (!ember || walker.embers >= MAX_EMBERS) return;
  state.embers.splice(state.embers.indexOf(ember), 1);
  walker.embers++;
  const { id, x, y } = ember;
  ctx.emit("gathered", { who: walker.id, ember: id, embers: walker.embers, x, y });
}

function bank(state: State, walker: Walker, ctx: Ctx): void {
  const score = state.scores.get(walker.id);
  if (!score || !walker.embers || !inCamp(walker)) return;
  const points = worthOf(walker.embers);
  score.tonight += points;
  walker.embers = 0;
  ctx.emit("banked", { who: walker.id, points, ...CAMP });
}

export function driveWalker(state: State, walker: Walker, input: Input, ctx: Ctx): void {
  const stride = (SPEED - BURDEN * walker.embers) / Math.max(1, Math.hypot(input.x, input.y));
  walker.x += stride * input.x;
  walker.y += stride * input.y;
  settle(walker, state.trees);
  if (isDawn(state)) return;

  for (const fire of state.fires) {
    if (distance(fire, walker) < 2 * REACH)
      fire.litUntil = Math.max(fire.litUntil, ctx.frame + BRAZIER_FRAMES);
  }
  if (input.flare && ctx.frame >= walker.flareReadyAt) flare(state, walker, ctx);
  gather(state, walker, ctx);
  bank(state, walker, ctx);
}
