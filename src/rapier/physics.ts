import { fail } from "../base/error.ts";
import { checkFields } from "../base/validate.ts";
import { CHARACTER_OPTIONS } from "./character.ts";
import type { Module, Rapier } from "./engine.ts";
import { LiveWorld } from "./live-world.ts";
import { posesOf } from "./poses.ts";
import { castRayAtPoses, RAY_OPTIONS } from "./rewound-ray.ts";
import type { Saved } from "./saved.ts";
import { find } from "./step.ts";
import type {
  Body,
  CharacterMove,
  CharacterOptions,
  Collision,
  Engine,
  Hooks,
  Pose,
  RayHit,
  RayOptions,
  Vector,
  World,
} from "./types.ts";

/** A physics world as a part of a game's state. The store's `create` makes one. */
export class Physics<R extends Engine = Engine> {
  readonly #rapier: Module;
  readonly #divisor: number;
  /** A copy stays `Saved` until it is used, so one that is only hashed or sent costs nothing. */
  #contents: LiveWorld | Saved | undefined;
  #poses: { revision: number; all: ReadonlyMap<number, unknown> } | undefined;

  /** @internal */
  constructor(rapier: Module, divisor: number, contents: LiveWorld | Saved) {
    this.#rapier = rapier;
    this.#divisor = divisor;
    this.#contents = contents;
  }

  /** Rapier's world, to change and to query. Keep handles in the state, never its objects. */
  get world(): World<R> {
    return this.#live.world as unknown as World<R>;
  }

  /** Where every body is, by handle. In `room.view()` these are blended, and all that there is. */
  get poses(): ReadonlyMap<number, Pose<R>> {
    const { world, revision } = this.#live;
    if (this.#poses?.revision !== revision) this.#poses = { revision, all: posesOf(world) };
    return this.#poses.all as ReadonlyMap<number, Pose<R>>;
  }

  /** Whether `handle` is that of a body which is still there. */
  has(handle: number): boolean {
    return !!find(this.#live.world.bodies, handle);
  }

  /** @throws `bad_state` if the body has been removed, even if another has taken its place. */
  body(handle: number): Body<R> {
    return (
      find(this.#live.world.bodies, handle) ??
      fail("bad_state", `No body has the handle ${handle}. Was it removed? Ask has(handle).`)
    );
  }

  /** Whether `step` will move the world on this frame. With a divisor of 1 it always does. */
  isDue({ frame }: { readonly frame: number }): boolean {
    return frame % this.#divisor === 0;
  }

  /**
   * Call it once in every frame. When it is due, it moves the world on by `ctx.dt` times the
   * divisor, and returns the collisions in the order of their colliders' handles.
   */
  step(ctx: { readonly frame: number; readonly dt: number }, hooks?: Hooks<R>): Collision[] {
    if (!(ctx?.dt > 0 && Number.isInteger(ctx.frame))) {
      fail("bad_game", "The physics state's step needs the ctx of the game's step.");
    }
    if (!this.isDue(ctx)) return [];
    const live = this.#live;
    if ("level" in ctx) live.checkLevel(ctx.level);
    return live.step(ctx.dt * this.#divisor, hooks as Rapier.PhysicsHooks | undefined);
  }

  /**
   * Runs Rapier's character controller for a kinematic body's first collider. The next step takes
   * the body as far along `desired` as it can go; a second call before that replaces the first.
   *
   * @throws `bad_option`, or `bad_state` if the body is not one that can be moved so.
   */
  moveCharacter(
    handle: number,
    desired: Vector<R>,
    options: CharacterOptions<R> = {},
  ): CharacterMove<R> {
    checkFields("bad_option", "moveCharacter's options", options, CHARACTER_OPTIONS);
    const body = this.body(handle) as Rapier.RigidBody;
    const { KinematicPositionBased } = this.#rapier.RigidBodyType;
    if (body.bodyType() !== KinematicPositionBased || !body.numColliders()) {
      fail("bad_state", "A character must be a kinematicPositionBased body with a collider.");
    }
    return this.#live.extras.applyMove(body, desired as Rapier.Vector, options) as CharacterMove<R>;
  }

  /**
   * The first thing that a ray meets, with each body where `seen` has it. A body that `seen` lacks is
   * passed through, and so is one that has since been removed.
   *
   * @throws `bad_option`
   * @example
   * const hit = state.physics.castRay(ctx.seenBy(player).physics, eye, aim, { exclude: ownBody });
   */
  castRay(
    seen: Pick<Physics<R>, "poses">,
    origin: Vector<R>,
    direction: Vector<R>,
    options: RayOptions = {},
  ): RayHit<R> | undefined {
    checkFields("bad_option", "castRay's options", options, RAY_OPTIONS);
    if (!(seen?.poses instanceof Map)) {
      fail(
        "bad_option",
        "castRay's first argument must be the physics of a state, such as seenBy gives.",
      );
    }
    const hit = castRayAtPoses(
      this.#rapier,
      this.#live.world,
      seen.poses,
      [origin, direction] as never,
      options,
    );
    return hit as RayHit<R> | undefined;
  }

  /** @internal */
  save(): Saved {
    const contents = this.#held;
    return contents instanceof LiveWorld ? contents.save() : contents;
  }

  /** @internal */
  isStill(saved: Saved): boolean {
    const contents = this.#contents;
    return (contents instanceof LiveWorld ? contents.saved : contents) === saved;
  }

  /** @internal */
  free(): void {
    if (this.#contents instanceof LiveWorld) this.#contents.free();
    this.#contents = undefined;
  }

  get #held(): LiveWorld | Saved {
    return (
      this.#contents ??
      fail("bad_state", "This physics world was freed. A state is valid until the next frame.")
    );
  }

  get #live(): LiveWorld {
    const held = this.#held;
    this.#contents = held instanceof LiveWorld ? held : LiveWorld.restore(this.#rapier, held);
    return this.#contents;
  }
}
