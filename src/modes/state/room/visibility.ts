import type { Emission } from "../../../sim/effect.ts";
import type { Game, Player } from "../../../sim/game-types.ts";
import { MAX_STATE_BYTES } from "../../../sim/limits.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import { tooLarge } from "../../../sim/state/plain/check.ts";
import { effectCodecOf, wholeStore } from "../../../sim/state/plain/plain.ts";
import type { Store } from "../../../sim/state/store.ts";
import { Filter, runFilter } from "../filter.ts";
import { CutState } from "../interest/cut-state.ts";
import { type Sight, Sights, type WasHeld } from "../interest/sights.ts";
import type { StateMode } from "../mode.ts";
import { capture } from "../wire/capture.ts";
import { Chunks } from "../wire/chunks.ts";
import { Rounding } from "../wire/precision.ts";
import { adapterFor } from "../wire/store-adapter.ts";
import type { Tree } from "../wire/tree.ts";
import type { VisibleEffect } from "../wire/update.ts";
import { writeDelta } from "../wire/write-delta.ts";
import { SharedTrees } from "./shared-trees.ts";

/** Where viewers have too little in common for sharing to pay, it is tried again after this many frames. */
const FRAMES_APART = 20;

/** What one viewer sees of one frame. */
export interface View {
  readonly tree: Tree;
  /** With `interest`. */
  readonly sight?: Sight;
}

/** The frame that viewers are being shown, and the work on it that they share. */
interface Shown {
  readonly simulation: Simulation;
  readonly frame: number;
  readonly state: unknown;
  /** How many viewers have been shown less than all of it. */
  filtered: number;
  source?: SharedTrees;
  /** The state's tree, once a viewer sees all of it, and the last delta that led there. */
  whole?: { readonly tree: Tree; base?: Tree; delta?: Uint8Array };
}

/** What each viewer may see, as trees and as deltas between them. Nothing else leaves the room. */
export class Visibility {
  readonly #rounding: Rounding;
  readonly #game: Game;
  readonly #store: Store;
  readonly #filter: Filter;
  readonly #trees: SharedTrees;
  readonly #sights: Sights | undefined;
  readonly #chunks = new Chunks();
  readonly #effectBytes = new WeakMap<Emission, Uint8Array>();
  #shown: Shown | undefined;
  /** Whether the last frame had several filtered viewers. One alone has no one to share with. */
  #hasCrowd = false;
  /** For how many more frames viewers share nothing. */
  #framesApart = 0;

  constructor(game: Game, mode: StateMode) {
    this.#game = game;
    this.#store = wholeStore(game.store);
    this.#filter = new Filter(this.#store, mode);
    this.#rounding = Rounding.of(mode.precision);
    this.#trees = new SharedTrees(this.#store);
    this.#sights = game.interest && new Sights(game.interest, this.#trees, this.#rounding);
  }

  /** `wasHeld` stands in for what `before` says of the entities at the edge of the viewer's interest. */
  view(simulation: Simulation, player: Player | null, before?: View, wasHeld?: WasHeld): View {
    const shown = this.#show(simulation);
    const { state } = simulation;
    const { interest } = this.#game;
    const previous = before?.tree;
    if (interest && this.#sights) {
      const area = runFilter(simulation, player, () => interest.areaOf(state, player));
      const sight = this.#sights.of(area, wasHeld ?? before?.sight);
      const cut = new CutState(this.#store, this.#trees, state, interest.collections, sight);
      const seen = this.#filter.state(simulation, player, cut);
      return { tree: cut.capture(seen, previous, this.#rounding), sight };
    }
    const seen = this.#filter.state(simulation, player);
    const adapter = adapterFor(this.#store, seen);
    if (seen === state) {
      shown.whole ??= { tree: capture(seen, previous, adapter, this.#rounding) };
      return { tree: shown.whole.tree };
    }
    shown.filtered++;
    if (!shown.source && !this.#framesApart && (shown.filtered > 1 || this.#hasCrowd)) {
      this.#trees.open(state);
      shown.source = this.#trees;
    }
    return { tree: capture(seen, previous, adapter, this.#rounding, shown.source) };
  }

  /** Drops what viewers share: its frame may have been made again, with another result. */
  forget(): void {
    const { filtered, source } = this.#shown ?? {};
    if (filtered) {
      this.#hasCrowd = filtered > 1;
      if (!source) this.#framesApart = Math.max(0, this.#framesApart - 1);
      else if (filtered > 1 && source.unpaid > 0) this.#framesApart = FRAMES_APART;
    }
    this.#shown = undefined;
  }

  delta(base: Tree, tree: Tree): Uint8Array {
    const whole = this.#shown?.whole?.tree === tree ? this.#shown?.whole : undefined;
    if (whole?.delta && whole.base === base) return whole.delta;
    const known = this.#trees.known.size ? this.#trees.known : undefined;
    const delta = this.#chunks.write((it) => writeDelta(it, base, tree, this.#rounding, known));
    if (delta.length > MAX_STATE_BYTES) tooLarge();
    if (whole) Object.assign(whole, { base, delta });
    return delta;
  }

  effects(
    simulation: Simulation,
    player: Player | null,
    emitted: Emission[],
  ): VisibleEffect<Uint8Array>[] {
    const { frame } = simulation;
    return this.#filter.effects(simulation, player, emitted).map((emission) => ({
      frame,
      index: Object.keys(this.#game.effects).indexOf(emission.name),
      data: this.#bytesOf(emission),
    }));
  }

  payload(simulation: Simulation, player: Player | null): unknown {
    return this.#filter.payload(simulation, player);
  }

  dispose(): void {
    this.#filter.dispose();
  }

  #show(simulation: Simulation): Shown {
    const { frame, state } = simulation;
    const shown = this.#shown;
    if (shown?.simulation === simulation && shown.frame === frame && shown.state === state) {
      return shown;
    }
    this.forget();
    this.#trees.known.clear();
    const sights = this.#sights;
    if (sights) {
      this.#trees.open(state);
      runFilter(simulation, null, () => sights.open(state));
    }
    this.#shown = { simulation, frame, state, filtered: 0 };
    return this.#shown;
  }

  #bytesOf(emission: Emission): Uint8Array {
    let bytes = this.#effectBytes.get(emission);
    if (!bytes) {
      bytes = this.#chunks.write((it) => effectCodecOf(this.#game.store).write(it, emission.data));
      this.#effectBytes.set(emission, bytes);
    }
    return bytes;
  }
}
