// How far past a viewer's area each part of a page's work goes, in radii of that area.
import { type Area, isNear, type Place } from "./near.ts";

/** Blended, though not yet shown: a fading correction may draw an entity nearer than it is. */
export const BLENDED = 1.25;
/** Predicted and kept. What is farther is taken not to get into sight within a round trip. */
export const PREDICTED = 1.5;

export const scaled = (area: Area | null, by: number): Area | null =>
  area && { x: area.x, y: area.y, z: area.z, radius: area.radius * by };

export const isNearEither = (a: Area | null, b: Area | null, place: Place): boolean =>
  (!!a && isNear(a, place)) || (!!b && isNear(b, place));

/** An area that holds both, if there are two. It has no height. */
export function spanning(a: Area | null, b: Area | null): Area | undefined {
  if (!(a && b)) return a ?? b ?? undefined;
  const radius = Math.max(a.radius, Math.hypot(a.x - b.x, a.y - b.y) + b.radius);
  return { x: a.x, y: a.y, z: undefined, radius };
}

export function contains(outer: Area | null, inner: Area | null): boolean {
  if (!(outer && inner)) return !inner;
  const dz = outer.z === undefined ? 0 : (inner.z ?? Infinity) - outer.z;
  return Math.hypot(inner.x - outer.x, inner.y - outer.y, dz) + inner.radius <= outer.radius;
}
