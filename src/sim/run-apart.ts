import { checkpointOf, Generator } from "./math/random.ts";
import { withGameMath } from "./math/scope.ts";
import type { Simulation } from "./simulation.ts";

/**
 * Runs game code between two frames, with draws of its own for each `label`. The match's generator
 * stands at the next frame's draws, which such code would otherwise repeat, and so give away.
 */
export function runApart<T>(simulation: Simulation, label: string, code: () => T): T {
  let generator: Generator | undefined;
  const random = (): number => {
    generator ??= new (simulation.game.mode.Generator ?? Generator)().restore(
      checkpointOf(`${label} ${simulation.frame} ${simulation.checkpoint}`),
    );
    return generator.next();
  };
  return simulation.run(() => withGameMath(random, code));
}
