import FLAT from "@dimforge/rapier2d-deterministic-compat";
import * as SOLID from "@dimforge/rapier3d-deterministic-compat";
import { blend } from "rollroom";
import { type PhysicsOf, type Pose2D, type Pose3D, rapier } from "rollroom/rapier";
import { expectTypeOf } from "vitest";

const flat = rapier(FLAT, { gravity: { x: 0, y: -10 } });
const solid = rapier(SOLID, { gravity: { x: 0, y: -10, z: 0 } });
declare const state: { flat: PhysicsOf<typeof flat>; solid: PhysicsOf<typeof solid> };

expectTypeOf(state.flat.poses.get(0)).toEqualTypeOf<Pose2D | undefined>();
expectTypeOf(state.solid.poses.get(0)).toEqualTypeOf<Pose3D | undefined>();
expectTypeOf(state.flat.body(0).rotation()).toEqualTypeOf<number>();
expectTypeOf(state.solid.moveCharacter(0, { x: 1, y: 0, z: 0 }).movement.z).toEqualTypeOf<number>();
blend<typeof state>({ flat: flat.blend, solid: solid.blend });

solid.create({ dt: 1 }, { scenery: solid.scenery([SOLID.ColliderDesc.ball(1)]) });

// @ts-expect-error a piece is of the store's own build
solid.scenery([FLAT.ColliderDesc.ball(1)]);
// @ts-expect-error 3D gravity has a z
rapier(SOLID, { gravity: { x: 0, y: -10 } });
// @ts-expect-error the state steps the world
state.flat.world.step();
// @ts-expect-error a controller is in no snapshot
state.solid.world.createCharacterController(0.01);
// @ts-expect-error nor is a soft body supported
state.solid.world.createSoftBody;
