import type { Emission } from "../../../sim/effect.ts";
import type { Player } from "../../../sim/game-types.ts";
import { memberOf } from "../../../sim/roster.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import type { Tree } from "../wire/tree.ts";
import type { StateDelta, VisibleEffect } from "../wire/update.ts";
import type { Visibility } from "./visibility.ts";

/** The visible state of a frame that both ends hold, and that a delta can therefore start from. */
interface Baseline {
  readonly frame: number;
  readonly tree: Tree;
}

/** The baselines of one player, or of all spectators, and the deltas from each to the next. */
export class Baselines {
  readonly #visibility: Visibility;
  /** As of the last frame that had the player. */
  #player: Player | null;
  /** Oldest first. The first is committed, and a rollback may take back the rest. */
  #baselines: Baseline[];
  /** The visible effects since the first baseline. A correction sends some of them again. */
  #effects: VisibleEffect[] = [];
  #unsent: StateDelta[] = [];
  /** Baselines have been taken back, and no delta tells the client so yet. */
  #owesCorrection = false;

  constructor(visibility: Visibility, committed: Simulation, player: Player | null) {
    this.#visibility = visibility;
    this.#player = player;
    this.#baselines = [{ frame: committed.frame, tree: visibility.state(committed, player) }];
  }

  /** The committed baseline, as a delta from nothing. */
  get whole(): StateDelta {
    const { frame, tree } = this.#baselines[0] as Baseline;
    return { frame, effects: [], delta: this.#visibility.delta(undefined, tree) };
  }

  /** Notes a frame's effects. A frame that is made a second time replaces all from there on. */
  frameMade(simulation: Simulation, emitted: Emission[]): void {
    const before = ({ frame }: { frame: number }): boolean => frame < simulation.frame;
    this.#owesCorrection ||= !this.#baselines.every(before);
    this.#baselines = this.#baselines.filter(before);
    this.#effects = this.#effects.filter(before);
    this.#unsent = this.#unsent.filter(before);
    if (emitted.length) {
      const player = this.#playerIn(simulation);
      for (const effect of this.#visibility.effects(simulation, player, emitted)) {
        this.#effects.push(effect);
      }
    }
    if (this.#owesCorrection) this.addDelta(simulation);
  }

  /** Makes the simulation's frame a baseline, and queues the delta that leads to it. */
  addDelta(simulation: Simulation): void {
    const { frame } = simulation;
    const last = this.#baselines.at(-1) as Baseline;
    if (frame <= last.frame) return;
    const player = this.#playerIn(simulation);
    const { tree, delta } = this.#visibility.change(simulation, player, last.tree);
    const effects = this.#effects.filter((it) => it.frame > last.frame && it.frame <= frame);
    this.#baselines.push({ frame, tree });
    this.#unsent.push({ frame, effects, delta });
    this.#owesCorrection = false;
  }

  /** The deltas to send. With them the client hears that frames up to `horizon` are final. */
  takeUnsent(horizon: number): StateDelta[] {
    while ((this.#baselines[1]?.frame ?? Infinity) <= horizon) this.#baselines.shift();
    const first = (this.#baselines[0] as Baseline).frame;
    this.#effects = this.#effects.filter(({ frame }) => frame > first);
    return this.#unsent.splice(0);
  }

  #playerIn({ roster }: Simulation): Player | null {
    this.#player = memberOf(roster, this.#player?.id)?.player ?? this.#player;
    return this.#player;
  }
}
