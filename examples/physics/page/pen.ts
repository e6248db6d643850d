import type { Pose2D } from "rollroom/rapier";
import type { Team } from "../rules/types.ts";

export type Pen = CanvasRenderingContext2D;

export const INK = "#1d1640";
export const CHALK = "#fff6e6";
export const WOOD = "#e9a859";
export const KITS: Record<Team, { name: string; colour: string }> = {
  1: { name: "Coral", colour: "#ff7a6b" },
  [-1]: { name: "Teal", colour: "#4fdcd0" },
};

/** Draws in a body's own frame. A body that is newer than the frame on screen has no pose yet. */
export function at(pen: Pen, pose: Pose2D | undefined, draw: () => void): void {
  if (!pose) return;
  pen.save();
  pen.translate(pose.x, pose.y);
  pen.rotate(pose.angle);
  draw();
  pen.restore();
}

export function disc(pen: Pen, colour: string, x: number, y: number, radius: number): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

export function box(pen: Pen, colour: string, halfWidth: number, halfHeight: number): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(-halfWidth, -halfHeight, 2 * halfWidth, 2 * halfHeight, 0.09);
  pen.fill();
}

/** `points` are x, y, x, y and so on. */
export function line(pen: Pen, colour: string, width: number, ...points: number[]): void {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "round" });
  pen.beginPath();
  for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i] ?? 0, points[i + 1] ?? 0);
  pen.stroke();
}
