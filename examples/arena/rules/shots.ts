import { isSolid, isWithin } from "./field.ts";
import { isPresent, SHIP_RADIUS, stance } from "./ships.ts";
import type { Ctx, Ship, Shot, State } from "./types.ts";

const HIT_REACH = SHIP_RADIUS + 5;
/** Wider, so that sending a shot back takes nerve and not luck. */
const PARRY_REACH = SHIP_RADIUS + 18;
const KNOCKBACK = 0.35;

function damage(state: State, ship: Ship, shot: Shot, ctx: Ctx): void {
  ship.vx += shot.vx * KNOCKBACK;
  ship.vy += shot.vy * KNOCKBACK;
  if (--ship.health > 0) return;
  stance.enter(ship.stance, "wrecked", ctx, { state, ship });
  const shooter = state.ships.get(shot.owner);
  if (shooter) shooter.score++;
  ctx.emit("wrecked", { ship: ship.id, by: shot.owner, x: ship.x, y: ship.y });
}

/** Returns whether the shot flies on. */
function stepShot(state: State, shot: Shot, ctx: Ctx): boolean {
  shot.x += shot.vx;
  shot.y += shot.vy;
  const { id, x, y } = shot;
  if (isSolid(shot)) {
    ctx.emit("struck", { shot: id, ship: shot.owner, what: "wall", x, y });
    return false;
  }
  for (const ship of state.ships.values()) {
    const parries = ship.stance.state === "dashing";
    if (!isWithin(shot, ship, parries ? PARRY_REACH : HIT_REACH)) continue;
    if (ship.id === shot.owner || !isPresent(ship)) continue;
    const what = ship.stance.state === "flying" ? "hull" : "shield";
    ctx.emit("struck", { shot: id, ship: ship.id, what, x, y });
    if (what === "hull") damage(state, ship, shot, ctx);
    if (parries) Object.assign(shot, { owner: ship.id, vx: -shot.vx, vy: -shot.vy });
    return parries;
  }
  return true;
}

export function stepShots(state: State, ctx: Ctx): void {
  state.shots = state.shots.filter((shot) => stepShot(state, shot, ctx));
}
