import type { Emission } from "../../../sim/effect.ts";
import type { Player } from "../../../sim/game-types.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import type { Tree } from "../wire/tree.ts";
import type { StateDelta, VisibleEffect } from "../wire/update.ts";
import type { Visibility } from "./visibility.ts";

interface Shown {
  readonly frame: number;
  readonly tree: Tree;
}

/** What one player, or every spectator, was shown: the frames that their next delta may start from. */
export class Baselines {
  readonly #visibility: Visibility;
  /** As of the last frame that had the player. */
  #player: Player | null;
  /** Oldest first. The first is committed, and the rest may be taken back. */
  #shown: Shown[];
  /** Since the first of those: a correction sends some of them again. */
  #effects: VisibleEffect[] = [];
  #unsent: StateDelta[] = [];
  /** Frames that were shown have been taken back, and no glimpse says so yet. */
  #owesCorrection = false;

  constructor(visibility: Visibility, committed: Simulation, player: Player | null) {
    this.#visibility = visibility;
    this.#player = player;
    this.#shown = [{ frame: committed.frame, tree: visibility.state(committed, player) }];
  }

  /** The newest committed frame that was shown, as a delta from nothing. */
  get whole(): StateDelta {
    const { frame, tree } = this.#shown[0] as Shown;
    return { frame, effects: [], delta: this.#visibility.delta(undefined, tree) };
  }

  /** Hears of a frame that was just made. If it is not the first time, it replaces all from there on. */
  hear(simulation: Simulation, emitted: Emission[]): void {
    const before = ({ frame }: { frame: number }): boolean => frame < simulation.frame;
    this.#owesCorrection ||= !this.#shown.every(before);
    this.#shown = this.#shown.filter(before);
    this.#effects = this.#effects.filter(before);
    this.#unsent = this.#unsent.filter(before);
    if (emitted.length) {
      for (const effect of this.#visibility.effects(
        simulation,
        this.#playerIn(simulation),
        emitted,
      ))
        this.#effects.push(effect);
    }
    if (this.#owesCorrection) this.look(simulation);
  }

  look(simulation: Simulation): void {
    const { frame } = simulation;
    const last = this.#shown.at(-1) as Shown;
    if (frame <= last.frame) return;
    const { tree, delta } = this.#visibility.change(
      simulation,
      this.#playerIn(simulation),
      last.tree,
    );
    const effects = this.#effects.filter((it) => it.frame > last.frame && it.frame <= frame);
    this.#shown.push({ frame, tree });
    this.#unsent.push({ frame, effects, delta });
    this.#owesCorrection = false;
  }

  /** The deltas to send. With them the client hears that frames up to `horizon` are final. */
  take(horizon: number): StateDelta[] {
    while ((this.#shown[1]?.frame ?? Infinity) <= horizon) this.#shown.shift();
    const first = (this.#shown[0] as Shown).frame;
    this.#effects = this.#effects.filter(({ frame }) => frame > first);
    return this.#unsent.splice(0);
  }

  #playerIn({ roster }: Simulation): Player | null {
    this.#player =
      roster.find(({ player }) => player.id === this.#player?.id)?.player ?? this.#player;
    return this.#player;
  }
}
