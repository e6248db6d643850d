import { malformed } from "../base/bytes.ts";
import { fail, quietly } from "../base/error.ts";
import { type Call, describe, refuseNaN, repeat } from "./calls.ts";
import type { Module, Rapier } from "./engine.ts";
import { Extras } from "./extras.ts";
import { type Interceptor, intercept } from "./intercept.ts";
import { Saved } from "./saved.ts";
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
 */
export class LiveWorld {
  readonly world: Rapier.World;
  readonly extras: Extras;
  /** Goes up with every change to the world. */
  revision = 0;
  /** The world as it is now, if that is known. */
  saved: Saved | undefined;
  readonly #rapier: Module;
  /** True inside a change, a step or a restore, whose own calls to Rapier are not the game's. */
  #busy = false;

  constructor(rapier: Module, world: Rapier.World) {
    const extras = new Extras(rapier, world);
    this.#rapier = rapier;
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

  static restore(rapier: Module, saved: Saved): LiveWorld {
    const live = new LiveWorld(rapier, deserialize(rapier, saved.snapshot));
    try {
      live.#quietly(() => {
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
    this.saved ??= new Saved(this.world.takeSnapshot());
    return this.saved;
  }

  step(dt: number, hooks: Rapier.PhysicsHooks | undefined): Collision[] {
    this.saved = undefined;
    this.revision++;
    return this.#quietly(() => {
      this.world.timestep = dt;
      return step(this.#rapier, this.world, hooks);
    });
  }

  free(): void {
    // After a panic Rapier refuses to free what it was using. The panic is the error to report.
    quietly(() => this.#rapier.World.prototype.free.call(this.world));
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
    const { handle, isValid } = target as Partial<Rapier.RigidBody>;
    if (handle !== undefined && !isValid?.call(target)) {
      fail("bad_state", `${name} was called on a body, collider or joint that has been removed.`);
    }
    let saved: Saved | undefined;
    if (this.saved?.hasCalls || LOST_BY_SNAPSHOTS.test(name)) {
      const [described, ...rest] = describe(this.#rapier, this.world, [target, ...args]) as Call[];
      saved = (this.saved ?? this.save()).after({ target: described, name, args: rest } as Call);
    }
    const result = this.#quietly(change);
    this.saved = saved;
    this.revision++;
    return result;
  }
}
