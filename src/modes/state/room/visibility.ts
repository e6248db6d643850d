import { Writer } from "../../../base/bytes.ts";
import { fail } from "../../../base/error.ts";
import { toJson } from "../../../base/json.ts";
import type { Emission } from "../../../sim/effect.ts";
import type { Game, Player } from "../../../sim/game-types.ts";
import { MAX_PAYLOAD_BYTES, MAX_STATE_BYTES } from "../../../sim/limits.ts";
import { checkpointOf, Generator } from "../../../sim/math/random.ts";
import { withGameMath } from "../../../sim/math/scope.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import { effectDataOf } from "../../../sim/state/plain.ts";
import { tooLarge } from "../../../sim/state/plain-check.ts";
import type { PartTracker } from "../../../sim/state/store.ts";
import type { StateMode } from "../mode.ts";
import { writeDelta } from "../wire/delta.ts";
import { Rounding } from "../wire/precision.ts";
import { adapterFor } from "../wire/store-adapter.ts";
import { capture, type Tree } from "../wire/tree.ts";
import type { VisibleEffect } from "../wire/update.ts";

/** What a viewer sees now, and how that differs from what they saw before. */
interface Change {
  readonly tree: Tree;
  readonly delta: Uint8Array;
}

/** The match's own generator stands at the next frame's draws, which a filter's noise would give away. */
function runFilter<T>(simulation: Simulation, player: Player | null, filter: () => T): T {
  let generator: Generator | undefined;
  const random = (): number => {
    generator ??= new Generator().restore(
      checkpointOf(`${player?.id} ${simulation.frame} ${simulation.checkpoint}`),
    );
    return generator.next();
  };
  return simulation.run(() => withGameMath(random, filter));
}

/** Asks the game what a player, or with null a spectator, may see. Nothing else leaves the room. */
export class Visibility {
  readonly #rounding: Rounding;
  readonly #game: Game;
  readonly #mode: StateMode;
  /** The last copy that a filter asked for, whose memory the next one reuses. */
  #scratch: unknown;
  #scratchParts: PartTracker | undefined;
  /** The newest change to a state of which nothing was hidden. All who see as much share it. */
  #unfiltered: (Change & { readonly frame: number; readonly previous: Tree }) | undefined;

  constructor(game: Game, mode: StateMode) {
    this.#game = game;
    this.#mode = mode;
    this.#rounding = Rounding.of(mode.precision);
  }

  state(simulation: Simulation, player: Player | null): Tree {
    return this.#capture(this.#filter(simulation, player), undefined);
  }

  change(simulation: Simulation, player: Player | null, previous: Tree): Change {
    const { frame, state } = simulation;
    const seen = this.#filter(simulation, player);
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
    const { frame, state } = simulation;
    const names = Object.keys(this.#game.effects);
    const codec = effectDataOf(this.#game.store);
    return runFilter(simulation, player, () =>
      emitted.filter((it) => this.#mode.effectVisibleTo(state, player, it) === true),
    ).map(({ name, data }) => ({ frame, index: names.indexOf(name), data, codec }));
  }

  payload(simulation: Simulation, player: Player | null): string {
    const seen = runFilter(simulation, player, () =>
      this.#mode.payloadVisibleTo(simulation.payload, player),
    );
    return toJson("bad_state", "What payloadVisibleTo returned", seen, MAX_PAYLOAD_BYTES);
  }

  dispose(): void {
    const spare = this.#takeScratch();
    if (spare !== undefined) this.#game.store.dispose?.(spare);
  }

  /** Gives up the last copy, and frees the parts that the filter took out of it. */
  #takeScratch(): unknown {
    const spare = this.#scratch;
    this.#scratchParts?.disposeDropped();
    this.#scratch = this.#scratchParts = undefined;
    return spare;
  }

  #capture(seen: unknown, previous: Tree): Tree {
    return capture(seen, previous, adapterFor(this.#game.store, seen), this.#rounding);
  }

  #filter(simulation: Simulation, player: Player | null): unknown {
    const copy = (): unknown => {
      const { store } = this.#game;
      this.#scratch = store.copy(simulation.state, this.#takeScratch());
      this.#scratchParts = store.trackParts?.(this.#scratch);
      return this.#scratch;
    };
    const seen = runFilter(simulation, player, () =>
      this.#mode.visibleTo(simulation.state, player, copy),
    );
    if (seen === undefined) fail("bad_state", "visibleTo must return the state that is visible.");
    return seen;
  }
}
