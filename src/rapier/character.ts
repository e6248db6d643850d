import { aBoolean, anAmount, anInteger, anObject, optional, type Rule } from "../base/validate.ts";
import type { Module, Rapier } from "./engine.ts";
import type { CharacterMove, CharacterOptions } from "./types.ts";

const anyAmount = optional(anAmount(Infinity));

export const CHARACTER_OPTIONS: Record<keyof CharacterOptions, Rule> = {
  offset: anyAmount,
  up: optional(anObject),
  slide: optional(aBoolean),
  maxSlopeClimbAngle: anyAmount,
  minSlopeSlideAngle: anyAmount,
  snapToGround: anyAmount,
  autostep: optional(anObject),
  mass: anyAmount,
  filterFlags: optional(anInteger(0)),
  filterGroups: optional(anInteger(-0x8000_0000, 0xffff_ffff)),
};

type Controller = Rapier.KinematicCharacterController;

function configure(rapier: Module, controller: Controller, options: CharacterOptions): void {
  const { up, slide, maxSlopeClimbAngle, minSlopeSlideAngle, snapToGround, autostep, mass } =
    options;
  if (up) {
    // The controller's own `setUp` never frees the vector.
    const vector = rapier.VectorOps.intoRaw(up as Rapier.Vector);
    (controller as unknown as { raw: { setUp(up: object): void } }).raw.setUp(vector);
    vector.free();
  }
  if (slide !== undefined) controller.setSlideEnabled(slide);
  if (maxSlopeClimbAngle !== undefined) controller.setMaxSlopeClimbAngle(maxSlopeClimbAngle);
  if (minSlopeSlideAngle !== undefined) controller.setMinSlopeSlideAngle(minSlopeSlideAngle);
  if (snapToGround) controller.enableSnapToGround(snapToGround);
  if (snapToGround === 0) controller.disableSnapToGround();
  if (autostep) {
    controller.enableAutostep(autostep.maxHeight, autostep.minWidth, !!autostep.dynamicBodies);
  }
  if (mass) {
    controller.setApplyImpulsesToDynamicBodies(true);
    controller.setCharacterMass(mass);
  }
}

/** A controller is in no snapshot, so each move has a new one, and returns all that it found. */
export function moveCharacter(
  rapier: Module,
  world: Rapier.World,
  body: Rapier.RigidBody,
  desired: Rapier.Vector,
  options: CharacterOptions,
): CharacterMove {
  const { offset = 0.01, filterFlags = rapier.QueryFilterFlags.EXCLUDE_SENSORS } = options;
  const controller = rapier.World.prototype.createCharacterController.call(world, offset);
  try {
    configure(rapier, controller, options);
    controller.computeColliderMovement(
      body.collider(0),
      desired,
      filterFlags,
      options.filterGroups,
    );
    const movement = { ...controller.computedMovement() };
    const { x, y, z } = body.translation();
    body.setNextKinematicTranslation({ x: x + movement.x, y: y + movement.y, z: z + movement.z });
    const hits = Array.from({ length: controller.numComputedCollisions() }, (_, i) => {
      const { collider, normal1 } = controller.computedCollision(i) as Rapier.CharacterCollision;
      return {
        collider: collider?.handle as number,
        body: collider?.parent()?.handle ?? null,
        normal: { ...normal1 },
      };
    });
    return { movement, grounded: controller.computedGrounded(), hits };
  } finally {
    world.removeCharacterController(controller);
  }
}
