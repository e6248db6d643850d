import { EDGE } from "./eating.ts";
import { type Cell, distance, type Input, SIDE, type State } from "./world.ts";

const WARY = 260;
const MARGIN = 150;
const POUNCE = 130;

/** Flees what could eat it, chases what it could eat, and otherwise grazes in a wide curve. */
export function think(state: State, own: Cell, lastAim: number): Input {
  let [x, y, split] = [Math.cos(lastAim + 0.08), Math.sin(lastAim + 0.08), false];
  for (const other of state.cells.values()) {
    const apart = distance(own, other);
    const gap = apart - own.radius - other.radius;
    if (other.owner === own.owner || gap > WARY || !apart) continue;
    const pull = other.radius >= EDGE * own.radius ? -4 : own.radius >= EDGE * other.radius ? 2 : 0;
    x += (pull * (other.x - own.x)) / apart;
    y += (pull * (other.y - own.y)) / apart;
    split ||= gap < POUNCE && own.radius * Math.SQRT1_2 >= EDGE * other.radius;
  }
  x += 2 * (Number(own.x < MARGIN) - Number(own.x > SIDE - MARGIN));
  y += 2 * (Number(own.y < MARGIN) - Number(own.y > SIDE - MARGIN));
  return { aim: Math.atan2(y, x), split };
}
