import { type Physics, rapier } from "../../src/rapier/index.ts";
import { anyGame } from "../../src/sim/game.ts";
import { defineGame, plain } from "../../src/sim/index.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { quantile } from "../benchmark.ts";
import { advance, begin } from "./restores.ts";
import { type Engine, Scene, vector } from "./scene.ts";

interface State {
  physics: Physics<Engine>;
}

const DEPTH = 8;
const WARM_UP_MS = 1000;
const MEASURE_MS = 4000;

/** Median milliseconds of each. They take turns, so that whatever slows the machine slows all. */
function race<Name extends string>(runs: Record<Name, () => unknown>): Record<Name, number> {
  const entries = Object.entries<() => unknown>(runs);
  const samples = entries.map((): number[] => []);
  const fromMs = performance.now() + WARM_UP_MS;
  while (performance.now() < fromMs + MEASURE_MS) {
    entries.forEach(([, run], i) => {
      const startMs = performance.now();
      run();
      if (startMs > fromMs) samples[i]?.push(performance.now() - startMs);
    });
  }
  const medians = entries.map(([name], i) => [name, quantile(samples[i] ?? [], 0.5)]);
  return Object.fromEntries(medians);
}

/** One row of the table: a rollback of the scene as it is after `frames`, with and without Rollroom. */
export async function timeRollback(
  engine: Engine,
  bodies: number,
  frames: number,
): Promise<Record<string, string | number>> {
  const physics = rapier(engine, { gravity: vector(0, -9.81) });
  const game = defineGame({
    name: "stacks",
    version: 1,
    tickRate: 60,
    maxPlayers: 1,
    input: {},
    load: physics.load,
    store: plain<State>({ parts: { physics } }),
    setup(ctx): State {
      const part = physics.create(ctx);
      new Scene(engine, part.world, ctx.random, bodies).build();
      return { physics: part };
    },
    step: (state, ctx) => void state.physics.step(ctx),
  });
  const confirmed = advance(await begin(anyGame(game), 1), frames);
  const predicted = new Simulation(anyGame(game));
  const { world } = (confirmed.state as State).physics;
  const snapshot = world.takeSnapshot();
  const rollBack = (): unknown => advance(predicted.copyFrom(confirmed), DEPTH);

  let bareWorld = engine.World.restoreSnapshot(snapshot);
  const { bare, hashed, unhashed } = race({
    bare() {
      bareWorld.free();
      bareWorld = engine.World.restoreSnapshot(snapshot);
      for (let i = 0; i < DEPTH; i++) bareWorld.step();
    },
    unhashed() {
      // Counts as a change, so the confirmed world has to be saved again.
      world.gravity = vector(0, -9.81);
      rollBack();
    },
    hashed: rollBack,
  });
  return {
    bodies,
    awake: world.bodies.getAll().filter((body) => body.isDynamic() && !body.isSleeping()).length,
    snapshot: `${Math.round(snapshot.length / 1000)} kB`,
    "bare Rapier": `${bare.toFixed(2)} ms`,
    Rollroom: `${hashed.toFixed(2)} ms`,
    ratio: (hashed / bare).toFixed(2),
    "ratio, unhashed": (unhashed / bare).toFixed(2),
  };
}
