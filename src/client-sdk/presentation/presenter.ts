import type { Emission } from "../../sim/effect.ts";
import type { Game } from "../../sim/game-types.ts";
import type { Values } from "../../sim/input/layout.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { Smoother } from "../../sim/view/view.ts";
import type { Emitter } from "../emitter.ts";
import { Effects } from "./effects.ts";

/** What drawing needs of a simulation. */
export type Frame = Pick<Simulation, "game" | "frame" | "state" | "roster">;

/** What players see and hear. It watches simulations and never writes to one. */
export class Presenter {
  readonly effects: Effects;
  /** Made on the first draw, so that a client which draws nothing captures nothing. */
  smoother: Smoother | undefined;
  /** The local player's held input, as the controls have it now. */
  wanted: Values | undefined;
  readonly #game: Game;
  readonly #emitter: Emitter;
  readonly #delaysWorld: boolean;

  /** `delaysWorld`: all that is not the local player's is drawn in the past, by one delay. */
  constructor(game: Game, emitter: Emitter, { delaysWorld = false } = {}) {
    this.#delaysWorld = delaysWorld;
    this.#game = game;
    this.#emitter = emitter;
    this.effects = new Effects(game, emitter);
  }

  predicted(simulation: Simulation, emitted: Emission[]): void {
    if (emitted.length) this.effects.predicted(simulation.frame, emitted);
    this.capture(simulation);
  }

  /** `foreseen`: the prediction of this frame was right, and is captured already. */
  confirmed(simulation: Simulation, emitted: Emission[], foreseen: boolean): void {
    this.effects.confirmed(simulation.frame, emitted, simulation.result !== null);
    if (!foreseen) this.capture(simulation);
  }

  /** With `afterFrame`, the frames between that one and this will never be captured. */
  capture({ frame, state }: Frame, afterFrame?: number): void {
    if (this.smoother) this.#emitter.guard(() => this.smoother?.capture(frame, state, afterFrame));
  }

  /** The timeline is over, and whatever follows does not continue it. */
  cut(): void {
    this.smoother?.forget();
    this.effects.rewind();
    this.effects.flush(Infinity);
  }

  /** Gives the smoother, if the game has a view. */
  startDrawing(): Smoother | undefined {
    const { view, tickRate } = this.#game;
    this.smoother ??= view?.smoother(tickRate, this.#delaysWorld, (error) =>
      this.#emitter.emit("error", error),
    );
    return this.smoother;
  }

  draw(newest: Frame, position: number, nowMs: number, localId: number | null): unknown {
    const smoother = this.startDrawing();
    return smoother ? smoother.draw(newest, position, nowMs, localId, this.wanted) : newest.state;
  }
}
