import { malformed } from "../base/bytes.ts";
import { fail, quietly } from "../base/error.ts";
import { type Call, describe, refuseNaN, repeat } from "./calls.ts";
import type { Module, Rapier } from "./engine.ts";
import { Extras } from "./extras.ts";
import { type Interceptor, intercept } from "./intercept.ts";
import { Saved, type Traits } from "./saved.ts";
import { Scenery } from "./scenery.ts";
import type { SceneryShapes } from "./scenery-shapes.ts";
import { widenSensors } from "./sensors.ts";
import { step } from "./step.ts";
import type { Collision } from "./types.ts";

const UNSAVED = "Rapier's snapshots leave it out";

/** Methods of the world that a game may not call, and what it should know. */
const REFUSALS = {
  step: "Call the step of the physics state, with ctx",
  free: "The world is freed with the state",
  createCharacterController: `${UNSAVED}. Call moveCharacter on the physics state`,
  createPidController: `${UNSAVED}. Apply the forces yourself`,
  createVehicleController: `${UNSAVED}. Use joints, or cast rays and apply the forces yourself`,
  createSoftBody: "Soft bodies are not supported",
};
const REFUSED = Object.fromEntries(
  Object.entries(REFUSALS).map(([name, advice]) => [
    name,
    () => fail("bad_game", `A game cannot call world.${name}. ${advice}.`),
  ]),
);

/** What the joint sets note about these calls, for the next step to act on, is in no snapshot. */
const LOST_BY_SNAPSHOTS = /^(createJoint|remove)$/;

const NO_SCENERY = `The physics world has scenery that this level lacks. Make it in game.level, and return it there. In state mode, payloadVisibleTo must keep all that it is made of. If the map has changed, create a new world.`;

/** `World.restoreSnapshot`, but freeing what that leaves to a garbage collector that may never run. */
function deserialize(rapier: Module, snapshot: Uint8Array): Rapier.World {
  const pipeline = new rapier.SerializationPipeline();
  const raw = pipeline.raw.deserializeAll(snapshot);
  pipeline.free();
  if (!raw) return malformed("Rapier cannot read the physics world");
  const world = rapier.World.fromRaw(raw);
  raw.free();
  // Rapier gives the colliders that have no body the first one.
  const first = world.bodies.get(0);
  world.colliders.forEach((collider) => {
    if (collider.parent() !== first) return;
    if (world.colliders.raw.coParent(collider.handle) === undefined) {
      Object.assign(collider, { _parent: null });
    }
  });
  return world;
}

/**
 * A Rapier world that can be saved exactly at any moment.
 *
 * A snapshot is exact after a step and after most changes. Before the first change that it would
 * lose, one is taken, and from there to the next step the calls themselves are kept.
 *
 * A world whose scenery this machine has not built can be read, but not changed.
 */
export class LiveWorld {
  readonly world: Rapier.World;
  readonly extras: Extras;
  /** Goes up with every change to the world. */
  revision = 0;
  /** The world as it is now, if that is known. */
  saved: Saved | undefined;
  readonly #rapier: Module;
  readonly #sceneryId: number | undefined;
  readonly #scenery: Scenery | undefined;
  #shapes: SceneryShapes | undefined;
  /** True inside a change, a step or a restore, whose own calls to Rapier are not the game's. */
  #busy = false;

