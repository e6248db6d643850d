import { fail } from "../../base/error.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Player } from "../../sim/game-types.ts";
import { runApart } from "../../sim/run-apart.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { PartTracker, Store } from "../../sim/state/store.ts";
import type { StateMode } from "./mode.ts";

const runFilter = <T>(simulation: Simulation, player: Player | null, filter: () => T): T =>
  runApart(simulation, `${player?.id}`, filter);

/** Asks the game what a player, or with null a spectator, may see. */
export class Filter {
  readonly #store: Store;
  readonly #mode: StateMode;
  /** The last copy that `visibleTo` asked for, whose memory the next one reuses. */
  #scratch: unknown;
  #scratchParts: PartTracker | undefined;

  constructor(store: Store, mode: StateMode) {
    this.#store = store;
    this.#mode = mode;
  }

  /** Valid until the next call. */
  state(simulation: Simulation, player: Player | null): unknown {
    const copy = (): unknown => {
      this.#scratch = this.#store.copy(simulation.state, this.#takeScratch());
      this.#scratchParts = this.#store.trackParts?.(this.#scratch);
      return this.#scratch;
    };
    const seen = runFilter(simulation, player, () =>
      this.#mode.visibleTo(simulation.state, player, copy, simulation.constants.level),
    );
    if (seen === undefined) fail("bad_state", "visibleTo must return the state that is visible.");
    return seen;
  }

  effects(simulation: Simulation, player: Player | null, emitted: Emission[]): Emission[] {
    const { state, constants } = simulation;
    return runFilter(simulation, player, () =>
      emitted.filter(
        (it) => this.#mode.effectVisibleTo(state, player, it, constants.level) === true,
      ),
    );
  }

  payload(simulation: Simulation, player: Player | null): unknown {
    return runFilter(simulation, player, () =>
      this.#mode.payloadVisibleTo(simulation.constants.payload, player),
    );
  }

  dispose(): void {
    const spare = this.#takeScratch();
    if (spare !== undefined) this.#store.dispose?.(spare);
  }

  /** Gives up the last copy, and frees the parts that `visibleTo` took out of it. */
  #takeScratch(): unknown {
    const spare = this.#scratch;
    this.#scratchParts?.disposeDropped();
    this.#scratch = this.#scratchParts = undefined;
    return spare;
  }
}
