import type { Random } from "rollroom";
import { anywhere, type Cell, cellsOf, distance, ROW_HEIGHT, type State, spawn } from "./world.ts";

export const PELLET_RADIUS = 6;
/** How much wider a cell must be than another player's, to eat it. */
export const EDGE = 1.15;
const MAX_RADIUS = 240;
const SQUARE = 200;

const squareOf = (value: number): number => Math.floor(value / SQUARE);
const keyOf = (column: number, row: number): number => column * 1000 + row;

/** For each square of the world, the cells that reach into it. */
function gridOf(cells: readonly Cell[]): Map<number, Cell[]> {
  const grid = new Map<number, Cell[]>();
  for (const cell of cells) {
    const { x, y, radius } = cell;
    for (let column = squareOf(x - radius); column <= squareOf(x + radius); column++) {
      for (let row = squareOf(y - radius); row <= squareOf(y + radius); row++) {
        const square = grid.get(keyOf(column, row));
        if (square) square.push(cell);
        else grid.set(keyOf(column, row), [cell]);
      }
    }
  }
  return grid;
}

function grow(cell: Cell, radius: number): void {
  cell.radius = Math.min(MAX_RADIUS, Math.sqrt(cell.radius * cell.radius + radius * radius));
}

const canEat = (cell: Cell, prey: Cell, frame: number): boolean =>
  cell.owner === prey.owner
    ? cell !== prey && cell.radius >= prey.radius && frame >= Math.max(cell.mergeAt, prey.mergeAt)
    : cell.radius >= EDGE * prey.radius;

/** A pellet that is eaten comes back elsewhere in its row. */
export function eatPellets(state: State, cell: Cell, random: Random): void {
  const lastRow = (cell.y + cell.radius) / ROW_HEIGHT;
  for (let row = Math.ceil((cell.y - cell.radius) / ROW_HEIGHT); row <= lastRow; row++) {
    const pellet = state.food.get(row);
    if (!pellet || distance(cell, pellet) >= cell.radius) continue;
    grow(cell, PELLET_RADIUS);
    pellet.x = anywhere(random);
  }
}

/** `cells` eat each other. A player who loses their last one starts again elsewhere. */
export function eatCells(
  state: State,
  cells: readonly Cell[],
  frame: number,
  random: Random,
): void {
  const grid = gridOf(cells);
  for (const prey of cells) {
    const eater = grid
      .get(keyOf(squareOf(prey.x), squareOf(prey.y)))
      ?.find(
        (cell) =>
          canEat(cell, prey, frame) &&
          distance(cell, prey) < cell.radius &&
          state.cells.get(cell.id) === cell,
      );
    if (!eater) continue;
    grow(eater, prey.radius);
    state.cells.delete(prey.id);
    if (!cellsOf(state, prey.owner).length) spawn(state, prey.owner, random);
  }
}
