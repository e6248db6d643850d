// The one definition of "near". The room's filter, the view and `ctx.isCulled` all go by it.
import { fail } from "../../base/error.ts";

/** Where an entity is. With NaN in it, it is nowhere, and so near no one. */
export interface Place {
  readonly x: number;
  readonly y: number;
  /** Counts only where the area has one too. */
  readonly z?: number | undefined;
  /** The entity is near as soon as its edge is. With `Infinity` it is near every area. Default: 0. */
  readonly radius?: number | undefined;
}

/** What a viewer is near: a circle, or with `z` a sphere. */
export interface Area extends Place {
  readonly radius: number;
}

/** Whether the two touch. With NaN in either, they do not. */
export function isNear(area: Area, place: Place): boolean {
  const dx = place.x - area.x;
  const dy = place.y - area.y;
  const dz = area.z === undefined || place.z === undefined ? 0 : place.z - area.z;
  const reach = area.radius + (place.radius ?? 0);
  return dx * dx + dy * dy + dz * dz <= reach * reach && reach >= 0;
}

/** Whether a place, checked or not, is surely not near: it is outside the square around the area. */
export function isApart(area: Area, { x, y, radius = 0 }: Place): boolean {
  if (typeof x !== "number" || typeof y !== "number" || typeof radius !== "number") return false;
  const reach = area.radius + radius;
  return Math.abs(x - area.x) > reach || Math.abs(y - area.y) > reach;
}

/** Of an area's radius. */
const MARGIN = 0.1;

/** An entity that was near stays until it has left this area, so that none flickers at the edge. */
export const widened = ({ x, y, z, radius }: Area): Area => ({
  x,
  y,
  z,
  radius: Math.max(radius, radius * (1 + MARGIN)),
});

const isOptionalNumber = (value: unknown): boolean =>
  value === undefined || typeof value === "number";

/** @throws `bad_game`, which begins with `what`, unless `place` is one. */
export function checkPlace(what: string, place: Place): void {
  if (typeof place.x !== "number" || typeof place.y !== "number") {
    fail(
      "bad_game",
      `${what} needs numbers for x and y; got ${typeof place.x} and ${typeof place.y}.`,
    );
  }
  if (!(isOptionalNumber(place.z) && isOptionalNumber(place.radius))) {
    fail("bad_game", `${what} has a z or a radius that is not a number.`);
  }
}

/**
 * A checked copy. A game's entities come in many shapes, and code that sees only this one runs faster.
 *
 * @throws `bad_game`, which begins with `what`.
 */
export function copyPlace(what: string, { x, y, z, radius }: Place): Place {
  const place = { x, y, z, radius };
  checkPlace(what, place);
  return place;
}
