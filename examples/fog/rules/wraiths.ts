import type { Ctx, State, Walker, Wraith } from "./types.ts";
import { inCamp, placeByTheFire, spill } from "./walkers.ts";
import {
  BODY_RADIUS,
  CAMP,
  CAMP_RADIUS,
  distance,
  HEIGHT,
  pushOut,
  settle,
  WIDTH,
} from "./wood.ts";

const DRIFT_SPEED = 0.9;
const HUNT_SPEED = 2.65;
/** Radians a frame: a wraith can be sidestepped. */
const TURN = 0.05;
const SCENT = 150;
const SCENT_PER_EMBER = 40;

function preyOf(state: State, wraith: Wraith): Walker | undefined {
  const scentOf = (walker: Walker): number =>
    inCamp(walker) ? 0 : SCENT + SCENT_PER_EMBER * walker.embers - distance(walker, wraith);
  return [...state.walkers.values()]
    .filter((walker) => scentOf(walker) > 0)
    .sort((a, b) => scentOf(b) - scentOf(a))[0];
}

function steer(wraith: Wraith, prey: Walker | undefined, ctx: Ctx): void {
  const strays = Math.min(wraith.x, wraith.y, WIDTH - wraith.x, HEIGHT - wraith.y) < 50;
  const goal = prey ?? (strays ? CAMP : undefined);
  const side = goal
    ? Math.sin(Math.atan2(goal.y - wraith.y, goal.x - wraith.x) - wraith.heading)
    : ctx.random.next() - 0.5;
  wraith.heading += TURN * Math.sign(side);
}

export function stepWraiths(state: State, ctx: Ctx): void {
  for (const wraith of state.wraiths) {
    const prey = preyOf(state, wraith);
    wraith.hunting = !!prey;
    steer(wraith, prey, ctx);
    const speed = prey ? HUNT_SPEED : DRIFT_SPEED;
    wraith.x += speed * Math.cos(wraith.heading);
    wraith.y += speed * Math.sin(wraith.heading);
    pushOut(wraith, CAMP, CAMP_RADIUS + 2 * BODY_RADIUS);
    settle(wraith, state.trees);

    // A client only guesses where a wraith goes, and a wrong guess would throw its player across the wood.
    if (!state.secret || !prey || distance(prey, wraith) > 1.5 * BODY_RADIUS) continue;
    ctx.emit("caught", { who: prey.id, x: prey.x, y: prey.y });
    spill(state, prey);
    Object.assign(prey, placeByTheFire(prey.slot));
  }
}
