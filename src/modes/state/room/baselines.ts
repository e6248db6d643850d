import { same } from "../../../base/equal.ts";
import type { Emission } from "../../../sim/effect.ts";
import type { Player } from "../../../sim/game-types.ts";
import { memberOf } from "../../../sim/roster.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import type { StateDelta, VisibleEffect } from "../wire/update.ts";
import { isEqual } from "../wire/write-delta.ts";
import type { View, Visibility } from "./visibility.ts";

type Effects = readonly VisibleEffect<Uint8Array>[];

/** The visible state of a frame that both ends hold, and that a delta can therefore start from. */
interface Baseline {
  readonly frame: number;
  readonly view: View;
  /** Since the baseline before. */
  readonly effects: Effects;
}

/** The baselines of one player, or of all spectators, and the deltas from each to the next. */
export class Baselines {
  readonly #visibility: Visibility;
  /** As of the last frame that had the player. */
  #player: Player | null;
  /** Oldest first. The first is committed, and a rollback may take back the rest. */
  readonly #baselines: Baseline[];
  /** The visible effects since the first baseline. A correction sends some of them again. */
  #effects: VisibleEffect<Uint8Array>[] = [];
  #unsent: StateDelta<Uint8Array>[] = [];

  constructor(visibility: Visibility, committed: Simulation, player: Player | null) {
    this.#visibility = visibility;
    this.#player = player;
    const view = visibility.view(committed, player);
    this.#baselines = [{ frame: committed.frame, view, effects: [] }];
  }

  /** The committed baseline, as a delta from nothing. */
  get whole(): StateDelta<Uint8Array> {
    const { frame, view } = this.#baselines[0] as Baseline;
    return { frame, effects: [], delta: this.#visibility.delta(undefined, view.tree) };
  }

  /** Notes a frame's effects. A frame that is made a second time is followed by all after it. */
  frameMade(simulation: Simulation, emitted: Emission[]): void {
    const { frame } = simulation;
    while ((this.#effects.at(-1)?.frame ?? -1) >= frame) this.#effects.pop();
    if (emitted.length) {
      const player = this.#playerIn(simulation);
      for (const effect of this.#visibility.effects(simulation, player, emitted)) {
        this.#effects.push(effect);
      }
    }
    if (frame <= (this.#baselines.at(-1) as Baseline).frame) this.#review(simulation);
  }

  /** Makes the simulation's frame a baseline, and queues the delta that leads to it. */
  addDelta(simulation: Simulation): void {
    const last = this.#baselines.at(-1) as Baseline;
    if (simulation.frame > last.frame) this.#add(this.#after(last, simulation));
  }

  /** The deltas to send. With them the client hears that frames up to `horizon` are final. */
  takeUnsent(horizon: number): StateDelta<Uint8Array>[] {
    while ((this.#baselines[1]?.frame ?? Infinity) <= horizon) this.#baselines.shift();
    const first = (this.#baselines[0] as Baseline).frame;
    if (this.#effects.length) this.#effects = this.#effects.filter(({ frame }) => frame > first);
    return this.#unsent.splice(0);
  }

  /**
   * Corrects the first baseline that a rollback has changed for this viewer. Any other correction
   * would tell that someone out of sight had acted late, and when.
   */
  #review(simulation: Simulation): void {
    const { frame, result } = simulation;
    const baselines = this.#baselines;
    const at = baselines.findIndex((it) => it.frame >= frame);
    const [last, sent] = [baselines[at - 1], baselines[at] as Baseline];
    // After an end, no frame comes to review the later baselines.
    if (!last || (sent.frame > frame && result === null)) return;
    const made = this.#after(last, simulation);
    const stands = result === null && same(sent.effects, made.effects);
    if (stands && isEqual(sent.view.tree, made.view.tree)) {
      baselines[at] = made;
      return;
    }
    baselines.length = at;
    this.#unsent = this.#unsent.filter((delta) => delta.frame < frame);
    this.#add(made);
  }

  #after(last: Baseline, simulation: Simulation): Baseline {
    const { frame } = simulation;
    const view = this.#visibility.view(simulation, this.#playerIn(simulation), last.view);
    const effects = this.#effects.filter((it) => it.frame > last.frame && it.frame <= frame);
    return { frame, view, effects };
  }

  #add(baseline: Baseline): void {
    const { frame, effects, view } = baseline;
    const last = this.#baselines.at(-1) as Baseline;
    this.#unsent.push({ frame, effects, delta: this.#visibility.delta(last.view.tree, view.tree) });
    this.#baselines.push(baseline);
  }

  #playerIn({ roster }: Simulation): Player | null {
    this.#player &&= memberOf(roster, this.#player.id)?.player ?? this.#player;
    return this.#player;
  }
}
