// A game on rolling ground, for timing scenery and for proving that it changes nothing.
import type * as Rapier from "@dimforge/rapier3d-deterministic-compat";
import { type Physics, rapier } from "../../src/rapier/index.ts";
import { mergePieces } from "../../src/rapier/scenery-pieces.ts";
import { type Context, defineGame, input, plain, type Random } from "../../src/sim/index.ts";
import { type Engine, vector } from "./scene.ts";

export interface HillsOptions {
  /** Squares along each side. In 3D each is two triangles, and in 2D there is one row of segments. */
  cells?: number;
  /** The length of a side, in metres. */
  size?: number;
  /** The map is made of ordinary colliders. */
  inWorld?: boolean;
  /** Bodies are thrown, put to sleep, replaced and reshaped, and a character walks among them. */
  stormy?: boolean;
  wasm?: WebAssembly.Module | undefined;
}

const BODIES = 20;
/** Bodies start within this many metres of the middle, whatever the size. */
const REACH = 8;

const isFlat = (engine: Engine): boolean => !("Vector3" in engine);

export function ground(engine: Engine, cells: number, size: number): Rapier.ColliderDesc {
  const [points, indices]: [number[], number[]] = [[], []];
  const along = (i: number): number => (i / cells - 0.5) * size;
  for (let row = 0; row <= (isFlat(engine) ? 0 : cells); row++) {
    for (let column = 0; column <= cells; column++) {
      const [x, z, at] = [along(column), along(row), row * (cells + 1) + column];
      if (isFlat(engine)) points.push(x, -Math.cos(x / 4));
      else points.push(x, -Math.cos(x / 4) * Math.cos(z / 5), z);
      const below = at + cells + 1;
      if (row < cells && column < cells) indices.push(at, below, at + 1, at + 1, below, below + 1);
    }
  }
  const { ColliderDesc, TriMeshFlags } = engine;
  const vertices = Float32Array.from(points);
  return isFlat(engine)
    ? ColliderDesc.polyline(vertices)
    : ColliderDesc.trimesh(vertices, Uint32Array.from(indices), TriMeshFlags.FIX_INTERNAL_EDGES);
}

/** Blocks, which become a compound, and a ridge that is a height field. */
function obstacles(engine: Engine): Rapier.ColliderDesc[] {
  const { cuboid, heightfield } = engine.ColliderDesc;
  const [heights, scale] = [Float32Array.of(0, 0, 1, 1, 0, 0), vector(4, 1, 12)];
  const ridge = isFlat(engine)
    ? Reflect.apply(heightfield, undefined, [heights, scale])
    : heightfield(1, 2, heights, scale);
  const blocks = [-7, -6, 7].map((x) => cuboid(0.5, 0.5, 6).setTranslation(x, 0.2, 0));
  return [ridge.setTranslation(4, -0.6, 0), ...blocks];
}

const spot = (random: Random, y: number): Rapier.Vector =>
  vector(REACH * (2 * random.next() - 1), y, REACH * (2 * random.next() - 1));

export function hills(engine: Engine, options: HillsOptions = {}) {
  const { cells = 40, size = 40, inWorld = false, stormy = false, wasm } = options;
  const { ActiveEvents, ColliderDesc, RigidBodyDesc } = engine;
  const physics = rapier(engine, { gravity: vector(0, -9.81), wasm });
  const down = vector(0, -1);
  const pieces = (): Rapier.ColliderDesc[] => [
    ground(engine, cells, size),
    ...(stormy ? obstacles(engine) : []),
  ];

  function drop(
    { world }: Physics<Engine>,
    random: Random,
    desc = RigidBodyDesc.dynamic(),
  ): number {
    const { x, y, z } = spot(random, 2 + 2 * random.next());
    const body = world.createRigidBody(desc.setTranslation(x, y, z).setCanSleep(stormy));
    const shape = random.next() < 0.5 ? ColliderDesc.ball(0.5) : ColliderDesc.cuboid(0.4, 0.4, 0.4);
    world.createCollider(shape.setActiveEvents(ActiveEvents.COLLISION_EVENTS), body);
    return body.handle;
  }

  /** The second half of the bodies is left to fall asleep. */
  function disturb(part: Physics<Engine>, bodies: number[], { random }: Context): void {
    if (random.next() > 0.15) return;
    const i = random.int(0, BODIES / 2 - 1);
    const body = part.body(bodies[i] as number);
    random.pick([
      () => body.setLinvel(spot(random, 2), true),
      () => body.setTranslation(spot(random, 3), random.next() < 0.5),
      () => {
        body.setTranslation(spot(random, 2), true);
        part.world.propagateModifiedBodyPositionsToColliders();
      },
      () => body.sleep(),
      () => body.setEnabled(!body.isEnabled()),
      () => body.collider(0).setShape(new engine.Ball(0.3 + 0.3 * random.next())),
      () => part.world.createCollider(ColliderDesc.ball(0.2).setTranslation(0.4, 0, 0), body),
      () => {
        const { x, z } = spot(random, 0);
        part.world.createCollider(ColliderDesc.ball(1).setTranslation(x, 0, z).setSensor(true));
      },
      () => {
        part.world.removeRigidBody(body);
        const bullet = RigidBodyDesc.dynamic().setCcdEnabled(true).setLinvel(3, -200, 0);
        bodies[i] = drop(part, random, bullet);
      },
    ])();
  }

  return defineGame({
    name: "hills",
    version: 1,
    tickRate: 60,
    maxPlayers: 4,
    input: { x: input.axis() },
    load: physics.load,
    store: plain({ parts: { physics } }),
    level: () => ({ scenery: physics.scenery(inWorld ? [] : pieces()) }),

    setup(ctx) {
      const part = physics.create(ctx, inWorld ? {} : ctx.level);
      if (inWorld) {
        for (const desc of mergePieces(engine, pieces()).merged) part.world.createCollider(desc);
        part.step({ frame: 0, dt: ctx.dt });
      }
      const bodies = Array.from({ length: BODIES }, () => drop(part, ctx.random));
      const hero = stormy ? drop(part, ctx.random, RigidBodyDesc.kinematicPositionBased()) : null;
      return { physics: part, bodies, hero, answers: [] as unknown[] };
    },

    step(state, ctx) {
      const { physics, bodies, hero } = state;
      if (hero === null) return void physics.step(ctx);
      const from = spot(ctx.random, 9);
      const upright = engine.RotationOps.identity();
      const walk = ctx.players.reduce((sum, { input }) => sum + input.x, Math.cos(ctx.frame / 40));
      disturb(physics, bodies, ctx as Context);
      state.answers = [
        physics.world.castRay(new engine.Ray(from, down), 20, true)?.timeOfImpact,
        physics.world.castShape(from, upright, down, new engine.Ball(1), 0, 20, true)
          ?.time_of_impact,
        physics.castRay(physics, from, down),
        physics.moveCharacter(hero, vector(walk / 10, -0.1), { mass: 2 }),
        physics.step(ctx),
      ];
      // After the step, so that restores find changes that the world has not acted on yet.
      disturb(physics, bodies, ctx as Context);
    },
  });
}
