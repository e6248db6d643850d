// Rapier's types are read off the module that the game passes in, so that these declarations need
// neither of its packages.

/** The module `@dimforge/rapier2d-deterministic-compat` or `@dimforge/rapier3d-deterministic-compat`. */
export interface Engine {
  init(): Promise<void>;
  version(): string;
  World: { prototype: { gravity: object; step: (...args: never) => void } };
  RigidBody: { prototype: object };
  ColliderDesc: { prototype: object };
}

type RapierWorld<R extends Engine> = R["World"]["prototype"];

/** Rapier's `World`, less what a snapshot would lose. */
export type World<R extends Engine> = Omit<
  RapierWorld<R>,
  "step" | "free" | `${"create" | "remove"}${string}${"Controller" | "SoftBody"}`
>;
export type Body<R extends Engine> = R["RigidBody"]["prototype"];
export type ColliderDesc<R extends Engine> = R["ColliderDesc"]["prototype"];
export type Vector<R extends Engine> = RapierWorld<R>["gravity"];
export type Hooks<R extends Engine> = Parameters<RapierWorld<R>["step"]>[1];

export interface Pose2D {
  readonly x: number;
  readonly y: number;
  readonly angle: number;
}

export interface Pose3D {
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly rotation: { x: number; y: number; z: number; w: number };
}

export type Pose<R extends Engine> = "z" extends keyof Vector<R> ? Pose3D : Pose2D;

/** Something that two colliders did in a step. `collider1` has the lower handle. */
export interface Collision {
  /** "start" and "stop" need `COLLISION_EVENTS` on one of the two, "force" `CONTACT_FORCE_EVENTS`. */
  readonly type: "start" | "stop" | "force";
  readonly collider1: number;
  readonly collider2: number;
  /** `null` for a collider that has no body, or has been removed. */
  readonly body1: number | null;
  readonly body2: number | null;
  /** The sum of the contact forces' magnitudes. 0 unless the type is "force". */
  readonly force: number;
}

/** The settings of Rapier's character controller. What is left out has Rapier's default. */
export interface CharacterOptions<R extends Engine = Engine> {
  /** The gap that is kept to obstacles. Default: 0.01. */
  readonly offset?: number;
  readonly up?: Vector<R>;
  readonly slide?: boolean;
  readonly maxSlopeClimbAngle?: number;
  readonly minSlopeSlideAngle?: number;
  /** How far the character is pulled down to stay on the ground. 0 turns that off. */
  readonly snapToGround?: number;
  readonly autostep?: { maxHeight: number; minWidth: number; dynamicBodies?: boolean };
  /** With a mass, the character pushes the dynamic bodies in its way. */
  readonly mass?: number;
  /** `QueryFilterFlags` for what is no obstacle. Default: sensors. */
  readonly filterFlags?: number;
  readonly filterGroups?: number;
}

/** Plain data, which the state can keep. */
export interface CharacterMove<R extends Engine = Engine> {
  readonly movement: Vector<R>;
  readonly grounded: boolean;
  /** What was in the way. Each normal points out of the obstacle. */
  readonly hits: readonly { collider: number; body: number | null; normal: Vector<R> }[];
}

export interface RayOptions {
  /** Default: no limit. */
  readonly maxDistance?: number;
  /** A body to pass through, such as the shooter's. */
  readonly exclude?: number;
  /** Whether a collider can be hit. Default: all that are enabled and are not sensors. */
  filter?(collider: number, body: number | null): boolean;
}

/** Plain data, which the state can keep. */
export interface RayHit<R extends Engine = Engine> {
  readonly collider: number;
  readonly body: number | null;
  readonly distance: number;
  readonly point: Vector<R>;
}
