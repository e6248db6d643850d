import FLAT from "@dimforge/rapier2d-deterministic-compat";
import SOLID from "@dimforge/rapier3d-deterministic-compat";
import { vector } from "../../bench/physics/scene.ts";
import { rapier } from "../../src/rapier/index.ts";

export { FLAT, SOLID, vector };
export const ENGINES = [
  ["2D", FLAT],
  ["3D", SOLID],
];

export const dt = 1 / 60;

/** A store, and a world of its making with a floor whose top is at 0. */
export async function yard(R, options = {}) {
  const store = rapier(R, { gravity: vector(0, -10), ...options });
  await store.load();
  const physics = store.create({ dt });
  physics.world.createCollider(R.ColliderDesc.cuboid(50, 1, 50).setTranslation(0, -1, 0));
  /** Adds a ball of radius 0.5 that reports its collisions, and returns its handle. */
  const add = (x, y, desc = R.RigidBodyDesc.dynamic(), to = physics) => {
    const body = to.world.createRigidBody(desc.setTranslation(x, y, 0));
    to.world.createCollider(R.ColliderDesc.ball(0.5).setActiveEvents(1), body);
    return body.handle;
  };
  return { store, physics, add };
}

export function run(physics, frames, from = 1) {
  return Array.from({ length: frames }, (_, i) => physics.step({ frame: from + i, dt })).flat();
}

export const hinge = (R) => R.JointData.revolute(vector(0, 0.5), vector(0, -0.5), vector(0, 0, 1));
