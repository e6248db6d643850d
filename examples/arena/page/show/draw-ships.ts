import { DASH_COOLDOWN_FRAMES, FULL_HEALTH, SHIP_RADIUS, stance } from "../../rules/ships.ts";
import type { Point, Ship, State } from "../../rules/types.ts";
import { colorOf, FONT, PRIZE_COLORS } from "./palette.ts";
import { circle, fill, glow, type Pen, polygon, stroke } from "./pen.ts";

const HULL = new Path2D("M24 0L-15 17L-8 0L-15-17Z");
const COCKPIT = new Path2D("M11 0L-3 5.5L-3-5.5Z");
const CROWN = new Path2D("M-9 0L-11-11L-5-6L0-14L5-6L11-11L9 0Z");

function at(pen: Pen, x: number, y: number, angle: number, draw: () => void): void {
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  draw();
  pen.restore();
}

function drawLabel(pen: Pen, ship: Ship, leads: boolean): void {
  const { x, y } = ship;
  pen.font = `600 14px ${FONT}`;
  pen.textAlign = "center";
  pen.fillStyle = colorOf(ship);
  // By the top wall, the name goes below, clear of the scores.
  pen.fillText(ship.name, x, y < 56 ? y + 56 : y - 37, 140);
  for (let pip = 0; pip < FULL_HEALTH; pip++) {
    pen.fillStyle = pip < ship.health ? colorOf(ship) : "#ffffff22";
    pen.fillRect(x + 13 * (pip - FULL_HEALTH / 2) + 1, y + 35, 11, 4);
  }
  pen.fillStyle = "#ffd23d";
  if (leads && y > 56) at(pen, x, y - 54, 0, () => pen.fill(CROWN));
}

/** Marks the player's own ship. It closes as the dash comes back. */
export function drawDashRing(pen: Pen, ship: Ship, frame: number): void {
  const waiting = stance.cooldown(ship.stance, "dashing", frame) / DASH_COOLDOWN_FRAMES;
  circle(pen, ship, SHIP_RADIUS + 12, 1 - Math.min(1, waiting));
  stroke(pen, `${colorOf(ship)}${waiting ? "44" : "aa"}`, 2);
}

export function drawShip(pen: Pen, ship: Ship, leads: boolean, timeMs: number): void {
  const color = colorOf(ship);
  const { state } = ship.stance;
  pen.globalAlpha = ship.away ? 0.25 : 1;
  glow(pen, ship, state === "dashing" ? 95 : 62, color);
  at(pen, ship.x, ship.y, ship.aim, () => {
    pen.fillStyle = state === "dashing" ? "#ffffff" : "#0c1030";
    pen.fill(HULL);
    pen.strokeStyle = color;
    pen.lineWidth = 3;
    pen.stroke(HULL);
    pen.fillStyle = ship.gun === "plain" ? color : PRIZE_COLORS[ship.gun];
    pen.fill(COCKPIT);
  });
  if (state === "arriving" || state === "dashing") {
    circle(pen, ship, SHIP_RADIUS + 10 + 2 * Math.sin(timeMs / 60));
    fill(pen, `${color}22`);
    stroke(pen, "#ffffff99", 1.5);
  }
  drawLabel(pen, ship, leads);
  pen.globalAlpha = 1;
}

/** Points from the screen's edge at a ship that is beyond it. */
export function drawPointer(pen: Pen, ship: Ship, edge: Point): void {
  polygon(pen, edge, 10, 3, Math.atan2(ship.y - edge.y, ship.x - edge.x));
  fill(pen, colorOf(ship));
}

/** Another state in outline, with a line from each ship to where it is drawn. */
export function drawGhost(pen: Pen, ghost: State, drawn: State): void {
  pen.save();
  pen.setLineDash([4, 5]);
  for (const ship of ghost.ships.values()) {
    if (ship.stance.state === "wrecked") continue;
    const twin = drawn.ships.get(ship.id) ?? ship;
    pen.beginPath();
    pen.moveTo(ship.x, ship.y);
    pen.lineTo(twin.x, twin.y);
    stroke(pen, `${colorOf(ship)}77`, 1.5);
    pen.strokeStyle = "#ffffffcc";
    pen.fillStyle = `${colorOf(ship)}33`;
    at(pen, ship.x, ship.y, ship.aim, () => {
      pen.fill(HULL);
      pen.stroke(HULL);
    });
  }
  pen.restore();
  for (const shot of ghost.shots) {
    circle(pen, shot, 4);
    stroke(pen, "#ffffff99", 1.5);
  }
}
