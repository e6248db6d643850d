import type { Point } from "../rules/types.ts";

export type Pen = CanvasRenderingContext2D;

export const TURN = 2 * Math.PI;
export const EMBER = "#ffb347";
export const WRAITH = "#b9a7ff";
const CLOAKS = ["#5fd4ff", "#ff7aa8", "#9dee6b", "#ffe066", "#ff8f5a", "#f2f2f2"];

export const cloakOf = (slot: number): string => CLOAKS[slot] as string;
export const newPen = (): Pen => document.createElement("canvas").getContext("2d") as Pen;

export function disc(pen: Pen, { x, y }: Point, radius: number, fill: Pen["fillStyle"]): void {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
}

/** `share` of a circle, clockwise from the top. */
export function ring(pen: Pen, at: Point, radius: number, colour: string, share = 1): void {
  pen.strokeStyle = colour;
  pen.beginPath();
  pen.arc(at.x, at.y, radius, -TURN / 4, (share - 1 / 4) * TURN);
  pen.stroke();
}

/** A disc of a six-digit colour that fades to its edge, from `core` of the way out. */
export function glow(pen: Pen, at: Point, radius: number, colour: string, core = 0): void {
  const fade = pen.createRadialGradient(at.x, at.y, core * radius, at.x, at.y, radius);
  fade.addColorStop(0, colour);
  fade.addColorStop(1, `${colour.slice(0, 7)}00`);
  disc(pen, at, radius, fade);
}

export const around = ({ x, y }: Point, angle: number, radius: number): Point => ({
  x: x + radius * Math.cos(angle),
  y: y + radius * Math.sin(angle),
});
