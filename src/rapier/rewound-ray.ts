// Casts a ray against where bodies were, without moving one: for each collider, the ray is carried
// from the body's past pose to its present one.
import { aFunction, anAmount, optional, type Rule } from "../base/validate.ts";
import type { Module, Rapier } from "./engine.ts";
import {
  add,
  type Point,
  pointOf,
  type Quaternion,
  rotate,
  type Transform,
  transformOf,
} from "./transform.ts";
import type { Pose2D, Pose3D, RayHit, RayOptions } from "./types.ts";

export const RAY_OPTIONS: Record<keyof RayOptions, Rule> = {
  maxDistance: optional(anAmount(Infinity)),
  exclude: optional(["a body's handle", (value) => typeof value === "number"]),
  filter: optional(aFunction),
};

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
