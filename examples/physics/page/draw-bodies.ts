import { BALL_RADIUS, CRATE_HALF, PADDLE } from "../rules/pitch.ts";
import { RUNNER_RADIUS } from "../rules/runners.ts";
import type { Point, Runner, State } from "../rules/types.ts";
import { at, box, CHALK, disc, INK, KITS, line, type Pen, WOOD } from "./pen.ts";

function drawCrate(pen: Pen, kicks: number): void {
  box(pen, "#8f5426", CRATE_HALF, CRATE_HALF);
  box(pen, WOOD, CRATE_HALF - 0.05, CRATE_HALF - 0.05);
  box(pen, "#c7823b", CRATE_HALF - 0.16, CRATE_HALF - 0.16);
  line(pen, WOOD, 0.13, -0.34, -0.34, 0.34, 0.34);
  if (kicks > 0) line(pen, INK, 0.04, -0.1, 0.48, 0.05, 0.2, -0.12, 0.05, 0, -0.15);
  if (kicks > 1) line(pen, INK, 0.05, 0.48, -0.2, 0.2, -0.1, 0, -0.15, -0.2, -0.3, -0.48, -0.22);
}

function drawBall(pen: Pen): void {
  disc(pen, CHALK, 0, 0, BALL_RADIUS);
  pen.clip();
  disc(pen, INK, 0, 0, 0.22);
  for (let i = 0; i < 5; i++) {
    pen.rotate((2 * Math.PI) / 5);
    line(pen, INK, 0.03, 0, 0, 0.6, 0);
    disc(pen, INK, 0.68, 0, 0.21);
  }
  pen.beginPath();
  pen.arc(0, 0, BALL_RADIUS, 0, 2 * Math.PI);
  Object.assign(pen, { strokeStyle: CHALK, lineWidth: 0.1 }).stroke();
}

/** `gaze` is the angle at which it sees the ball. */
function drawRunner(pen: Pen, runner: Runner, gaze: number, isBot: boolean): void {
  const stretch = 1 + Math.min(Math.abs(runner.vy) / 70, 0.2);
  pen.rotate(-runner.vx / 45);
  pen.scale(1 / stretch, stretch);
  if (isBot) {
    line(pen, CHALK, 0.05, 0, 0.5, 0, 0.9);
    disc(pen, CHALK, 0, 0.92, 0.09);
  }
  disc(pen, INK, 0, 0, RUNNER_RADIUS + 0.05);
  disc(pen, KITS[runner.team].colour, 0, 0, RUNNER_RADIUS);
  const nose = 0.16 * runner.facing;
  for (const x of [nose - 0.19, nose + 0.19]) {
    disc(pen, CHALK, x, 0.15, 0.18);
    disc(pen, INK, x + 0.08 * Math.cos(gaze), 0.15 + 0.08 * Math.sin(gaze), 0.09);
  }
  line(pen, INK, 0.05, nose - 0.14, -0.2, nose, -0.26, nose + 0.14, -0.2);
}

/** `view` is what `room.view()` gave, so its poses are blended. */
export function drawBodies(pen: Pen, view: State, playerId: number | null): void {
  const { poses } = view.physics;
  const ball: Point = poses.get(view.ball) ?? { x: 0, y: 0 };
  at(pen, poses.get(view.paddle), () => {
    box(pen, "#ffd65c", PADDLE.halfLength, PADDLE.halfThickness);
    disc(pen, "#ffd65c", 0, 0, 0.3);
    disc(pen, INK, 0, 0, 0.13);
  });
  for (const [crate, kicks] of view.crates) at(pen, poses.get(crate), () => drawCrate(pen, kicks));
  for (const [id, runner] of view.runners) {
    const pose = poses.get(runner.body);
    const gaze = pose ? Math.atan2(ball.y - pose.y, ball.x - pose.x) : 0;
    at(pen, pose, () => {
      if (id === playerId) line(pen, CHALK, 0.12, -0.2, 1.25, 0, 1.02, 0.2, 1.25);
      drawRunner(pen, runner, gaze, id < 0);
    });
  }
  at(pen, poses.get(view.ball), () => drawBall(pen));
}
