export type { Physics } from "./physics.ts";
export type { Scenery } from "./scenery.ts";
export { type PhysicsOf, type PhysicsStore, type RapierOptions, rapier } from "./store.ts";
export type {
  CharacterMove,
  CharacterOptions,
  Collision,
  Engine,
  Pose,
  Pose2D,
  Pose3D,
  RayHit,
  RayOptions,
  Vector,
} from "./types.ts";
