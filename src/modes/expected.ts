import { hex } from "../base/digest.ts";
import type { ClientMode } from "../client-sdk/mode.ts";
import type { Game } from "../sim/game-types.ts";
import type { Simulation } from "../sim/simulation.ts";
import { visibleHashes } from "./state/expected.ts";
import { isStateMode } from "./state/mode.ts";
import { columnsOf, namesIn } from "./state/precision-names.ts";

/** Whether a client that has just confirmed a frame has what the room meant it to have. */
export type Expectation = (client: ClientMode) => boolean;

/** The mode's side of `simulate`'s agreement checker, for one run. */
export interface Expectations {
  /** What clients should make of the frame that the room has just committed. */
  of(committed: Simulation, hash: number | null): Expectation;
  /** The run is over. */
  finish?(): void;
}

export function expectationsFor(
  { mode, store }: Game,
  report: (problem: string) => void,
): Expectations {
  if (!isStateMode(mode)) {
    return {
      of:
        (_, hash) =>
        ({ confirmed }) =>
          hash === null || confirmed.hash === hex(hash),
    };
  }
  const unmetNames = new Set(namesIn(mode.precision));
  for (const name of columnsOf(store)) unmetNames.delete(name);
  return {
    of(committed, hash) {
      const hashes = visibleHashes(committed, mode, unmetNames);
      if (hash !== null && committed.hash() !== hash) {
        report("visibleTo changed the room's state. Build a new state, or change copy().");
      }
      return ({ confirmed, simulation: { game, roster } }) =>
        hashes.get(roster[0]?.player.id ?? null) === game.store.hash(confirmed.state);
    },
    finish() {
      for (const name of unmetNames) {
        report(
          `stateMode's precision names "${name}", but no one saw such a field in this run. Check its spelling, or play until it appears.`,
        );
      }
    },
  };
}
