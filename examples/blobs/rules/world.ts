import type { Random } from "rollroom";

export const TICK_RATE = 30;
export const SIDE = 5000;
export const PELLETS = 3000;
export const ROW_HEIGHT = SIDE / PELLETS;
/** How far a player sees, from the middle of their cells. */
export const SIGHT = 700;
export const MAX_CELLS = 4;
export const START_RADIUS = 32;

export interface Point {
  x: number;
  y: number;
}

export interface Cell extends Point {
  readonly id: number;
  readonly owner: number;
  radius: number;
  /** What is left of the push that a split gave it, in units a frame. */
  vx: number;
  vy: number;
  /** The frame from which it may join its owner's other cells. */
  mergeAt: number;
}

export interface Leader extends Point {
  readonly id: number;
  readonly mass: number;
}

export interface State {
  names: Map<number, string>;
  cells: Map<number, Cell>;
  /** By row. Each pellet keeps to its row, so a cell looks only at the rows that it covers. */
  food: Map<number, Point>;
  /** The largest players, once a second. */
  board: Leader[];
}

export interface Input {
  readonly aim: number;
  readonly split: boolean;
}

export const anywhere = (random: Random): number => Math.floor(random.next() * SIDE);

export function createWorld(random: Random): State {
  const food = new Map<number, Point>();
  for (let row = 0; row < PELLETS; row++) {
    food.set(row, { x: anywhere(random), y: Math.round(row * ROW_HEIGHT) });
  }
  return { names: new Map(), cells: new Map(), food, board: [] };
}

/** A cell's id comes from its owner's and not from a counter, so a rollback gives it the same one. */
export const cellId = (owner: number, index: number): number => owner * MAX_CELLS + index;

export function cellsOf(state: State, owner: number): Cell[] {
  const cells = [];
  for (let index = 0; index < MAX_CELLS; index++) {
    const cell = state.cells.get(cellId(owner, index));
    if (cell) cells.push(cell);
  }
  return cells;
}

export function middleOf(cells: readonly Cell[]): Point {
  const middle = { x: 0, y: 0 };
  for (const { x, y } of cells) {
    middle.x += x / cells.length;
    middle.y += y / cells.length;
  }
  return middle;
}

export const massOf = (cells: readonly Cell[]): number =>
  Math.round(cells.reduce((sum, { radius }) => sum + radius * radius, 0) / 16);

export function distance(a: Point, b: Point): number {
  const dx = a.x - b.x;
  const dy = a.y - b.y;
  return Math.sqrt(dx * dx + dy * dy);
}

/** What a player is near. One with no cells, such as a spectator, watches the middle of the world. */
export function sightOf(state: State, playerId: number | undefined): Point & { radius: number } {
  const cells = playerId === undefined ? [] : cellsOf(state, playerId);
  return { ...(cells.length ? middleOf(cells) : { x: SIDE / 2, y: SIDE / 2 }), radius: SIGHT };
}

export function spawn(state: State, owner: number, random: Random): void {
  const id = cellId(owner, 0);
  const [x, y] = [anywhere(random), anywhere(random)];
  state.cells.set(id, { id, owner, x, y, radius: START_RADIUS, vx: 0, vy: 0, mergeAt: 0 });
}

export function addPlayer(state: State, id: number, name: string, random: Random): void {
  state.names.set(id, name);
  spawn(state, id, random);
}

export function removePlayer(state: State, id: number): void {
  state.names.delete(id);
  for (const cell of cellsOf(state, id)) state.cells.delete(cell.id);
}
