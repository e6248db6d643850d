import { hex } from "../base/digest.ts";
import type { ClientMode } from "../client-sdk/mode.ts";
import type { Simulation } from "../sim/simulation.ts";
import { visibleHashes } from "./state/expected.ts";
import { isStateMode } from "./state/mode.ts";

/** Whether a client that has just confirmed a frame has what the room meant it to have. */
export type Expectation = (client: ClientMode) => boolean;

/** For `simulate`: what clients should make of the frame that the room has just committed. */
export function expectationOf(
  committed: Simulation,
  hash: number | null,
  report: (problem: string) => void,
): Expectation {
  const { mode } = committed.game;
  if (!isStateMode(mode)) return ({ confirmed }) => hash === null || confirmed.hash === hex(hash);
  const hashes = visibleHashes(committed, mode);
  if (hash !== null && committed.hash() !== hash) {
    report("visibleTo changed the room's state. Build a new state, or change copy().");
  }
  return ({ confirmed, simulation: { game, roster } }) =>
    hashes.get(roster[0]?.player.id ?? null) === game.store.hash(confirmed.state);
}
