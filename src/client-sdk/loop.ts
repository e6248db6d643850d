import { framesIn } from "../protocol/limits.ts";
import type { Game } from "../sim/game-types.ts";
import { memberOf } from "../sim/roster.ts";
import type { Simulation } from "../sim/simulation.ts";
import type { ViewTimes } from "../sim/view/view.ts";
import type { ClientClock } from "./clock/clock.ts";
import { ClientSleep } from "./clock/sleep.ts";
import type { ClientPort, Connection } from "./connection/connection.ts";
import type { Receiver } from "./connection/receiver.ts";
import type { Emitter } from "./emitter.ts";
import type { InputScheduler } from "./input/scheduler.ts";
import type { ClientMode } from "./mode.ts";
import type { ClientOptions, Status } from "./types.ts";

const DEFAULT_PREDICTION_MS = 2000;

/** The parts of a client that its loop works with. */
export interface LoopParts {
  readonly game: Game;
  readonly port: ClientPort;
  readonly emitter: Emitter;
  readonly connection: Connection;
  readonly clock: ClientClock;
  readonly scheduler: InputScheduler;
  readonly mode: ClientMode;
  readonly spectates: boolean;
  status(): Status;
}

/** What a client does each frame: it moves its clock, samples the player's input, and predicts. */
export class ClientLoop {
  readonly sleep: ClientSleep;
  readonly #parts: LoopParts;
  readonly #maxPredictionFrames: number;

  constructor(parts: LoopParts, { maxPredictionFrames }: ClientOptions) {
    this.#parts = parts;
    this.#maxPredictionFrames = parts.spectates
      ? 0
      : (maxPredictionFrames ?? framesIn(DEFAULT_PREDICTION_MS, parts.game.tickRate));
    this.sleep = new ClientSleep({ ...parts, newest: () => this.newest() });
  }

  /** The draw that the player has before them. */
  get drawn(): ViewTimes | undefined {
    return this.#parts.mode.presenter.smoother?.drawn;
  }

  get predictedFrame(): number {
    const { mode, clock, status } = this.#parts;
    const { frame } = mode.simulation;
    if (status() === "closed") return frame;
    const wanted = clock.frame - Math.floor(clock.budget.delayFrames);
    return Math.max(frame, Math.min(wanted, frame + this.#maxPredictionFrames));
  }

  /** The prediction, or the room's newest state if there is none. */
  newest(upToFrame = Infinity): Simulation {
    const { mode, clock, connection, port, status } = this.#parts;
    const predicts = this.#maxPredictionFrames && connection.joined && status() !== "closed";
    if (!predicts) return mode.simulation;
    const { prediction } = mode;
    const { rollbacks } = prediction.timeline;
    const startMs = port.now();
    const predicted = prediction.at(Math.min(this.predictedFrame, upToFrame));
    // Only a rollback gets cheaper by predicting less.
    if (prediction.timeline.rollbacks > rollbacks) clock.budget.spentMs += port.now() - startMs;
    return predicted;
  }

  advance(receiver: Receiver | undefined, nowMs: number): void {
    const { game, mode, clock, scheduler, connection, spectates, status } = this.#parts;
    const { presenter, prediction } = mode;
    if (this.sleep.tick(receiver, nowMs)) {
      scheduler.flush(nowMs, status() === "connected");
    } else {
      // An input that is addressed further ahead needs less lead, and so its player predicts less.
      if (scheduler.autoDelay && !spectates) {
        clock.lead.shiftMs = -Math.min(scheduler.delayFrames * clock.frameMs, connection.rttMs);
      }
      if (clock.advance(nowMs)) prediction.timeline.restart();
      clock.budget.settle(clock.frame - mode.simulation.frame);
      receiver?.play(clock.frame, nowMs);
      if (!spectates) {
        if (game.exactInputFrame) this.#askExactFrame(clock.frame);
        this.#sample(clock.frame, nowMs);
      }
    }
    if (status() === "connected") mode.tick?.(nowMs);
    presenter.effects.flush(this.newest().frame);
  }

  /** What was set just before leaving still counts. */
  sendLastInput(): void {
    const { mode, clock, scheduler, port } = this.#parts;
    scheduler.sampler.hurry();
    const [frame, nowMs] = [clock.frame + 1, port.now()];
    if (clock.stands && scheduler.hasCommands) {
      // By a clock that stands, the input would be as old as the sleep, and dropped.
      scheduler.sampleFor(frame, mode.simulation.frame, nowMs);
      scheduler.flush(nowMs, true);
    } else this.#sample(frame, nowMs);
  }

  #sample(frame: number, nowMs: number): void {
    const { mode, clock, scheduler, status } = this.#parts;
    const { simulation, prediction } = mode;
    const dueMs = clock.timeOf(frame);
    const addressed = scheduler.sample(frame, dueMs, simulation.frame, nowMs, this.drawn);
    if (addressed) prediction.timeline.revise(addressed);
    scheduler.flush(nowMs, status() === "connected");
  }

  /** The game is asked before `frame` is predicted, so that its answer costs no rollback. */
  #askExactFrame(frame: number): void {
    const { game, mode, scheduler, emitter } = this.#parts;
    const { state, roster } = this.newest(frame - 1);
    const own = memberOf(roster, mode.prediction.playerId);
    scheduler.sampler.exactFrame =
      emitter.guard(() => own && game.exactInputFrame?.(state, own.player)) ?? Infinity;
  }
}
