import type { Point } from "../../rules/types.ts";

export type Pen = CanvasRenderingContext2D;

export const TURN = 2 * Math.PI;
const GLOW_PX = 64;
const glows = new Map<string, HTMLCanvasElement>();

/** A soft light. It is a sprite, since `shadowBlur` is too slow for phones. */
export function glow(pen: Pen, { x, y }: Point, radius: number, color: string): void {
  let sprite = glows.get(color);
  if (!sprite) {
    sprite = Object.assign(document.createElement("canvas"), { width: GLOW_PX, height: GLOW_PX });
    const brush = sprite.getContext("2d") as Pen;
    const half = GLOW_PX / 2;
    const fade = brush.createRadialGradient(half, half, 0, half, half, half);
    fade.addColorStop(0, `${color}b0`);
    fade.addColorStop(0.35, `${color}38`);
    fade.addColorStop(1, `${color}00`);
    brush.fillStyle = fade;
    brush.fillRect(0, 0, GLOW_PX, GLOW_PX);
    glows.set(color, sprite);
  }
  pen.drawImage(sprite, x - radius, y - radius, 2 * radius, 2 * radius);
}

export function stroke(pen: Pen, color: string, width: number): void {
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke();
}

export function fill(pen: Pen, color: string): void {
  pen.fillStyle = color;
  pen.fill();
}

/** Starts a path: a circle, or `share` of one from the top. */
export function circle(pen: Pen, { x, y }: Point, radius: number, share = 1): void {
  pen.beginPath();
  pen.arc(x, y, radius, -TURN / 4, TURN * (share - 1 / 4));
}

/** Starts a path: a regular polygon. */
export function polygon(pen: Pen, { x, y }: Point, radius: number, sides: number, turn = 0): void {
  pen.beginPath();
  for (let side = 0; side < sides; side++) {
    const angle = turn + (TURN * side) / sides;
    pen.lineTo(x + radius * Math.cos(angle), y + radius * Math.sin(angle));
  }
  pen.closePath();
}
