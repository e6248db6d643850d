import { malformed } from "../base/bytes.ts";
import { fail, messageOf, RollroomError } from "../base/error.ts";
import { anInteger, check, checkFields, optional, type Rule } from "../base/validate.ts";
import { MAX_TICK_RATE } from "../sim/limits.ts";
import type { Moment } from "../sim/moment.ts";
import { noteCreated, trackDisposal } from "../sim/state/plain/part-tracker.ts";
import type { Store } from "../sim/state/store.ts";
import type { Blend } from "../sim/view/spec.ts";
import { dimensionsOf, isLoaded, load, type Module, type Rapier } from "./engine.ts";
import { LiveWorld } from "./live-world.ts";
import { Physics } from "./physics.ts";
import { POSE_BLENDS } from "./poses.ts";
import { Saved } from "./saved.ts";
import { Scenery } from "./scenery.ts";
import type { ColliderDesc, Engine, Vector } from "./types.ts";

export interface RapierOptions<R extends Engine> {
  gravity: Vector<R>;
  /** The world steps on every frame whose number this divides. Default: 1. */
  divisor?: number;
  /** Needed on Cloudflare Workers: what `rollroom/rapier/wasm2d` or `wasm3d` exports. */
  wasm?: WebAssembly.Module | undefined;
}

export interface PhysicsStore<R extends Engine> extends Store<Physics<R>> {
  /** Loads Rapier. Make it the game's `load`. */
  load(): Promise<void>;
  /**
   * Fixed geometry, for `level`. A world that has it meets it as it would these colliders, but it
   * is never copied, hashed with a frame or sent.
   *
   * @throws `bad_option`, naming the piece.
   * @example
   * level: (map) => ({ scenery: physics.scenery([RAPIER.ColliderDesc.trimesh(map.points, map.indices)]) }),
   * setup: (ctx) => ({ physics: physics.create(ctx, { scenery: ctx.level.scenery }) }),
   */
  scenery(pieces: readonly ColliderDesc<R>[]): Scenery;
  /** A world that is empty but for its scenery, for `setup`. */
  create(ctx: { readonly dt: number }, options?: { readonly scenery?: Scenery }): Physics<R>;
  dispose(state: Physics<R>): void;
  /** What `blend` needs, in the place of the world, to smooth its `poses`. */
  readonly blend: Blend<Physics<R>>;
}

/** The type of the state that `typeof store` makes. */
export type PhysicsOf<S extends { create(ctx: never): unknown }> = ReturnType<S["create"]>;

const anEngine: Rule = [
  "the module of one of Rapier's deterministic-compat packages",
  (value) => !!(Object(value).init && Object(value).World),
];

/** By the names in `state.physics.bodies`, a desync report says which body went its own way. */
function inspect<R extends Engine>(state: Physics<R>): unknown {
  const bodies = (state.world as unknown as Rapier.World).bodies.getAll().map((body) => ({
    handle: body.handle,
    ...state.poses.get(body.handle),
    linvel: body.linvel(),
    angvel: body.angvel(),
    sleeping: body.isSleeping(),
  }));
  return { bodies, "(hash of the whole world)": state.save().hash };
}

/**
 * The store for a Rapier world, 2D or 3D. Give it to `plain` as a part, or use it alone.
 *
 * @throws `bad_game`, naming the field.
 * @example
 * const physics = rapier(RAPIER, { gravity: { x: 0, y: -10 } });
 * export default defineGame({
 *   load: physics.load,
 *   store: plain({ parts: { physics } }),
 *   setup: (ctx) => ({ physics: physics.create(ctx) }),
 *   step(state, ctx) { state.physics.step(ctx); },
 *   ...
 * });
 */
export function rapier<R extends Engine>(
  engine: R,
  options: RapierOptions<NoInfer<R>>,
): PhysicsStore<R> {
  check("bad_game", "rapier's first argument", engine, anEngine);
  const module = engine as unknown as Module;
  const axes = ["x", "y", "z"].slice(0, dimensionsOf(module));
  checkFields("bad_game", "rapier's options", options, {
    gravity: [
      `a vector with ${axes.join(", ")}`,
      (value) => axes.every((axis) => Number.isFinite(Object(value)[axis])),
    ],
    divisor: optional(anInteger(1, MAX_TICK_RATE)),
    wasm: optional(["a WebAssembly.Module", (value) => value instanceof WebAssembly.Module]),
  });
  const { gravity, divisor = 1, wasm } = options;
  // `plain` tells parts apart by class, and a game may have two stores.
  class Own extends Physics<R> {}

  const aScenery: Rule = [
    "what this store's scenery returned",
    (value) => value instanceof Scenery && Scenery.find(module, value.id) === value,
  ];

  function loaded(): Module {
    if (isLoaded(module)) return module;
    return fail("bad_game", "Rapier is not loaded. Give the game `load: physics.load`.");
  }

  return {
    type: Own,
    blend: { poses: { each: POSE_BLENDS[dimensionsOf(module)], every: divisor } } as never,
    load: () =>
      load(module, wasm).catch((cause) => {
        const advice = `On Cloudflare Workers, pass the wasm of "rollroom/rapier/wasm${axes.length}d".`;
        const message = `Rapier did not load: ${messageOf(cause)}. ${wasm ? "" : advice}`;
        throw new RollroomError("bad_game", message.trim(), { cause });
      }),
    scenery: (pieces) => Scenery.of(loaded(), pieces as readonly Rapier.ColliderDesc[]),
    create(ctx, options = {}) {
      if (!(ctx?.dt > 0)) fail("bad_game", "A physics store's create needs the ctx of setup.");
      checkFields("bad_option", "create's options", options, { scenery: optional(aScenery) });
      const world = new (loaded().World)(gravity as Rapier.Vector);
      world.timestep = ctx.dt * divisor;
      const sensors = (ctx as Partial<Moment>).beganInFormat1 ? "rapier" : "no characters";
      const live = LiveWorld.create(module, world, { sensors, sceneryId: options.scenery?.id });
      return noteCreated(new Own(module, divisor, live));
    },
    copy(state, spare) {
      let kept: Physics<R> | undefined;
      try {
        const saved = state.save();
        if (spare?.isStill(saved)) kept = spare;
        return kept ?? new Own(module, divisor, saved);
      } finally {
        if (!kept) spare?.free();
      }
    },
    hash: (state) => state.save().hash,
    write: (writer, state) => state.save().write(module, writer),
    read(reader) {
      try {
        return new Own(module, divisor, LiveWorld.restore(module, Saved.read(loaded(), reader)));
      } catch (thrown) {
        if (thrown instanceof RollroomError) throw thrown;
        return malformed(`the physics world does not restore (${messageOf(thrown)})`);
      }
    },
    dispose: trackDisposal((state) => state.free()),
    inspect,
  };
}
