import type { Bytes } from "../../base/bytes.ts";
import { decodeSnapshot } from "../../protocol/snapshot.ts";
import type { FrameRecord } from "../../sim/record.ts";
import { Simulation } from "../../sim/simulation.ts";
import type { Journal } from "../../storage/journal.ts";

/**
 * Takes a simulation back to before a frame that it failed to make.
 *
 * Most matches never need that, so nothing is copied for it. The state is rebuilt from the snapshot
 * that was last made for storage, and the records since. That takes a while, and what threw once
 * will throw again, so from then on each frame that may be taken back starts with a copy.
 */
export class Undo {
  readonly #simulation: Simulation;
  readonly #journal: Journal;
  #snapshot: Bytes | undefined;
  /** As it was at the snapshot, which does not hold it. */
  #listing: string | undefined;
  #copy: Simulation | undefined;

  constructor(simulation: Simulation, journal: Journal) {
    this.#journal = journal;
    this.#simulation = simulation;
  }

  snapshotTaken(snapshot: Bytes): void {
    if (this.#copy) return;
    this.#snapshot = snapshot;
    this.#listing = this.#simulation.listing;
  }

  /** Call it once for each frame, before the first try. */
  prepare({ joins, events, commands }: FrameRecord): void {
    if (joins.length || events.length || commands.length) this.#copy?.copyFrom(this.#simulation);
  }

  undo(): void {
    const simulation = this.#simulation;
    if (this.#copy) {
      simulation.copyFrom(this.#copy);
      return;
    }
    const moment = decodeSnapshot(simulation.game, this.#snapshot as Bytes);
    simulation.restore({ ...moment, listing: this.#listing });
    for (const { record } of this.#journal.framesSinceSnapshot) simulation.step(record);
    this.#snapshot = undefined;
    this.#copy = new Simulation(simulation.game).copyFrom(simulation);
  }

  dispose(): void {
    this.#copy?.dispose();
  }
}
