import type { Emitter } from "../client-sdk/emitter.ts";
import { Presenter } from "../client-sdk/presentation/presenter.ts";
import type { Game } from "../sim/game-types.ts";
import type { Simulation } from "../sim/simulation.ts";
import { WORLD } from "../sim/view/view.ts";

/** Draws the local player from the prediction, and all else between two frames that the room sent. */
export class ViewStage extends Presenter {
  readonly #head: Simulation;
  readonly #emitter: Emitter;

  constructor(game: Game, emitter: Emitter, head: Simulation) {
    super(game, emitter);
    this.#head = head;
    this.#emitter = emitter;
  }

  /** The room sent the head, and nothing between `afterFrame` and it. */
  glimpsed(afterFrame: number): void {
    const { frame, state } = this.#head;
    this.#emitter.guard(() => this.smoother?.capture(frame, state, afterFrame));
  }

  /** The screen was at `position` when the frame came that it needs to go past `afterFrame`. */
  waited(afterFrame: number, position: number): void {
    this.smoother?.heard(WORLD, position - afterFrame);
  }

  override draw(
    newest: Simulation,
    position: number,
    nowMs: number,
    localId: number | null,
  ): unknown {
    const { view, tickRate } = newest.game;
    if (!view) return newest.state;
    this.smoother ??= view.smoother(tickRate, true);
    // Without a prediction the newest frame moves in jumps, and the clock must not wait for it.
    return newest === this.#head
      ? this.smoother.draw(newest, position, nowMs, null)
      : super.draw(newest, position, nowMs, localId);
  }
}
