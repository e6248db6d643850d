// Casts a ray against where bodies were, without moving one: for each collider, the ray is carried
// from the body's past pose to its present one.
import { aFunction, anAmount, optional, type Rule } from "../base/validate.ts";
import type { Module, Rapier } from "./engine.ts";
import type { Pose2D, Pose3D, RayHit, RayOptions } from "./types.ts";

type Point = Record<"x" | "y" | "z", number>;
type Quaternion = Record<"x" | "y" | "z" | "w", number>;

/** A 2D pose is a 3D one that turns about z. */
interface Transform {
  readonly position: Point;
  readonly rotation: Quaternion;
}

export const RAY_OPTIONS: Record<keyof RayOptions, Rule> = {
  maxDistance: optional(anAmount(Infinity)),
  exclude: optional(["a body's handle", (value) => typeof value === "number"]),
  filter: optional(aFunction),
};

const pointOf = ({ x, y, z = 0 }: { x: number; y: number; z?: number }): Point => ({ x, y, z });

const transformOf = (position: Point, turn: Quaternion | number): Transform => ({
  position: pointOf(position),
  rotation:
    typeof turn === "number" ? { x: 0, y: 0, z: Math.sin(turn / 2), w: Math.cos(turn / 2) } : turn,
});

const add = (a: Point, b: Point, scale = 1): Point => ({
  x: a.x + scale * b.x,
  y: a.y + scale * b.y,
  z: a.z + scale * b.z,
});

const cross = (a: Point, b: Point): Point => ({
  x: a.y * b.z - a.z * b.y,
  y: a.z * b.x - a.x * b.z,
  z: a.x * b.y - a.y * b.x,
});

/** With a `sense` of -1, by the inverse. */
function rotate(point: Point, rotation: Quaternion, sense: 1 | -1): Point {
  const across = cross(rotation, point);
  return add(add(point, across, 2 * sense * rotation.w), cross(rotation, across), 2);
}

type Line = readonly [origin: Point, direction: Point];

const into = ([origin, direction]: Line, { position, rotation }: Transform): Line => [
  rotate(add(origin, position, -1), rotation, -1),
  rotate(direction, rotation, -1),
];

const outOf = ([origin, direction]: Line, { position, rotation }: Transform): Line => [
  add(rotate(origin, rotation, 1), position),
  rotate(direction, rotation, 1),
];

/** The line as it stands to the collider now, given how it stood to the collider's body at `pose`. */
function carried(line: Line, collider: Rapier.Collider, pose: Pose2D | Pose3D): Line {
  const body = transformOf(pose as Pose3D, "angle" in pose ? pose.angle : pose.rotation);
  // By the collider's own pose, which stays behind a body that was moved since the last step.
  const offset = transformOf(
    collider.translationWrtParent() as Point,
    collider.rotationWrtParent() as Quaternion,
  );
  return outOf(
    into(into(line, body), offset),
    transformOf(collider.translation(), collider.rotation()),
  );
}

export function castRayAtPoses(
  rapier: Module,
  world: Rapier.World,
  poses: ReadonlyMap<number, Pose2D | Pose3D>,
  [from, toward]: Line,
  { maxDistance = Infinity, exclude, filter }: RayOptions,
): RayHit | undefined {
  const length = Math.hypot(toward.x, toward.y, toward.z ?? 0);
  if (!(length > 0)) return undefined;
  const line: Line = [pointOf(from), add(pointOf({ x: 0, y: 0 }), pointOf(toward), 1 / length)];
  let nearest: Omit<RayHit, "point"> | undefined;
  world.colliders.forEach((collider) => {
    const body = collider.parent()?.handle ?? null;
    const pose = body === null ? undefined : poses.get(body);
    if (body !== null && (!pose || body === exclude)) return;
    if (!(filter ? filter(collider.handle, body) : collider.isEnabled() && !collider.isSensor()))
      return;
    const ray = new rapier.Ray(...(pose ? carried(line, collider, pose) : line));
    const distance = collider.castRay(ray, Math.min(maxDistance, 1e30), true);
    // Of two at one distance the lower handle wins, whatever order the set has after a restore.
    const margin = nearest && (nearest.distance - distance || nearest.collider - collider.handle);
    if (distance >= 0 && (margin ?? 1) > 0) nearest = { collider: collider.handle, body, distance };
  });
  if (!nearest) return undefined;
  const { x, y, z } = add(...line, nearest.distance);
  return { ...nearest, point: "z" in world.gravity ? { x, y, z } : { x, y } };
}
