// Reads motions from the stick. Its history is in the state, so a rollback reads them again, and the
// room and both pages agree on every fireball. A direction has its number on a keypad, facing right:
//
//   7 8 9
//   4 5 6
//   1 2 3
import type { Controls, Fighter } from "./types.ts";

const HISTORY_FRAMES = 20;
/** A press that comes this early still counts. */
const BUFFER_FRAMES = 6;

export const stickOf = ({ directions }: Fighter): { forward: number; up: number } => {
  const index = (directions.at(-1) ?? 5) - 1;
  return { forward: (index % 3) - 1, up: Math.floor(index / 3) - 1 };
};

/** Down, and later forward. The diagonal between them may be missed, as it often is on glass. */
function hasQuarterCircle(directions: readonly number[]): boolean {
  const down = directions.indexOf(2);
  return down >= 0 && directions.includes(6, down);
}

/** It runs during hit stop too, which is when a player enters the next move of a combo. */
export function readControls(fighter: Fighter, { x, y, punch, kick }: Controls): void {
  const { directions } = fighter;
  const direction = 5 + Math.round(x) * fighter.facing - 3 * Math.round(y);
  if (directions.push(direction) > HISTORY_FRAMES) directions.shift();
  if (!(punch || kick)) return;
  const isSpecial = punch && hasQuarterCircle(directions);
  fighter.buffered = { button: punch ? "punch" : "kick", isSpecial, frames: BUFFER_FRAMES };
}
