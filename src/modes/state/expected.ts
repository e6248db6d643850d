import type { Expectations } from "../../client-sdk/mode.ts";
import type { Game, Player } from "../../sim/game-types.ts";
import { Simulation } from "../../sim/simulation.ts";
import { wholeStore } from "../../sim/state/plain/plain.ts";
import { RecentFrames } from "./interest/expected.ts";
import type { StateMode } from "./mode.ts";
import { addFieldNames, columnsOf, misspellings, namesIn } from "./precision-names.ts";
import { type View, Visibility } from "./room/visibility.ts";
import { adapterFor } from "./wire/store-adapter.ts";
import { build } from "./wire/tree.ts";

/** Each client holds what the filters let it see, and the filters leave the room's state alone. */
export function stateExpectations(game: Game, report: (problem: string) => void): Expectations {
  const mode = game.mode as StateMode;
  const store = wholeStore(game.store);
  const fieldNames = namesIn(mode.precision).length ? new Set(columnsOf(store)) : undefined;
  const visibility = new Visibility(game, mode);
  const seen = new Simulation(game);
  const changed = (): void =>
    report("visibleTo changed the room's state. Build a new state, or change copy().");

  function stateOf(simulation: Simulation, { tree }: View): unknown {
    if (fieldNames) addFieldNames(fieldNames, tree);
    return seen.restore({ ...simulation, state: build(tree, adapterFor(store)) }).state;
  }

  function dispose(): void {
    visibility.forget();
    visibility.dispose();
    seen.dispose();
  }

  const recent = game.interest && new RecentFrames(game, visibility, stateOf, changed);
  return {
    of(committed, hash) {
      if (recent) return recent.keep(committed);
      const viewers = [null, ...committed.roster.map(({ player }) => player)];
      const hashOf = (player: Player | null): number =>
        store.hash(stateOf(committed, visibility.view(committed, player)));
      const hashes = new Map(viewers.map((player) => [player?.id, hashOf(player)]));
      dispose();
      if (hash !== null && committed.hash() !== hash) changed();
      return ({ confirmed, simulation: { roster } }) =>
        hashes.get(roster[0]?.player.id) === store.hash(confirmed.state);
    },
    finish() {
      recent?.dispose();
      dispose();
      for (const [name, field] of misspellings(mode.precision, fieldNames ?? new Set())) {
        report(
          `stateMode's precision names "${name}", which no one saw in this run. Is it "${field}"?`,
        );
      }
    },
  };
}
