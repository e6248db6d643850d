import type { Expectations } from "../../client-sdk/mode.ts";
import { Simulation } from "../../sim/simulation.ts";
import { wholeStore } from "../../sim/state/plain/plain.ts";
import type { Store } from "../../sim/state/store.ts";
import type { StateMode } from "./mode.ts";
import { addFieldNames, columnsOf, misspellings, namesIn } from "./precision-names.ts";
import { Visibility } from "./room/visibility.ts";
import { adapterFor } from "./wire/store-adapter.ts";
import { build } from "./wire/tree.ts";

/**
 * The hash of the state that each viewer should have of a frame, by player id; null: spectators.
 * The names of the fields that any viewer sees are added to `fieldNames`.
 */
function visibleHashes(
  simulation: Simulation,
  mode: StateMode,
  fieldNames: Set<string> | undefined,
): Map<number | null, number> {
  const { game, roster } = simulation;
  const visibility = new Visibility(game, mode);
  const seen = new Simulation(game);
  const hashes = new Map<number | null, number>();
  for (const player of [null, ...roster.map((member) => member.player)]) {
    const tree = visibility.state(simulation, player);
    if (fieldNames) addFieldNames(fieldNames, tree);
    const state = build(tree, adapterFor(wholeStore(game.store)));
    hashes.set(player?.id ?? null, game.store.hash(seen.restore({ ...simulation, state }).state));
  }
  visibility.dispose();
  seen.dispose();
  return hashes;
}

/** Each client holds what the filters let it see, and the filters leave the room's state alone. */
export function stateExpectations(
  mode: StateMode,
  store: Store,
  report: (problem: string) => void,
): Expectations {
  const fieldNames = namesIn(mode.precision).length ? new Set(columnsOf(store)) : undefined;
  return {
    of(committed, hash) {
      const hashes = visibleHashes(committed, mode, fieldNames);
      if (hash !== null && committed.hash() !== hash) {
        report("visibleTo changed the room's state. Build a new state, or change copy().");
      }
      return ({ confirmed, simulation: { game, roster } }) =>
        hashes.get(roster[0]?.player.id ?? null) === game.store.hash(confirmed.state);
    },
    finish() {
      for (const [name, field] of misspellings(mode.precision, fieldNames ?? new Set())) {
        report(
          `stateMode's precision names "${name}", which no one saw in this run. Is it "${field}"?`,
        );
      }
    },
  };
}
