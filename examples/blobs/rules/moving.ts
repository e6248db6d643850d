import {
  type Cell,
  cellId,
  distance,
  type Input,
  MAX_CELLS,
  middleOf,
  SIDE,
  type State,
  TICK_RATE,
} from "./world.ts";

/** A cell covers this, over the root of its radius, in a frame. */
const SPEED = 30;
/** A player's cells all head for one point this far ahead, which draws them together. */
const AHEAD = 200;
const MIN_SPLIT_RADIUS = 20;
const SPLIT_SPEED = 24;
const DRAG = 0.88;
const MERGE_FRAMES = 6 * TICK_RATE;

const inWorld = (value: number): number => Math.max(0, Math.min(SIDE, value));

/** Halves the largest of `cells`, and throws one half ahead. */
export function split(state: State, cells: Cell[], aim: number, frame: number): void {
  const largest = cells.reduce((a, b) => (b.radius > a.radius ? b : a));
  if (cells.length === MAX_CELLS || largest.radius < MIN_SPLIT_RADIUS) return;
  let id = cellId(largest.owner, 0);
  while (state.cells.has(id)) id++;
  largest.radius *= Math.SQRT1_2;
  const { owner, x, y, radius } = largest;
  // Not a spread, with which Node 20 gives cells so many hidden classes that a step takes twice as long.
  const half = {
    id,
    owner,
    x,
    y,
    radius,
    vx: Math.cos(aim) * SPLIT_SPEED,
    vy: Math.sin(aim) * SPLIT_SPEED,
    mergeAt: frame + MERGE_FRAMES,
  };
  state.cells.set(id, half);
  cells.push(half);
}

function pushApart(a: Cell, b: Cell): void {
  const apart = distance(a, b);
  const overlap = a.radius + b.radius - apart;
  if (overlap <= 0 || !apart) return;
  const [dx, dy] = [((b.x - a.x) * overlap) / apart / 4, ((b.y - a.y) * overlap) / apart / 4];
  a.x -= dx;
  a.y -= dy;
  b.x += dx;
  b.y += dy;
}

/** Moves one player's cells. */
export function move(cells: readonly Cell[], { aim }: Input, frame: number): void {
  const goal = middleOf(cells);
  goal.x += Math.cos(aim) * AHEAD;
  goal.y += Math.sin(aim) * AHEAD;
  for (const cell of cells) {
    for (const other of cells) {
      if (other.id > cell.id && frame < Math.max(cell.mergeAt, other.mergeAt)) {
        pushApart(cell, other);
      }
    }
    const share = SPEED / Math.sqrt(cell.radius) / Math.max(AHEAD / 2, distance(cell, goal));
    cell.x = inWorld(cell.x + (goal.x - cell.x) * share + cell.vx);
    cell.y = inWorld(cell.y + (goal.y - cell.y) * share + cell.vy);
    const isSpent = Math.abs(cell.vx) + Math.abs(cell.vy) < 1;
    cell.vx = isSpent ? 0 : cell.vx * DRAG;
    cell.vy = isSpent ? 0 : cell.vy * DRAG;
  }
}
