import { Simulation } from "../../sim/simulation.ts";
import type { StateMode } from "./mode.ts";
import { deleteFieldNames } from "./precision-names.ts";
import { Visibility } from "./room/visibility.ts";
import { adapterFor } from "./wire/store-adapter.ts";
import { build } from "./wire/tree.ts";

/**
 * The hash of the state that each viewer should have of a frame, by player id; null: spectators.
 * The names of the fields that any viewer sees are taken out of `unmetNames`.
 */
export function visibleHashes(
  simulation: Simulation,
  mode: StateMode,
  unmetNames: Set<string>,
): Map<number | null, number> {
  const { game, roster } = simulation;
  const visibility = new Visibility(game, mode);
  const seen = new Simulation(game);
  const hashes = new Map<number | null, number>();
  for (const player of [null, ...roster.map((member) => member.player)]) {
    const tree = visibility.state(simulation, player);
    deleteFieldNames(unmetNames, tree);
    const state = build(tree, adapterFor(game.store));
    hashes.set(player?.id ?? null, game.store.hash(seen.restore({ ...simulation, state }).state));
  }
  visibility.dispose();
  seen.dispose();
  return hashes;
}
