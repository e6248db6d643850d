import { isRefusedWrite, RollroomError } from "../base/error.ts";
import type { Simulation } from "../sim/simulation.ts";
import type { Emitter } from "./emitter.ts";

/**
 * Keeps play going on a page that freezes the live state, as immer does with whatever it is given.
 * Once that is known, every frame is made from a fresh copy.
 */
export class FrozenStates {
  readonly #emitter: Emitter;
  #known = false;

  constructor(emitter: Emitter) {
    this.#emitter = emitter;
  }

  /** Call it before each step. */
  thaw(simulation: Simulation): void {
    // A store with a class of its own may freeze its states itself, as a slab does.
    if (!simulation.game.store.type && Object.isFrozen(simulation.state)) this.#report();
    if (this.#known) simulation.renew();
  }

  /** Whether a step threw because a part of the state was frozen. True once at most. */
  explains(thrown: unknown): boolean {
    return isRefusedWrite(thrown) && this.#report(thrown);
  }

  #report(cause?: unknown): boolean {
    if (this.#known) return false;
    const message = "The page froze the state, as immer and Redux do. Give stores copyState().";
    this.#emitter.emit("error", new RollroomError("state_frozen", message, { cause }));
    this.#known = true;
    return true;
  }
}
