import { moveCharacter } from "./character.ts";
import type { Module, Rapier } from "./engine.ts";
import { wrapClass } from "./intercept.ts";
import { type SensorRule, withCharacter } from "./sensors.ts";
import type { CharacterMove, CharacterOptions } from "./types.ts";

/** The changes to a world that are not methods of its objects, so that they are intercepted alike. */
export class Extras {
  readonly #rapier: Module;
  readonly #world: Rapier.World;
  gravity!: Readonly<Rapier.Vector>;
  sensors: SensorRule;

  constructor(rapier: Module, world: Rapier.World, sensors: SensorRule) {
    this.sensors = sensors;
    this.#rapier = rapier;
    this.#world = world;
    this.setGravity(world.gravity);
  }

  /** Rounded as a snapshot would round it, and frozen, since a change in place would go unseen. */
  setGravity(gravity: Rapier.Vector): void {
    const { VectorOps } = this.#rapier;
    this.gravity = Object.freeze({ ...VectorOps.fromRaw(VectorOps.intoRaw(gravity)) });
  }

  applyMove(body: Rapier.RigidBody, by: Rapier.Vector, options: CharacterOptions): CharacterMove {
    this.sensors = withCharacter(this.#rapier, this.sensors, body);
    return moveCharacter(this.#rapier, this.#world, body, by, options);
  }

  propagatePositions(): void {
    this.#rapier.World.prototype.propagateModifiedBodyPositionsToColliders.call(this.#world);
  }
}

wrapClass(Extras);
