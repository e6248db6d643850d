import { guiseOf } from "../../protocol/mirror/guise.ts";
import { Rounding } from "../../protocol/mirror/precision.ts";
import { capture, type Tree } from "../../protocol/mirror/tree.ts";
import type { SeenEffect } from "../../protocol/mirror/view-codec.ts";
import type { Emission } from "../../sim/effect.ts";
import { fail } from "../../sim/error.ts";
import type { Game, Player } from "../../sim/game-types.ts";
import { toJson } from "../../sim/json.ts";
import { MAX_PAYLOAD_BYTES } from "../../sim/limits.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { StateMode } from "../../sim/state-mode.ts";

/** Asks the game what a player, or with null a spectator, may see. Nothing else leaves the room. */
export class Sight {
  readonly rounding: Rounding;
  readonly #game: Game;
  readonly #mode: StateMode;
  /** The last copy that a filter asked for, whose memory the next one reuses. */
  #scratch: unknown;

  constructor(game: Game, mode: StateMode) {
    this.#game = game;
    this.#mode = mode;
    this.rounding = Rounding.of(mode.precision);
  }

  state(simulation: Simulation, player: Player | null, previous: Tree): Tree {
    const { store } = this.#game;
    const copy = (): unknown => {
      const spare = this.#scratch;
      this.#scratch = undefined;
      this.#scratch = store.copy(simulation.state, spare);
      return this.#scratch;
    };
    const seen = simulation.run(() => this.#mode.visibleTo(simulation.state, player, copy));
    if (seen === undefined) fail("bad_state", "visibleTo must return the state that is visible.");
    return capture(seen, previous, guiseOf(store, seen), this.rounding);
  }

  effects(simulation: Simulation, player: Player | null, emitted: Emission[]): SeenEffect[] {
    const { frame, state } = simulation;
    const names = Object.keys(this.#game.effects);
    return simulation
      .run(() => emitted.filter((it) => this.#mode.effectVisibleTo(state, player, it) === true))
      .map(({ name, data }) => ({ frame, index: names.indexOf(name), data }));
  }

  payload(simulation: Simulation, player: Player | null): string {
    const seen = simulation.run(() => this.#mode.payloadVisibleTo(simulation.payload, player));
    return toJson("bad_state", "What payloadVisibleTo returned", seen, MAX_PAYLOAD_BYTES);
  }

  dispose(): void {
    if (this.#scratch !== undefined) this.#game.store.dispose?.(this.#scratch);
    this.#scratch = undefined;
  }
}
