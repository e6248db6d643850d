// Stacks of crates and balls, some jointed, and everything that a game might do to them.
import type * as Rapier from "@dimforge/rapier3d-deterministic-compat";
import type { Random } from "../../src/sim/index.ts";

/** Either build. The 2D one ignores `z`, and the arguments that it does not have. */
export type Engine = typeof Rapier;

/** The ground, a platform and a character are the first bodies, and are never disturbed. */
const FIXTURES = 3;
const STACK_HEIGHT = 4;
const STACK_SPACING = 1.6;
/** The rest of the stacks stand apart, to fall asleep, and now and then woken. */
const STORMY_SHARE = 0.5;

export const vector = (x: number, y: number, z = 0): Rapier.Vector => ({ x, y, z });

/** Of a multibody: the only bodies with damping. Rapier panics if one is disabled or retyped. */
const isLink = (body: Rapier.RigidBody): boolean => body.angularDamping() > 0;

export class Scene {
  readonly #engine: Engine;
  readonly #world: Rapier.World;
  readonly #random: Random;
  readonly #size: number;

  constructor(engine: Engine, world: object, random: Random, size: number) {
    this.#engine = engine;
    this.#world = world as Rapier.World;
    this.#random = random;
    this.#size = size;
  }

  build(): { platform: number; character: number } {
    const { RigidBodyDesc, ColliderDesc } = this.#engine;
    const floor = this.#world.createRigidBody(RigidBodyDesc.fixed().setTranslation(0, -1, 0));
    this.#world.createCollider(ColliderDesc.cuboid(400, 1, 400), floor);
    const platform = this.#add(-2, 0.55, RigidBodyDesc.kinematicPositionBased());
    const character = this.#add(4, 6, RigidBodyDesc.kinematicPositionBased());
    let below = platform;
    for (let i = 0; i < this.#size - FIXTURES; i++) {
      const stack = Math.floor(i / STACK_HEIGHT);
      const shelter = stack * STACK_HEIGHT >= STORMY_SHARE * this.#size ? 30 : 0;
      const body = this.#add(stack * STACK_SPACING + shelter, 0.5 + (i % STACK_HEIGHT));
      if (i % 8 === 1) this.#world.createImpulseJoint(this.#hinge(), below, body, true);
      below = body;
    }
    return { platform: platform.handle, character: character.handle };
  }

