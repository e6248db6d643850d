import type { Player } from "rollroom";
import { HEIGHT, isClear, type Point, WIDTH } from "./field.ts";

export const FULL_HEALTH = 2;
export const RELOAD_FRAMES = 40;
export const RESPAWN_FRAMES = 200;
/** In units a frame. */
const SPEED = 4;

export interface Runner extends Point {
  readonly id: number;
  /** Even slots are one team, and odd slots the other. */
  readonly slot: number;
  /** The frame that this is from. It blends, so a rewound runner says how far it was rewound. */
  frame: number;
  aim: number;
  health: number;
  reloadedAt: number;
  respawnAt: number;
  readonly isBot: boolean;
}

export interface State {
  runners: Map<number, Runner>;
  /** Each team's kills. */
  scores: [number, number];
}

export const teamOf = ({ slot }: { slot: number }): 0 | 1 => (slot % 2 ? 1 : 0);

export const rivalsOf = (state: State, runner: Runner): Runner[] =>
  [...state.runners.values()].filter((other) => other.health && teamOf(other) !== teamOf(runner));

/** A runner at full health, behind its team's wall. */
export const spawn = (
  { id, slot, bot }: Pick<Player, "id" | "slot" | "bot">,
  frame: number,
): Runner => ({
  id,
  slot,
  frame,
  x: teamOf({ slot }) ? WIDTH - 65 : 65,
  y: HEIGHT / 2 + (slot < 2 ? -40 : 40),
  aim: teamOf({ slot }) * Math.PI,
  health: FULL_HEALTH,
  reloadedAt: 0,
  respawnAt: 0,
  isBot: !!bot,
});

/** One axis at a time, so that a runner slides along a wall. */
export function move(runner: Runner, { x, y }: Point): void {
  const speed = SPEED / Math.max(1, Math.sqrt(x * x + y * y));
  if (isClear(runner.x + x * speed, runner.y)) runner.x += x * speed;
  if (isClear(runner.x, runner.y + y * speed)) runner.y += y * speed;
}
