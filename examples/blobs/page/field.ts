import { PELLET_RADIUS } from "../rules/eating.ts";
import { distance, type Point, SIDE, SIGHT, type State, sightOf } from "../rules/world.ts";
import { byId, colorOf } from "./dom.ts";

/** The camera trails the player by up to this, so the screen's corners stay within their sight. */
const SLACK = 70;
const FOLLOW_MS = 120;
const GRID = 100;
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
  for (let at = 0; at <= SIDE; at += GRID) {
    const half = at % SIDE ? 1 : 4;
    pen.fillStyle = at % SIDE ? "#1b2344" : "#5566b8";
    if (Math.abs(at - camera.x) < SIGHT) pen.fillRect(at - half, 0, 2 * half, SIDE);
    if (Math.abs(at - camera.y) < SIGHT) pen.fillRect(0, at - half, SIDE, 2 * half);
  }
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
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineWidth: 4 });
  for (const cell of [...view.cells.values()].sort((a, b) => a.radius - b.radius)) {
    if (!isOnScreen(cell, cell.radius)) continue;
    pen.beginPath();
    circle(cell, cell.radius - 2);
    pen.fillStyle = colorOf(cell.owner);
    pen.strokeStyle = cell.owner === playerId ? "#fff" : colorOf(cell.owner, 44);
    pen.fill();
    pen.stroke();
    const name = view.names.get(cell.owner);
    if (!name || cell.radius < 20) continue;
    // In steps, since each new size makes the browser lay the letters out again.
    pen.font = `700 ${8 + 4 * Math.floor(cell.radius / 20)}px system-ui, sans-serif`;
    pen.fillStyle = "#10152b";
    pen.fillText(name, cell.x, cell.y, 1.7 * cell.radius);
  }
}
