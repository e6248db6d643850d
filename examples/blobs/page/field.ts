import { PELLET_RADIUS } from "../rules/eating.ts";
import { distance, type Point, SIDE, SIGHT, type State, sightOf } from "../rules/world.ts";
import { byId, colorOf } from "./dom.ts";

/** The camera trails the player by up to this, so the screen's corners stay within their sight. */
const SLACK = 70;
const FOLLOW_MS = 120;
const GRID = 100;
const NAME_REACH = 80;
const PELLET_COLORS = [1, 2, 3, 4, 5, 6].map((it) => colorOf(it, 68));

const canvas = byId<HTMLCanvasElement>("field");
const pen = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
const camera = { x: 0, y: 0, halfWidth: 0, halfHeight: 0, atMs: -Infinity };

function follow(goal: Point, nowMs: number): void {
  const kept = Math.min(
    Math.exp((camera.atMs - nowMs) / FOLLOW_MS),
    SLACK / Math.max(1, distance(camera, goal)),
  );
  camera.x = goal.x + (camera.x - goal.x) * kept;
  camera.y = goal.y + (camera.y - goal.y) * kept;
  camera.atMs = nowMs;
}

const isOnScreen = ({ x, y }: Point, radius: number): boolean =>
  Math.abs(x - camera.x) < camera.halfWidth + radius &&
  Math.abs(y - camera.y) < camera.halfHeight + radius;

function circle({ x, y }: Point, radius: number): void {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function drawLines(apart: number, width: number, color: string): void {
  pen.fillStyle = color;
  for (let at = 0; at <= SIDE; at += apart) {
    if (Math.abs(at - camera.x) < SIGHT) pen.fillRect(at - width / 2, 0, width, SIDE);
    if (Math.abs(at - camera.y) < SIGHT) pen.fillRect(0, at - width / 2, SIDE, width);
  }
}

function drawGround(): void {
  const density = Math.min(2, devicePixelRatio);
  const [width, height] = [Math.round(innerWidth * density), Math.round(innerHeight * density)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const scale = Math.hypot(width, height) / 2 / (SIGHT - SLACK);
  Object.assign(camera, { halfWidth: width / 2 / scale, halfHeight: height / 2 / scale });
  pen.resetTransform();
  pen.fillStyle = "#10152b";
  pen.fillRect(0, 0, width, height);
  pen.setTransform(scale, 0, 0, scale, width / 2 - camera.x * scale, height / 2 - camera.y * scale);
  drawLines(GRID, 2, "#1b2344");
  drawLines(SIDE, 8, "#5566b8");
}

/** Thanks to `interest`, the view holds about 200 of the 3,000 pellets. */
export function drawField(view: State, playerId: number, nowMs: number): void {
  follow(sightOf(view, playerId), nowMs);
  drawGround();
  for (const [row, pellet] of view.food) {
    if (!isOnScreen(pellet, PELLET_RADIUS)) continue;
    pen.beginPath();
    circle(pellet, PELLET_RADIUS);
    pen.fillStyle = PELLET_COLORS[row % PELLET_COLORS.length] as string;
    pen.fill();
  }
  const cells = [...view.cells.values()].filter((it) => isOnScreen(it, it.radius + NAME_REACH));
  pen.lineWidth = 4;
  for (const cell of cells.sort((a, b) => a.radius - b.radius)) {
    pen.beginPath();
    circle(cell, cell.radius - 2);
    pen.fillStyle = colorOf(cell.owner);
    pen.strokeStyle = cell.owner === playerId ? "#fff" : colorOf(cell.owner, 44);
    pen.fill();
    pen.stroke();
  }
  Object.assign(pen, { font: "700 17px system-ui, sans-serif", textAlign: "center" });
  pen.fillStyle = "#e6eaff";
  // Under each player's largest cell, since a small one has no room for a name.
  for (const [owner, { x, y, radius }] of new Map(cells.map((it) => [it.owner, it]))) {
    pen.fillText(view.names.get(owner) ?? "", x, y + radius + 20, 2 * NAME_REACH);
  }
}
