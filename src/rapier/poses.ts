import type { Rapier } from "./engine.ts";
import type { Pose2D, Pose3D } from "./types.ts";

export function posesOf(world: Rapier.World): Map<number, Pose2D | Pose3D> {
  const poses = new Map<number, Pose2D | Pose3D>();
  world.bodies.forEach((body) => {
    const { x, y, z } = body.translation();
    const rotation: Rapier.Rotation | number = body.rotation();
    poses.set(
      body.handle,
      typeof rotation === "number"
        ? { x, y, angle: rotation }
        : { x, y, z, rotation: { ...rotation } },
    );
  });
  return poses;
}

/** What `blend` smooths in a pose. */
export const POSE_BLENDS = {
  2: { x: "linear", y: "linear", angle: "angle" },
  3: { x: "linear", y: "linear", z: "linear", rotation: "quaternion" },
};
