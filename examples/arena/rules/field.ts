import type { Point } from "./types.ts";

export const WIDTH = 1280;
export const HEIGHT = 760;

export const PILLARS: readonly Readonly<Point & { radius: number }>[] = [
  { x: 640, y: 380, radius: 62 },
  { x: 330, y: 215, radius: 44 },
  { x: 950, y: 215, radius: 44 },
  { x: 330, y: 545, radius: 44 },
  { x: 950, y: 545, radius: 44 },
];

export const GATES: readonly Readonly<Point>[] = [
  { x: 150, y: 380 },
  { x: 1130, y: 380 },
  { x: 640, y: 110 },
  { x: 640, y: 650 },
  { x: 110, y: 110 },
  { x: 1170, y: 650 },
  { x: 1170, y: 110 },
  { x: 110, y: 650 },
];

export const clamp = (value: number, min: number, max: number): number =>
  Math.max(min, Math.min(max, value));

export const lengthOf = (x: number, y: number): number => Math.sqrt(x * x + y * y);
export const distance = (a: Point, b: Point): number => lengthOf(a.x - b.x, a.y - b.y);

export function isWithin(a: Point, b: Point, reach: number): boolean {
  const x = a.x - b.x;
  const y = a.y - b.y;
  return x * x + y * y < reach * reach;
}

export function isSolid(point: Point): boolean {
  if (point.x < 0 || point.x > WIDTH || point.y < 0 || point.y > HEIGHT) return true;
  return PILLARS.some((pillar) => isWithin(point, pillar, pillar.radius));
}

/** Moves a round body out of the walls and pillars, so that it slides along them. */
export function keepClear(body: Point, radius: number): void {
  body.x = clamp(body.x, radius, WIDTH - radius);
  body.y = clamp(body.y, radius, HEIGHT - radius);
  for (const pillar of PILLARS) {
    const reach = pillar.radius + radius;
    if (!isWithin(body, pillar, reach)) continue;
    const apart = distance(body, pillar);
    body.x = pillar.x + (apart ? ((body.x - pillar.x) / apart) * reach : reach);
    body.y = pillar.y + (apart ? ((body.y - pillar.y) / apart) * reach : 0);
  }
}
