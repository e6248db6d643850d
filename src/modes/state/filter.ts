import { fail } from "../../base/error.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Player } from "../../sim/game-types.ts";
import { type Area, checkPlace, isNear, type Place } from "../../sim/interest/near.ts";
import { runApart } from "../../sim/run-apart.ts";
import { Simulation } from "../../sim/simulation.ts";
import type { PartTracker, Store } from "../../sim/state/store.ts";
import { dropFar, type Kept } from "./interest/drop-far.ts";
import type { StateMode } from "./mode.ts";

export const runFilter = <T>(simulation: Simulation, player: Player | null, filter: () => T): T =>
  runApart(simulation, `${player?.id}`, filter);

/** A state that is cut down to what a viewer is near. */
export interface Cut {
  readonly state: unknown;
  copy(): unknown;
}

/** Asks the game what a player, or with null a spectator, may see. */
export class Filter {
  readonly #store: Store;
  readonly #mode: StateMode;
  /** The last copy that `visibleTo` asked for, whose memory the next one reuses. */
  #scratch: unknown;
  #scratchParts: PartTracker | undefined;
  #near: Simulation | undefined;
  #kept: Kept = [];

  constructor(store: Store, mode: StateMode) {
    this.#store = store;
    this.#mode = mode;
  }

  /** Valid until the next call. With `cut`, the game gets that in place of the simulation's state. */
  state(simulation: Simulation, player: Player | null, cut?: Cut): unknown {
    const { state } = cut ?? simulation;
    const copy = (): unknown => {
      if (cut) this.#disposeScratch();
      this.#scratch = cut ? cut.copy() : this.#store.copy(state, this.#takeScratch());
      this.#scratchParts = this.#store.trackParts?.(this.#scratch);
      return this.#scratch;
    };
    const seen = runFilter(simulation, player, () =>
      this.#mode.visibleTo(state, player, copy, simulation.constants.level),
    );
    if (seen === undefined) fail("bad_state", "visibleTo must return the state that is visible.");
    return seen;
  }

  /** What the room would send, for a replay or a local room, whose filter has one viewer. Valid until the next call. */
  ofSoleViewer(simulation: Simulation, player: Player | null): unknown {
    const { game } = simulation;
    const { interest } = game;
    if (!interest) return this.state(simulation, player);
    this.#near ??= new Simulation(game);
    const { state } = this.#near.copyFrom(simulation);
    this.#kept = runFilter(simulation, player, () =>
      dropFar(interest, state, interest.areaOf(state, player), this.#kept),
    );
    return this.state(this.#near, player);
  }

  effects(simulation: Simulation, player: Player | null, emitted: Emission[]): Emission[] {
    const { game, state, constants } = simulation;
    let area: Area | null | undefined;
    const isInSight = (place: Place): boolean => {
      const interest = game.interest ?? fail("bad_game", "isNear needs game.interest.");
      checkPlace("The place given to isNear", place);
      if (area === undefined) area = interest.areaOf(state, player);
      return !!area && isNear(area, place);
    };
    return runFilter(simulation, player, () =>
      emitted.filter(
        (it) => this.#mode.effectVisibleTo(state, player, it, constants.level, isInSight) === true,
      ),
    );
  }

  payload(simulation: Simulation, player: Player | null): unknown {
    return runFilter(simulation, player, () =>
      this.#mode.payloadVisibleTo(simulation.constants.payload, player),
    );
  }

  dispose(): void {
    this.#disposeScratch();
    this.#near?.dispose();
  }

  #disposeScratch(): void {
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
