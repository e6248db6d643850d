import { ATTACKS, isAttack } from "./attacks.ts";
import { stickOf } from "./motion.ts";
import type { Action, Attack, Fighter, Identity } from "./types.ts";

export const FULL_HEALTH = 100;
export const WALL_X = 420;
const PAUSE_FRAMES = 30 * 60;
const JUMP_SPEED = 20;
const FIREBALL_SPEED = 8;

/** All that a new round sets back. */
export const roundStart = (
  slot: number,
): Omit<Fighter, keyof Identity | "wins" | "pauseFrames"> => ({
  health: FULL_HEALTH,
  x: slot ? 130 : -130,
  y: 0,
  vx: 0,
  vy: 0,
  facing: slot ? -1 : 1,
  action: "stand",
  age: 0,
  stunFrames: 0,
  hasHit: false,
  directions: [],
  buffered: null,
  fireball: null,
});

export const createFighter = (identity: Identity): Fighter => ({
  ...identity,
  wins: 0,
  pauseFrames: PAUSE_FRAMES,
  ...roundStart(identity.slot),
});

export function begin(fighter: Fighter, action: Action): void {
  Object.assign(fighter, { action, age: 0, hasHit: false });
}

export const isFree = ({ action }: Fighter): boolean =>
  action === "stand" || action === "walk" || action === "crouch";

function isOver({ action, age, stunFrames, y }: Fighter): boolean {
  if (action === "jump" || action === "jumpKick") return y === 0;
  if (action === "hurt" || action === "block") return age >= stunFrames && y === 0;
  if (!isAttack(action)) return false;
  const { startup, active, recovery } = ATTACKS[action];
  return age >= startup + active + recovery;
}

function chooseAttack(fighter: Fighter): Attack | undefined {
  const { buffered, action, hasHit, fireball } = fighter;
  if (!buffered) return undefined;
  if (action === "jump") return "jumpKick";
  // A jab or a kick that has landed can be cancelled into the fireball.
  const cancels = hasHit && (action === "jab" || action === "kick");
  if (buffered.isSpecial && !fireball && (cancels || isFree(fighter))) return "fireball";
  if (!isFree(fighter)) return undefined;
  if (buffered.button === "punch") return "jab";
  return stickOf(fighter).up < 0 ? "sweep" : "kick";
}

function followStick(fighter: Fighter): void {
  const { forward, up } = stickOf(fighter);
  const action = up > 0 ? "jump" : up < 0 ? "crouch" : forward ? "walk" : "stand";
  if (action !== fighter.action) begin(fighter, action);
  fighter.vx = up < 0 ? 0 : fighter.facing * forward * (forward > 0 || up > 0 ? 5 : 3);
  if (up > 0) fighter.vy = JUMP_SPEED;
}

function move(fighter: Fighter): void {
  fighter.x += fighter.vx;
  fighter.y = Math.max(0, fighter.y + fighter.vy);
  fighter.vy = fighter.y ? fighter.vy - 1 : 0;
  if (!fighter.y) fighter.vx -= Math.sign(fighter.vx);
  const { fireball } = fighter;
  if (!fireball) return;
  fireball.x += fireball.vx;
  if (Math.abs(fireball.x) > WALL_X + 100) fighter.fireball = null;
}

/** One frame of one fighter, before any hit is judged. */
export function act(fighter: Fighter, rivalX: number): void {
  fighter.age++;
  if (isOver(fighter)) begin(fighter, "stand");
  if (isFree(fighter)) fighter.facing = Math.sign(rivalX - fighter.x) || fighter.facing;
  const attack = chooseAttack(fighter);
  if (attack) begin(fighter, attack);
  else if (isFree(fighter)) followStick(fighter);
  if (fighter.buffered && (attack || !--fighter.buffered.frames)) fighter.buffered = null;

  const { action, age, x, facing } = fighter;
  if (action === "fireball" && age === ATTACKS.fireball.startup) {
    fighter.fireball = { x: x + facing * ATTACKS.fireball.reach, vx: facing * FIREBALL_SPEED };
  }
  move(fighter);
}
