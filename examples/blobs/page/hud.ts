import { cellsOf, massOf, SIDE, type State, sightOf } from "../rules/world.ts";
import { byId, colorOf, rowOf } from "./dom.ts";

const map = byId<HTMLCanvasElement>("map");
const pen = map.getContext("2d") as CanvasRenderingContext2D;

function dot(x: number, y: number, radius: number, color: string): void {
  pen.beginPath();
  pen.arc((x * map.width) / SIDE, (y * map.height) / SIDE, radius, 0, 2 * Math.PI);
  pen.fillStyle = color;
  pen.fill();
}

let shownBoard = "";

/** Only when it has changed, since laying it out can make a phone miss a draw. */
function showBoard(view: State, playerId: number): void {
  const board = JSON.stringify(view.board);
  if (board === shownBoard) return;
  shownBoard = board;
  const rows = view.board.map(({ id, mass }) => {
    const row = rowOf(id, view.names.get(id) ?? "", `${mass}`);
    row.classList.toggle("own", id === playerId);
    return row;
  });
  byId("board").replaceChildren(...rows);
}

/** The view has no cells that are far away, so the board and the minimap come from `state.board`. */
export function showHud(view: State, playerId: number): void {
  showBoard(view, playerId);
  byId("mass").textContent = `${massOf(cellsOf(view, playerId))}`;
  byId("players").textContent = `${view.names.size}`;

  pen.clearRect(0, 0, map.width, map.height);
  for (const { id, x, y, mass } of view.board) {
    if (id !== playerId) dot(x, y, 3 + Math.sqrt(mass) / 5, colorOf(id));
  }
  const { x, y, radius } = sightOf(view, playerId);
  dot(x, y, (radius * map.width) / SIDE, "#ffffff20");
  dot(x, y, 6, "#fff");
}
