// A game that leaves nothing in a physics world alone, for proving that restores are exact.
import { type Physics, rapier } from "../../src/rapier/index.ts";
import {
  type Context,
  defineGame,
  effect,
  input,
  plain,
  slab,
  table,
} from "../../src/sim/index.ts";
import { type Engine, Scene, vector } from "./scene.ts";

export interface RubbleOptions {
  bodies?: number;
  divisor?: number;
  /** Rows of a slab, all of which move on every frame. */
  entities?: number;
  /** The disturbances to pick from. Default: all. */
  only?: string[];
  wasm?: WebAssembly.Module | undefined;
}

const PHYSICS_HZ = 64;
/** In physics steps. The calm lets stacks fall asleep, for the next storm to wake. */
const STORM = 100;
const CALM = 80;

/** What the world answers to queries. It goes into the state, so a wrong answer is a desync. */
function survey(engine: Engine, physics: Physics<Engine>, { random }: Context): unknown[] {
  const { world } = physics;
  const from = vector(20 * random.next(), 9);
  const down = vector(0, -1);
  const upright = engine.RotationOps.identity();
  const ray = world.castRayAndGetNormal(new engine.Ray(from, down), 20, true);
  const sweep = world.castShape(from, upright, down, new engine.Ball(0.4), 0, 20, true);
  const answers: unknown[] = [ray?.timeOfImpact, ray?.collider.parent()?.handle];
  answers.push(sweep?.time_of_impact, sweep?.collider.handle, world.gravity.y);
  world.intersectionsWithShape(vector(from.x, 1), upright, new engine.Ball(1.5), (collider) => {
    answers.push(collider.handle, collider.translation().x, Object(collider.shape).radius);
    return true;
  });
  return answers;
}

export function rubble(engine: Engine, options: RubbleOptions = {}) {
  const { bodies = 56, divisor = 1, entities = 1, only, wasm } = options;
  const physics = rapier(engine, { gravity: vector(0, -9.81), divisor, wasm });
  const swarm = slab({ dust: table(entities, { x: "f32", vx: "f32" }) });
  const store = plain({ parts: { physics, swarm } });

  return defineGame({
    name: "rubble",
    version: 1,
    tickRate: PHYSICS_HZ * divisor,
    maxPlayers: 4,
    input: { x: input.axis(), kick: input.press() },
    effects: { touched: effect<{ collider1: number; collider2: number }>() },
    load: physics.load,
    store,

    setup(ctx) {
      const parts = { physics: physics.create(ctx), swarm: swarm.create() };
      for (let i = 0; i < entities; i++) parts.swarm.dust.spawn({ vx: ctx.random.next() });
      const fixtures = new Scene(engine, parts.physics.world, ctx.random, bodies).build();
      return { ...parts, ...fixtures, grounded: false, answers: [] as unknown[] };
    },

    step(state, ctx) {
      const { physics, character } = state;
      const { disturbances } = new Scene(engine, physics.world, ctx.random, bodies);
      const steps = ctx.frame / divisor;
      const disturb = (): void => {
        if (steps % (STORM + CALM) > STORM) return;
        while (ctx.random.next() < 0.4 / Math.sqrt(divisor)) {
          disturbances[ctx.random.pick(only ?? Object.keys(disturbances))]?.();
        }
      };

      state.answers = survey(engine, physics, ctx as Context);
      disturb();
      let walk = Math.sin(steps / 40) / 20;
      for (const { input } of ctx.players) {
        walk += input.x / 20;
        if (input.kick) disturbances.impulse?.();
      }
      if (physics.isDue(ctx)) {
        const move = physics.moveCharacter(character, vector(walk, -0.1), { mass: 2 });
        state.grounded = move.grounded;
        state.answers.push(move.hits);
      }
      const collisions = physics.step(ctx);
      state.answers.push(collisions);
      for (const { type, collider1, collider2 } of collisions) {
        if (type === "start") ctx.emit("touched", { collider1, collider2 });
      }
      // After the step, so that every restore finds changes that the world has not acted on yet.
      disturb();
      if (physics.isDue(ctx)) {
        const to = vector(Math.sin(steps / 30) * 1.5 - 2, 0.55);
        physics.body(state.platform).setNextKinematicTranslation(to);
      }

      const { x, vx } = state.swarm.dust.columns;
      const wind = ctx.dt * (1 + physics.body(character).translation().x);
      for (let i = 0; i < entities; i++) x[i] = (x[i] as number) + (vx[i] as number) * wind;
    },
  });
}
