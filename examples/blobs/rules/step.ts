import type { Context } from "rollroom";
import { eatCells, eatPellets } from "./eating.ts";
import { move, split } from "./moving.ts";
import {
  type Cell,
  cellsOf,
  type Input,
  massOf,
  middleOf,
  START_RADIUS,
  type State,
  TICK_RATE,
} from "./world.ts";

const BOARD_ROWS = 10;
/** A large cell keeps this much of its radius each second, so that no one leads for ever. */
const KEPT = 0.995;

function rank(state: State): void {
  const players = [...state.names.keys()].map((id) => {
    const cells = cellsOf(state, id);
    const { x, y } = middleOf(cells);
    return { id, mass: massOf(cells), x: Math.round(x), y: Math.round(y) };
  });
  state.board = players.sort((a, b) => b.mass - a.mass || a.id - b.id).slice(0, BOARD_ROWS);
}

/** One frame for the cells of `players`. Anyone else's stand still. */
export function stepWorld(
  state: State,
  players: readonly { readonly id: number; readonly input: Input }[],
  { frame, random, inRoom }: Pick<Context, "frame" | "random" | "inRoom">,
): void {
  const moved: Cell[] = [];
  for (const { id, input } of players) {
    const cells = cellsOf(state, id);
    if (!cells.length) continue;
    if (input.split) split(state, cells, input.aim, frame);
    move(cells, input, frame);
    moved.push(...cells);
  }
  for (const cell of moved) eatPellets(state, cell, random);
  eatCells(state, moved, frame, random);
  if (frame % TICK_RATE) return;
  for (const cell of moved) if (cell.radius > START_RADIUS) cell.radius *= KEPT;
  // In state mode a page has only the cells that are near, and cannot rank the rest.
  if (inRoom) rank(state);
}