  /** Each keeps the number of bodies as it is. */
  readonly disturbances: Record<string, () => unknown> = {
    impulse: () => this.#body().applyImpulse(vector(this.#between(-4, 4), 3), this.#coin()),
    force: () => this.#body().addForce(vector(this.#between(-1, 1), 0), true),
    teleport: () => this.#body().setTranslation(vector(this.#x(), 5), this.#coin()),
    replace: () => this.#replace(this.#engine.RigidBodyDesc.dynamic()),
    bullet: () =>
      this.#replace(this.#engine.RigidBodyDesc.dynamic().setCcdEnabled(true).setLinvel(9, -150, 0)),
    join: () => {
      const { JointData } = this.#engine;
      const centre = vector(0, 0);
      const kinds = [
        this.#hinge(),
        JointData.rope(2, centre, centre),
        JointData.spring(1, 20, 1, centre, centre),
      ];
      const data = this.#random.pick(kinds);
      const pair = this.#neighbours();
      // Rapier panics over a joint to a disabled body, and over a new type for one.
      if (!pair.every((body) => body.isEnabled())) return;
      const joint = this.#world.createImpulseJoint(data, ...pair, this.#coin());
      joint.setContactsEnabled(this.#coin());
    },
    unjoin: () => {
      const joint = this.#joint();
      if (joint) this.#world.removeImpulseJoint(joint, this.#coin());
    },
    motor: () =>
      (this.#joint() as Partial<Rapier.RevoluteImpulseJoint>)?.configureMotorVelocity?.(2, 1),
    sleep: () => (this.#coin() ? this.#body().sleep() : this.#body(1).wakeUp()),
    disable: () => {
      const body = this.#body();
      if (!isLink(body)) body.setEnabled(this.#coin());
    },
    retype: () => {
      const body = this.#body();
      if (body.isEnabled() && !isLink(body))
        body.setBodyType(this.#random.pick([0, 0, 1, 2, 3]), true);
    },
    limb: () => {
      const [x, joints] = [this.#x(), this.#world.multibodyJoints.getAll()];
      if (joints[2]) return this.#world.removeMultibodyJoint(this.#random.pick(joints), true);
      for (const body of this.#neighbours()) this.#world.removeRigidBody(body);
      const link = (y: number): Rapier.RigidBody =>
        this.#add(x, y, this.#engine.RigidBodyDesc.dynamic().setAngularDamping(0.5));
      return this.#world.createMultibodyJoint(this.#hinge(), link(6), link(7), true);
    },
    sensor: () =>
      this.#body()
        .collider(0)
        .setSensor(this.#random.next() < 0.3),
    reshape: () => {
      const collider = this.#body().collider(0);
      collider.setShape(new this.#engine.Ball(this.#between(0.3, 0.7)));
      collider.setDensity(this.#between(0.5, 2));
      collider.setRestitution(this.#between(0, 0.6));
    },
    recollide: () => {
      const body = this.#body();
      this.#world.removeCollider(body.collider(0), this.#coin());
      this.#world.createCollider(this.#shape(), body);
    },
    terrain: () => {
      const corners = [vector(0, 0, -1), vector(3, 0, -1), vector(1, 1, 1), vector(4, 1, 1)];
      const flat = !("Vector3" in this.#engine);
      const points = corners.flatMap(({ x, y, z }) => (flat ? [x, y] : [x, y, z]));
      const { ColliderDesc } = this.#engine;
      const mesh = ColliderDesc.trimesh(
        Float32Array.from(points),
        Uint32Array.of(0, 1, 2, 1, 3, 2),
      );
      const old = this.#world.colliders.getAll().find((collider) => !collider.parent());
      if (old) this.#world.removeCollider(old, true);
      this.#world.createCollider(mesh.setTranslation(this.#x(), 0, 0));
    },
    gravity: () => {
      this.#world.gravity = vector(0, this.#between(-11, -9));
      this.#world.numSolverIterations = this.#random.int(3, 5);
    },
  };

  #between(min: number, max: number): number {
    return min + (max - min) * this.#random.next();
  }

  #coin(): boolean {
    return this.#random.next() < 0.6;
  }

  #x(): number {
    return this.#between(0, (STORMY_SHARE * this.#size * STACK_SPACING) / STACK_HEIGHT);
  }

  #body(share = STORMY_SHARE): Rapier.RigidBody {
    return this.#neighbours(share)[0];
  }

  #neighbours(share = STORMY_SHARE): [Rapier.RigidBody, Rapier.RigidBody] {
    const bodies = this.#world.bodies.getAll();
    const index = this.#random.int(FIXTURES, Math.floor(share * bodies.length) - 2);
    return bodies.slice(index, index + 2) as [Rapier.RigidBody, Rapier.RigidBody];
  }

  #joint(): Rapier.ImpulseJoint | undefined {
    const joints = this.#world.impulseJoints.getAll();
    return joints.length ? this.#random.pick(joints) : undefined;
  }

  #hinge(): Rapier.JointData {
    return this.#engine.JointData.revolute(vector(0, 0.5), vector(0, -0.5), vector(0, 0, 1));
  }

  #shape(): Rapier.ColliderDesc {
    const { ColliderDesc, ActiveEvents } = this.#engine;
    const isCrate = this.#random.next() < 0.8;
    return (isCrate ? ColliderDesc.cuboid(0.5, 0.5, 0.5) : ColliderDesc.ball(0.5))
      .setActiveEvents(ActiveEvents.COLLISION_EVENTS | ActiveEvents.CONTACT_FORCE_EVENTS)
      .setContactForceEventThreshold(100);
  }

  #add(x: number, y: number, desc = this.#engine.RigidBodyDesc.dynamic()): Rapier.RigidBody {
    const body = this.#world.createRigidBody(desc.setTranslation(x, y, 0));
    this.#world.createCollider(this.#shape(), body);
    return body;
  }

  #replace(desc: Rapier.RigidBodyDesc): void {
    this.#world.removeRigidBody(this.#body());
    this.#add(this.#x(), 7, desc);
  }
}
