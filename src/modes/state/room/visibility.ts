import { Writer } from "../../../base/bytes.ts";
import type { Emission } from "../../../sim/effect.ts";
import type { Game, Player } from "../../../sim/game-types.ts";
import { MAX_STATE_BYTES } from "../../../sim/limits.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import { tooLarge } from "../../../sim/state/plain/check.ts";
import { effectCodecOf, wholeStore } from "../../../sim/state/plain/plain.ts";
import { Filter } from "../filter.ts";
import type { StateMode } from "../mode.ts";
import { capture } from "../wire/capture.ts";
import { writeDelta } from "../wire/delta.ts";
import { Rounding } from "../wire/precision.ts";
import { adapterFor } from "../wire/store-adapter.ts";
import type { Tree } from "../wire/tree.ts";
import type { VisibleEffect } from "../wire/update.ts";

/** What a viewer sees now, and how that differs from what they saw before. */
interface Change {
  readonly tree: Tree;
  readonly delta: Uint8Array;
}

/** What each viewer may see, as trees and as deltas between them. Nothing else leaves the room. */
export class Visibility {
  readonly #rounding: Rounding;
  readonly #game: Game;
  readonly #filter: Filter;
  /** The newest change to a state of which nothing was hidden. All who see as much share it. */
  #unfiltered: (Change & { readonly frame: number; readonly previous: Tree }) | undefined;

  constructor(game: Game, mode: StateMode) {
    this.#game = game;
    this.#filter = new Filter(wholeStore(game.store), mode);
    this.#rounding = Rounding.of(mode.precision);
  }

  state(simulation: Simulation, player: Player | null): Tree {
    return this.#capture(this.#filter.state(simulation, player), undefined);
  }

  change(simulation: Simulation, player: Player | null, previous: Tree): Change {
    const { frame, state } = simulation;
    const seen = this.#filter.state(simulation, player);
    const shared =
      seen === state && this.#unfiltered?.frame === frame ? this.#unfiltered : undefined;
    if (shared && shared.previous === previous) return shared;
    const tree = this.#capture(seen, previous);
    const delta = this.delta(previous, tree);
    // The trees are equal. Taking the shared one lets this viewer share the next delta too.
    if (shared) return { tree: shared.tree, delta };
    if (seen === state) this.#unfiltered = { frame, previous, tree, delta };
    return { tree, delta };
  }

  /** Drops the shared change: its frame may have been made again, with another result. */
  forget(): void {
    this.#unfiltered = undefined;
  }

  delta(base: Tree, tree: Tree): Uint8Array {
    const writer = new Writer();
    writeDelta(writer, base, tree, this.#rounding);
    return writer.length > MAX_STATE_BYTES ? tooLarge() : writer.finish();
  }

  effects(simulation: Simulation, player: Player | null, emitted: Emission[]): VisibleEffect[] {
    const { frame } = simulation;
    const names = Object.keys(this.#game.effects);
    const codec = effectCodecOf(this.#game.store);
    return this.#filter
      .effects(simulation, player, emitted)
      .map(({ name, data }) => ({ frame, index: names.indexOf(name), data, codec }));
  }

  payload(simulation: Simulation, player: Player | null): unknown {
    return this.#filter.payload(simulation, player);
  }

  dispose(): void {
    this.#filter.dispose();
  }

  #capture(seen: unknown, previous: Tree): Tree {
    return capture(seen, previous, adapterFor(wholeStore(this.#game.store), seen), this.#rounding);
  }
}
