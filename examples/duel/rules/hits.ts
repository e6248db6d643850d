import { ATTACKS, type FrameData, isAttack } from "./attacks.ts";
import { begin, isFree, WALL_X } from "./fighter.ts";
import { stickOf } from "./motion.ts";
import type { Context, Fighter, State } from "./types.ts";

const HALF_WIDTH = 32;
const FIREBALL_RADIUS = 20;
const BLOCK_ADVANTAGE_FRAMES = 6;

interface Strike {
  readonly attacker: Fighter;
  readonly victim: Fighter;
  readonly attack: FrameData;
  readonly y: number;
  readonly direction: number;
}

const heightOf = ({ action }: Fighter): number =>
  action === "crouch" || action === "sweep" ? 110 : 170;

function touches(victim: Fighter, fromX: number, toX: number, y: number): boolean {
  const gap = Math.abs(victim.x - (fromX + toX) / 2) - Math.abs(toX - fromX) / 2;
  return gap <= HALF_WIDTH && y >= victim.y && y <= victim.y + heightOf(victim);
}

function strikeOf(attacker: Fighter, victim: Fighter): Strike | undefined {
  const { fireball, action, age, x, facing } = attacker;
  if (fireball) {
    const attack = ATTACKS.fireball;
    if (
      touches(victim, fireball.x - FIREBALL_RADIUS, fireball.x + FIREBALL_RADIUS, attack.height)
    ) {
      return { attacker, victim, attack, y: attack.height, direction: Math.sign(fireball.vx) };
    }
  }
  if (!isAttack(action) || action === "fireball" || attacker.hasHit) return undefined;
  const attack = ATTACKS[action];
  const y = attacker.y + attack.height;
  const isActive = age >= attack.startup && age < attack.startup + attack.active;
  const lands = isActive && touches(victim, x, x + facing * attack.reach, y);
  return lands ? { attacker, victim, attack, y, direction: facing } : undefined;
}

function land(
  state: State,
  { attacker, victim, attack, y, direction }: Strike,
  ctx: Context,
): void {
  const { forward, up } = stickOf(victim);
  const stance = up < 0 ? "crouching" : "standing";
  const canBlock = isFree(victim) || victim.action === "block";
  const blocked = canBlock && forward < 0 && (attack.guard ?? stance) === stance;
  if (attack === ATTACKS.fireball) attacker.fireball = null;
  else attacker.hasHit = true;
  if (!blocked) victim.health = Math.max(0, victim.health - attack.damage);
  begin(victim, blocked ? "block" : victim.health ? "hurt" : "down");
  victim.stunFrames = attack.stunFrames - (blocked ? BLOCK_ADVANTAGE_FRAMES : 0);
  victim.vx = direction * (victim.y ? 4 : 8);
  if (!victim.health) victim.vy = 12;
  state.hitStopFrames = Math.max(
    state.hitStopFrames,
    attack.hitStopFrames * (victim.health ? 1 : 3),
  );
  ctx.emit("hit", { slot: victim.slot, x: victim.x - direction * HALF_WIDTH, y, blocked });
}

/** Both strikes are found before either lands, so that neither side wins a tie. */
export function exchangeHits(state: State, a: Fighter, b: Fighter, ctx: Context): void {
  if (a.fireball && b.fireball && Math.abs(a.fireball.x - b.fireball.x) < 2 * FIREBALL_RADIUS) {
    a.fireball = b.fireball = null;
  }
  for (const strike of [strikeOf(a, b), strikeOf(b, a)]) if (strike) land(state, strike, ctx);
}

/** Keeps the two apart, and on the stage. */
export function separate(a: Fighter, b: Fighter): void {
  const overlap = Math.abs(a.y - b.y) < 100 ? 2 * HALF_WIDTH - Math.abs(a.x - b.x) : 0;
  const push = Math.max(0, Math.ceil(overlap / 2)) * (Math.sign(b.x - a.x) || a.facing);
  a.x -= push;
  b.x += push;
  for (const fighter of [a, b]) fighter.x = Math.max(-WALL_X, Math.min(WALL_X, fighter.x));
}
