import { GATES, HEIGHT, PILLARS, WIDTH } from "../../rules/field.ts";
import { PICKUP_LIFE_FRAMES, PICKUP_RADIUS } from "../../rules/pickups.ts";
import type { Pickup, Prize, State } from "../../rules/types.ts";
import { colorOf, PRIZE_COLORS } from "./palette.ts";
import { circle, fill, glow, type Pen, polygon, stroke } from "./pen.ts";

const CELL = 40;
const EDGE = "#5b6cff";
/** A pickup blinks for this long before it goes. */
const BLINK_FRAMES = 120;

const ICONS: Record<Prize, Path2D> = {
  repair: new Path2D("M-7 0H7M0-7V7"),
  spread: new Path2D("M0 7V-8M0 7L-7-5M0 7L7-5"),
  rapid: new Path2D("M-7-6L-1 0L-7 6M1-6L7 0L1 6"),
};

export function drawField(pen: Pen, timeMs: number): void {
  pen.beginPath();
  pen.roundRect(0, 0, WIDTH, HEIGHT, 14);
  fill(pen, "#0c1030");
  stroke(pen, `${EDGE}26`, 14);
  stroke(pen, EDGE, 3);
  pen.fillStyle = "#161d4a";
  for (let x = CELL; x < WIDTH; x += CELL) pen.fillRect(x - 0.6, 2, 1.2, HEIGHT - 4);
  for (let y = CELL; y < HEIGHT; y += CELL) pen.fillRect(2, y - 0.6, WIDTH - 4, 1.2);
  for (const gate of GATES) {
    polygon(pen, gate, 26, 4);
    stroke(pen, "#212a66", 2);
  }
  for (const pillar of PILLARS) {
    glow(pen, pillar, pillar.radius * 2.6, EDGE);
    circle(pen, pillar, pillar.radius);
    fill(pen, "#090b22");
    stroke(pen, EDGE, 3);
    polygon(pen, pillar, pillar.radius * 0.66, 6, timeMs / 4000);
    stroke(pen, `${EDGE}88`, 2);
    polygon(pen, pillar, pillar.radius * 0.3, 3, -timeMs / 2500);
    stroke(pen, `${EDGE}88`, 2);
  }
}

export function drawPickup(pen: Pen, pickup: Pickup, frame: number, timeMs: number): void {
  const age = frame - pickup.id;
  const color = PRIZE_COLORS[pickup.prize];
  const size = Math.min(1, age / 12) * (1 + 0.07 * Math.sin(timeMs / 160));
  const here = { x: 0, y: 0 };
  pen.save();
  pen.translate(pickup.x, pickup.y);
  pen.scale(size, size);
  if (PICKUP_LIFE_FRAMES - age < BLINK_FRAMES && age % 24 < 12) pen.globalAlpha = 0.35;
  glow(pen, here, 52, color);
  polygon(pen, here, PICKUP_RADIUS + 2, 6, timeMs / 900);
  fill(pen, "#0c1030");
  stroke(pen, color, 2.5);
  pen.stroke(ICONS[pickup.prize]);
  pen.restore();
}

export function drawShots(pen: Pen, { shots, ships }: State): void {
  for (const shot of shots) {
    const color = colorOf(ships.get(shot.owner));
    const streak = (frames: number, tint: string, width: number): void => {
      pen.beginPath();
      pen.moveTo(shot.x, shot.y);
      pen.lineTo(shot.x - shot.vx * frames, shot.y - shot.vy * frames);
      stroke(pen, tint, width);
    };
    glow(pen, shot, 28, color);
    streak(3, `${color}44`, 4);
    streak(1.3, color, 7);
    streak(0.7, "#ffffff", 3);
  }
}