  private constructor(rapier: Module, world: Rapier.World, { sensors, sceneryId }: Traits) {
    const extras = new Extras(rapier, world, sensors);
    this.#rapier = rapier;
    this.#sceneryId = sceneryId;
    this.#scenery = sceneryId === undefined ? undefined : Scenery.find(rapier, sceneryId);
    this.#shapes = this.#scenery?.shapes.acquire();
    this.world = world;
    this.extras = extras;
    Object.assign(world, REFUSED, {
      extras,
      propagateModifiedBodyPositionsToColliders: () => extras.propagatePositions(),
    });
    Object.defineProperty(world, "gravity", {
      get: () => extras.gravity,
      set: (gravity) => extras.setGravity(gravity),
    });
    const sets = [world.bodies, world.colliders, world.impulseJoints, world.multibodyJoints];
    for (const part of [...sets, world.integrationParameters, extras])
      intercept(part, this.#interceptor);
  }

  /** Takes over an empty world. */
  static create(rapier: Module, world: Rapier.World, traits: Traits): LiveWorld {
    const live = new LiveWorld(rapier, world, traits);
    live.#quietly(() => live.#shapes?.addTo(world));
    return live;
  }

  static restore(rapier: Module, saved: Saved): LiveWorld {
    const live = new LiveWorld(rapier, deserialize(rapier, saved.snapshot), saved.traits);
    try {
      live.#quietly(() => {
        live.#shapes?.putBack(live.world);
        for (const call of saved.calls) repeat(rapier, live.world, call);
      });
    } catch (thrown) {
      live.free();
      throw thrown;
    }
    live.saved = saved;
    return live;
  }

  save(): Saved {
    this.world.bodies.forEach(({ userData }) => {
      if (userData === undefined) return;
      fail("bad_state", `A body has userData. ${UNSAVED}: keep it in the state, by handle.`);
    });
    this.saved ??= new Saved(this.#shapes?.snapshotOf(this.world) ?? this.world.takeSnapshot(), {
      sensors: this.extras.sensors,
      sceneryId: this.#sceneryId,
    });
    return this.saved;
  }

  /** Scenery is found wherever this process has it, but a page would have only its own level's. */
  checkLevel(level: unknown): void {
    if (this.#scenery && !this.#scenery.isIn(level)) fail("bad_state", NO_SCENERY);
  }

  step(dt: number, hooks: Rapier.PhysicsHooks | undefined): Collision[] {
    this.#checkWhole();
    this.saved = undefined;
    this.revision++;
    return this.#quietly(() => {
      this.world.timestep = dt;
      if (this.extras.sensors === "characters") widenSensors(this.#rapier, this.world);
      return step(this.#rapier, this.world, hooks);
    });
  }

  free(): void {
    // After a panic Rapier refuses to free what it was using. The panic is the error to report.
    quietly(() => this.#rapier.World.prototype.free.call(this.world));
    this.#shapes?.release();
    this.#shapes = undefined;
  }

  #checkWhole(): void {
    if (this.#sceneryId !== undefined && !this.#scenery) fail("bad_state", NO_SCENERY);
  }

  /** Whether a snapshot that is taken between this call and the next step would be wrong. */
  #spoilsSnapshot(target: object, name: string): boolean {
    if (LOST_BY_SNAPSHOTS.test(name)) return true;
    // Leaving the scenery out makes Rapier forget which colliders have changed.
    if (!this.#shapes) return false;
    const isColliders = target === this.world.colliders || target instanceof this.#rapier.Collider;
    return isColliders || name === "propagatePositions";
  }

  #refuseSceneryChange(target: object, name: string, args: unknown[]): void {
    const isRemoval = target === this.world.colliders && name === "remove";
    const handle = target instanceof this.#rapier.Collider ? target.handle : isRemoval && args[0];
    if (typeof handle !== "number" || !this.#shapes?.has(handle)) return;
    fail("bad_state", `${name} was called on scenery, which is fixed. Use a collider of your own.`);
  }

  #quietly<T>(run: () => T): T {
    this.#busy = true;
    try {
      return run();
    } finally {
      this.#busy = false;
    }
  }

  readonly #interceptor: Interceptor = (target, name, args, change) =>
    this.#busy ? change() : this.#record(target, name, args, change);

  #record(target: object, name: string, args: unknown[], change: () => unknown): unknown {
    refuseNaN(name, args);
    this.#checkWhole();
    if (this.#shapes) this.#refuseSceneryChange(target, name, args);
    const { handle, isValid } = target as Partial<Rapier.RigidBody>;
    if (handle !== undefined && !isValid?.call(target)) {
      fail("bad_state", `${name} was called on a body, collider or joint that has been removed.`);
    }
    let saved: Saved | undefined;
    if (this.saved?.hasCalls || this.#spoilsSnapshot(target, name)) {
      const [described, ...rest] = describe(this.#rapier, this.world, [target, ...args]) as Call[];
      saved = (this.saved ?? this.save()).after({ target: described, name, args: rest } as Call);
    }
    const result = this.#quietly(change);
    this.saved = saved;
    this.revision++;
    return result;
  }
}
