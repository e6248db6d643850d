import type { Moment } from "./moment.ts";
import type { Simulation } from "./simulation.ts";

/** Like `simulation.restore`, for a moment that an earlier version of the game stored. */
export function migrate(simulation: Simulation, moment: Moment, fromVersion: number): Simulation {
  const { game } = simulation;
  simulation.dispose();
  // `restore` would be too soon: `afterRestore` must not see the old shape.
  Object.assign(simulation, moment);
  const trackers = [game.store.trackParts?.(moment.state)];
  let state: unknown;
  try {
    const migrated = simulation.run(() => game.migrate?.(moment.state, fromVersion));
    if (migrated === undefined) throw new Error("migrate must return the state.");
    trackers.push(game.store.trackParts?.(migrated));
    state = game.store.copy(migrated);
  } finally {
    // The old state and the migrated one may share parts, and each may have some of its own.
    simulation.dispose();
    for (const parts of trackers) parts?.disposeRest();
  }
  return simulation.restore({ ...moment, state });
}
