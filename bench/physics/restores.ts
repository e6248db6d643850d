import { Reader, Writer } from "../../src/base/bytes.ts";
import { constantsOf } from "../../src/sim/constants.ts";
import { prepare } from "../../src/sim/game.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";

export async function begin(game: Game, seed: number): Promise<Simulation> {
  await prepare(game);
  return new Simulation(game, constantsOf(game, undefined)).setup(checkpointOf(seed));
}

export function advance(simulation: Simulation, frames: number): Simulation {
  for (let i = 0; i < frames; i++) simulation.step(emptyRecord());
  return simulation;
}

export function bytesOf({ game, state }: Simulation): Uint8Array {
  const writer = new Writer();
  game.store.write(writer, state);
  return writer.finish();
}

/** As a late joiner gets it. */
export function restored(source: Simulation): Simulation {
  const state = source.game.store.read(new Reader(bytesOf(source)));
  return new Simulation(source.game, source.constants).restore({ ...source, state });
}

/**
 * Restores the game at each of `frames`, in rising order, and runs it `further`. Returns those from
 * which it did not arrive at the hash of a run that was never restored.
 */
export async function inexactFrames(
  game: Game,
  seed: number,
  frames: readonly number[],
  further: number,
): Promise<number[]> {
  const source = await begin(game, seed);
  const unbroken = await begin(game, seed);
  const inexact = frames.filter((frame) => {
    const fork = advance(restored(advance(source, frame - source.frame)), further);
    const differs = fork.hash() !== advance(unbroken, fork.frame - unbroken.frame).hash();
    fork.dispose();
    return differs;
  });
  source.dispose();
  unbroken.dispose();
  return inexact;
}

/** The first frame, if any, on which a game that is restored on every frame leaves the unbroken one. */
export async function firstDrift(
  game: Game,
  seed: number,
  frames: number,
): Promise<number | undefined> {
  const unbroken = await begin(game, seed);
  let broken = restored(unbroken);
  try {
    while (unbroken.frame < frames) {
      const next = restored(advance(broken, 1));
      broken.dispose();
      broken = next;
      if (advance(unbroken, 1).hash() !== broken.hash()) return unbroken.frame;
    }
    return undefined;
  } finally {
    broken.dispose();
    unbroken.dispose();
  }
}
