import { HEIGHT, isWithin, keepClear, WIDTH } from "./field.ts";
import { GUNS } from "./guns.ts";
import { FULL_HEALTH, isPresent, SHIP_RADIUS } from "./ships.ts";
import type { Ctx, Pickup, Prize, State } from "./types.ts";

export const PICKUP_RADIUS = 16;
export const PICKUP_LIFE_FRAMES = 720;
const EVERY_FRAMES = 180;
const MARGIN = 120;
const PRIZES: readonly Prize[] = ["repair", "spread", "rapid"];

/** Returns whether a ship took it. */
function collect(state: State, pickup: Pickup, ctx: Ctx): boolean {
  const { id, prize, x, y } = pickup;
  for (const ship of state.ships.values()) {
    if (!isWithin(ship, pickup, SHIP_RADIUS + PICKUP_RADIUS) || !isPresent(ship)) continue;
    if (prize === "repair") ship.health = FULL_HEALTH;
    else Object.assign(ship, { gun: prize, ammo: GUNS[prize].ammo });
    ctx.emit("collected", { pickup: id, ship: ship.id, prize, x, y });
    return true;
  }
  return false;
}

export function stepPickups(state: State, ctx: Ctx): void {
  const { frame, random } = ctx;
  // Random numbers are drawn by the clock, never because of what a player did. So a wrong guess
  // about a player cannot move a pickup that is on screen already.
  if (frame % EVERY_FRAMES === 0) {
    const x = random.int(MARGIN, WIDTH - MARGIN);
    const y = random.int(MARGIN, HEIGHT - MARGIN);
    const pickup = { id: frame, prize: random.pick(PRIZES), x, y };
    keepClear(pickup, 2 * PICKUP_RADIUS);
    state.pickups.push(pickup);
  }
  state.pickups = state.pickups.filter(
    (pickup) => frame - pickup.id < PICKUP_LIFE_FRAMES && !collect(state, pickup, ctx),
  );
}
