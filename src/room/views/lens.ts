import { writeDelta } from "../../protocol/mirror/delta.ts";
import type { Tree } from "../../protocol/mirror/tree.ts";
import type { Glimpse, SeenEffect } from "../../protocol/mirror/view-codec.ts";
import { Writer } from "../../sim/bytes.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Player } from "../../sim/game-types.ts";
import { MAX_STATE_BYTES } from "../../sim/limits.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { tooLarge } from "../../sim/state/plain-check.ts";
import type { Sight } from "./sight.ts";

interface Shown {
  readonly frame: number;
  readonly tree: Tree;
}

/** What one player, or every spectator, was shown: the frames that their next delta may start from. */
export class Lens {
  readonly #sight: Sight;
  /** As of the last frame that had the player. */
  #player: Player | null;
  /** Oldest first. The first is committed, and the rest may be taken back. */
  #shown: Shown[];
  /** Since the first of those: a correction sends some of them again. */
  #effects: SeenEffect[] = [];
  #unsent: Glimpse[] = [];

  constructor(sight: Sight, committed: Simulation, player: Player | null) {
    this.#sight = sight;
    this.#player = player;
    this.#shown = [{ frame: committed.frame, tree: sight.state(committed, player, undefined) }];
  }

  /** The newest committed frame that was shown, as a delta from nothing. */
  get whole(): Glimpse {
    const { frame, tree } = this.#shown[0] as Shown;
    return { frame, effects: [], delta: this.#delta(undefined, tree) };
  }

  hear(simulation: Simulation, emitted: Emission[]): void {
    if (!emitted.length) return;
    for (const effect of this.#sight.effects(simulation, this.#playerIn(simulation), emitted)) {
      this.#effects.push(effect);
    }
  }

  /** Takes back `root` and all after it. Returns whether any of that had been shown. */
  rewind(root: number): boolean {
    const before = ({ frame }: { frame: number }): boolean => frame < root;
    const { length } = this.#shown;
    this.#shown = this.#shown.filter(before);
    this.#effects = this.#effects.filter(before);
    this.#unsent = this.#unsent.filter(before);
    return this.#shown.length < length;
  }

  look(simulation: Simulation): void {
    const { frame } = simulation;
    const last = this.#shown.at(-1) as Shown;
    if (frame <= last.frame) return;
    const tree = this.#sight.state(simulation, this.#playerIn(simulation), last.tree);
    const effects = this.#effects.filter((it) => it.frame > last.frame && it.frame <= frame);
    this.#shown.push({ frame, tree });
    this.#unsent.push({ frame, effects, delta: this.#delta(last.tree, tree) });
  }

  /** The glimpses to send. With them the client hears that frames up to `horizon` are final. */
  take(horizon: number): Glimpse[] {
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

  #delta(base: Tree, tree: Tree): Uint8Array {
    const writer = new Writer();
    writeDelta(writer, base, tree, this.#sight.rounding);
    return writer.length > MAX_STATE_BYTES ? tooLarge() : writer.finish();
  }
}
