import type { Ctx, Gun, Ship, State } from "./types.ts";

export const SHOT_SPEED = 12;
const MUZZLE = 16;
const IDS_PER_SHIP = 4096;

export const GUNS: Readonly<
  Record<Gun, { reloadFrames: number; fan: readonly number[]; ammo: number }>
> = {
  plain: { reloadFrames: 15, fan: [0], ammo: 0 },
  spread: { reloadFrames: 20, fan: [-0.17, 0, 0.17], ammo: 12 },
  rapid: { reloadFrames: 7, fan: [0], ammo: 36 },
};

/**
 * Counted ship by ship: with one counter for all, a wrong guess about another player's trigger
 * would renumber everyone's shots, and the view would take them for new ones.
 */
const nextShotId = (ship: Ship): number =>
  ship.id * IDS_PER_SHIP + (ship.shotsFired++ % IDS_PER_SHIP);

/** A bot that comes back may still have shots in the air, and must count on from those. */
export function shotsFiredBy(state: State, shipId: number): number {
  const newest = state.shots.findLast(({ id }) => Math.floor(id / IDS_PER_SHIP) === shipId);
  return newest ? newest.id - shipId * IDS_PER_SHIP + 1 : 0;
}

export function fire(state: State, ship: Ship, ctx: Ctx): void {
  if (ctx.frame < ship.reloadedAt) return;
  const { gun, x, y } = ship;
  ship.reloadedAt = ctx.frame + GUNS[gun].reloadFrames;
  let shot = 0;
  for (const turn of GUNS[gun].fan) {
    const dx = Math.cos(ship.aim + turn);
    const dy = Math.sin(ship.aim + turn);
    shot = nextShotId(ship);
    state.shots.push({
      id: shot,
      owner: ship.id,
      x: x + dx * MUZZLE,
      y: y + dy * MUZZLE,
      vx: dx * SHOT_SPEED,
      vy: dy * SHOT_SPEED,
    });
  }
  ctx.emit("fired", { shot, ship: ship.id, gun, x, y });
  if (ship.ammo && !--ship.ammo) ship.gun = "plain";
}
