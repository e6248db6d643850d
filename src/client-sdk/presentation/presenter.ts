import type { Emission } from "../../sim/effect.ts";
import type { Game } from "../../sim/game-types.ts";
import type { Values } from "../../sim/input/layout.ts";
import type { Viewer, Viewpoint } from "../../sim/interest/declaration.ts";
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
  #viewpoint: Viewpoint | undefined;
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

  /** With `interest`, limits the view to what this viewer is near. Without a viewer it shows all. */
  watchAs(viewer?: Viewer): Viewpoint | undefined {
    const { interest, effects, mode } = this.#game;
    this.smoother = undefined;
    // A page that is not sent the whole state is sent only what is near.
    this.#viewpoint = viewer && !mode.hidesState ? interest?.viewpoint(viewer, effects) : undefined;
    return this.#viewpoint;
  }

  predicted(simulation: Simulation, emitted: Emission[]): void {
    if (emitted.length) this.effects.predicted(simulation.frame, emitted);
    this.capture(simulation);
  }

  /** `foreseen`: the prediction of this frame was right, and is captured already. */
  confirmed(simulation: Simulation, emitted: Emission[], foreseen: boolean): void {
    this.effects.confirmed(simulation.frame, emitted, simulation.result !== null);
    // With a viewpoint, the prediction was captured without what is far.
    if (!foreseen || this.#viewpoint) this.capture(simulation);
  }

  /** With `afterFrame`, the frames between that one and this will never be captured. */
  capture(captured: Frame, afterFrame?: number): void {
    try {
      this.#viewpoint?.turnTo(captured);
      this.smoother?.capture(captured.frame, captured.state, afterFrame);
    } catch (thrown) {
      this.#emitter.emit("error", thrown);
    }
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
    this.smoother ??= view?.smoother(
      tickRate,
      this.#delaysWorld,
      (error) => this.#emitter.emit("error", error),
      this.#viewpoint,
    );
    return this.smoother;
  }

  draw(newest: Frame, position: number, nowMs: number, localId: number | null): unknown {
    const smoother = this.startDrawing();
    return this.show(
      newest,
      smoother && (() => smoother.draw(newest, position, nowMs, localId, this.wanted)),
    );
  }

  /** What `draw` gives, or else the state as it is, less what is far. */
  show(newest: Frame, draw = (): unknown => newest.state): unknown {
    return this.#viewpoint ? this.#viewpoint.show(newest, draw) : draw();
  }
}
