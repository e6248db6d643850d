import { framesIn } from "../../protocol/limits.ts";
import type { Hello } from "../../protocol/upstream.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { StoredRoom } from "../../storage/stored-room.ts";
import type { Seat } from "../seats/seat.ts";

/** The first to come back to a restored room. */
export interface Returner {
  readonly hello: Hello;
  readonly seat: Seat | undefined;
}

/**
 * A match in which no one does anything is written seldom, since such frames can be made again. This
 * works out how far they had got when the server died, which nothing stored can tell.
 */
export class StillFrames {
  readonly #simulation: Simulation;
  readonly #afterFrame: number;
  readonly #writtenAtMs: number;
  readonly #maxCount: number;

  /** `lastFrame` is the last one stored. A match that was restored to an earlier one had input since. */
  constructor(simulation: Simulation, stored: StoredRoom, lastFrame: number) {
    this.#simulation = simulation;
    this.#afterFrame = simulation.frame;
    this.#writtenAtMs = stored.activeAtMs;
    this.#maxCount = simulation.frame === lastFrame ? (stored.stillFrames ?? 0) : 0;
  }

  /** A page that was connected to the last knows. Otherwise the clock says how many there can have been. */
  lastFrame(wallMs: number, returner?: Returner): number {
    const { game, roster } = this.#simulation;
    const byClock = framesIn(wallMs - this.#writtenAtMs, game.tickRate);
    const knows =
      returner?.hello.returning &&
      roster.some(({ player }) => player.connected && player.id === returner.seat?.id);
    const seen = knows ? returner.hello.frame - this.#afterFrame : Infinity;
    return this.#afterFrame + Math.min(this.#maxCount, byClock, seen);
  }
}
