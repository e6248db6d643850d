import { BLOCKS, GOAL_HEIGHT, GOAL_LINE, HALF_WIDTH, HEIGHT, TEAMS } from "../rules/pitch.ts";
import type { Team } from "../rules/types.ts";
import { at, box, CHALK, disc, INK, KITS, line, type Pen } from "./pen.ts";

/** Beyond the edge of any screen. */
const FAR = 200;

function drawHills(pen: Pen, colour: string, height: number, phase: number): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.moveTo(-HALF_WIDTH, 0);
  for (let i = 0; i <= 100; i++) {
    const x = HALF_WIDTH * (i / 50 - 1);
    pen.lineTo(x, height + Math.sin(x / 3.1 + phase) + 0.35 * Math.sin(x / 1.1 + 2 * phase));
  }
  pen.lineTo(HALF_WIDTH, 0);
  pen.fill();
}

function drawGoal(pen: Pen, side: Team): void {
  const { colour } = KITS[-side as Team];
  pen.save();
  pen.scale(side, 1);
  const roofAt = (x: number): number => GOAL_HEIGHT + 0.3 * (x - GOAL_LINE);
  for (let x = GOAL_LINE; x < HALF_WIDTH; x += 0.4)
    line(pen, `${colour}80`, 0.04, x, 0, x, roofAt(x));
  for (let y = 0.4; y < GOAL_HEIGHT; y += 0.4)
    line(pen, `${colour}80`, 0.04, GOAL_LINE, y, HALF_WIDTH, y);
  line(pen, colour, 0.16, GOAL_LINE, 0, GOAL_LINE, GOAL_HEIGHT);
  pen.restore();
}

/** All that never moves. */
export function drawPitch(pen: Pen): void {
  pen.fillStyle = INK;
  pen.fillRect(-FAR, -FAR, 2 * FAR, 2 * FAR);
  pen.save();
  pen.beginPath();
  pen.roundRect(-HALF_WIDTH, -0.7, 2 * HALF_WIDTH, HEIGHT + 0.7, 0.4);
  pen.clip();

  const sky = pen.createLinearGradient(0, HEIGHT, 0, 2);
  ["#2b2166", "#6a3b8f", "#d9628a", "#ffb178"].forEach((colour, i) => {
    sky.addColorStop(i / 3, colour);
  });
  pen.fillStyle = sky;
  pen.fillRect(-FAR, 0, 2 * FAR, FAR);
  for (let i = 0; i < 60; i++) {
    disc(pen, "#fff8", ((i * i * 7.31) % 30) - 15, 9 + ((i * 2.77) % 5), 0.02 + (i % 3) / 70);
  }
  disc(pen, "#ffe2a8", -2.9, 4.4, 2);
  drawHills(pen, "#8a4a8c", 3.8, 0.4);
  drawHills(pen, "#4e2f76", 2.1, 2.6);

  for (const side of TEAMS) drawGoal(pen, side);
  for (const block of BLOCKS)
    at(pen, block, () => box(pen, CHALK, block.halfWidth, block.halfHeight));
  for (let i = 0; i < 14; i++) {
    pen.fillStyle = i % 2 ? "#3fae7c" : "#379c70";
    pen.fillRect(HALF_WIDTH * (i / 7 - 1), -1, HALF_WIDTH, 1);
  }
  pen.restore();
}
