import type { Emitter } from "../emitter.ts";
import type { Confirmed } from "../types.ts";

/** Tells listeners of each confirmed frame once, though a snapshot may go back to an earlier one. */
export class Confirmations {
  /** The newest frame of this epoch that listeners were told of. */
  frame = -1;
  readonly #emitter: Emitter;

  constructor(emitter: Emitter) {
    this.#emitter = emitter;
  }

  /** A snapshot of `frame` has come from another epoch than `before`, which is 0 at the join. */
  newEpoch(before: number, epoch: number, frame: number): void {
    this.frame = -1;
    if (before) this.#emitter.emit("reset", { epoch, frame });
  }

  /** `source.confirmed` is read only if `frame` is new, and someone listens. */
  announce(frame: number, source: { readonly confirmed: Confirmed }): void {
    if (frame <= this.frame) return;
    this.frame = frame;
    if (this.#emitter.has("confirmed")) this.#emitter.emit("confirmed", source.confirmed);
  }
}
