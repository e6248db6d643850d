import { framesIn } from "../../protocol/limits.ts";
import type { FrameRecord } from "../../sim/record.ts";
import { Simulation } from "../../sim/simulation.ts";
import { MAX_CATCH_UP_MS } from "../limits.ts";

/**
 * Takes a simulation back to before a frame that it failed to make.
 *
 * Only a frame with a join, an event or a command can be taken back, so only such a frame starts with
 * a copy. The copy serves the next few frames too, which are then played again: no more of them than
 * a room may make in one go to catch up.
 */
export class Undo {
  readonly #simulation: Simulation;
  /** How many frames one copy serves. */
  #span: number;
  #copy: Simulation | undefined;
  #sinceCopy: FrameRecord[] = [];

  constructor(simulation: Simulation) {
    this.#simulation = simulation;
    this.#span = framesIn(MAX_CATCH_UP_MS, simulation.game.tickRate);
  }

  /** Call it before each try of a frame. */
  prepare({ joins, events, commands }: FrameRecord): void {
    if (this.#copy || !(joins.length || events.length || commands.length)) return;
    this.#copy = new Simulation(this.#simulation.game).copyFrom(this.#simulation);
  }

  made(record: FrameRecord): void {
    if (this.#copy && this.#sinceCopy.push(record) >= this.#span) this.dispose();
  }

  undo(): void {
    this.#simulation.copyFrom(this.#copy as Simulation);
    for (const record of this.#sinceCopy) this.#simulation.step(record);
    if (this.#sinceCopy.length) this.dispose();
    // What threw once will throw again, and from now on costs no frames.
    this.#span = 1;
  }

  dispose(): void {
    this.#copy?.dispose();
    this.#copy = undefined;
    this.#sinceCopy = [];
  }
}
