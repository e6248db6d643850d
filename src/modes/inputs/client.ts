import { hex } from "../../base/digest.ts";
import { fail } from "../../base/error.ts";
import type { Emitter } from "../../client-sdk/emitter.ts";
import type { Outbox } from "../../client-sdk/input/outbox.ts";
import { Prediction } from "../../client-sdk/prediction.ts";
import { Presenter } from "../../client-sdk/presentation/presenter.ts";
import type { Confirmed, Desync } from "../../client-sdk/types.ts";
import type { Welcome } from "../../protocol/downstream.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import { decodeSnapshot } from "../../protocol/snapshot.ts";
import type { Game } from "../../sim/game-types.ts";
import { parsePayload, Simulation } from "../../sim/simulation.ts";
import { diagnose } from "./diagnosis.ts";
import { Repair } from "./repair.ts";

/** The client's copy of the match: snapshots and frames go in, each checked against its hash. */
export class Replica {
  readonly simulation: Simulation;
  prediction: Prediction;
  readonly repair = new Repair();
  presenter: Presenter;
  /** 0 until the first snapshot. */
  epoch = 0;
  /** The match-start payload, as JSON. */
  payload = "";
  /** Sees each frame before it is committed. */
  watcher: ((frame: CommittedFrame) => void) | undefined;
  #createdAtMs: number | undefined;
  #desync: Desync | undefined;
  readonly #emitter: Emitter;
  #hash: number | null = null;
  /** A repair may go back in time for a spectator, and no frame is announced twice. */
  #announcedFrame = -1;
  /** The confirmed frame on which predicting threw. It is tried again after the next. */
  #threwAfterFrame = -1;

  constructor(game: Game, outbox: Outbox, emitter: Emitter) {
    this.simulation = new Simulation(game);
    this.presenter = new Presenter(game, emitter);
    this.prediction = new Prediction(this.simulation, outbox, this.presenter);
    this.#emitter = emitter;
  }

  /** How far it has followed the room's stream. */
  get frame(): number {
    return this.simulation.frame;
  }

  get confirmed(): Confirmed {
    const { frame, state } = this.simulation;
    return { epoch: this.epoch, frame, state, hash: this.#hash === null ? null : hex(this.#hash) };
  }

  /** @throws `room_deleted` if an earlier welcome came from another room with the same id. */
  belongTo({ createdAtMs }: Welcome): void {
    this.#createdAtMs ??= createdAtMs;
    if (createdAtMs !== this.#createdAtMs)
      fail("room_deleted", "The room was deleted. Join again.");
  }

  /** Returns the desync that this snapshot repairs, if any. */
  load(snapshot: Uint8Array, { epoch, payload }: Welcome, nowMs: number): Desync | undefined {
    const { simulation, presenter } = this;
    const { game } = simulation;
    const before = this.epoch;
    const desync = this.#desync;
    const moment = decodeSnapshot(game, snapshot);
    if (epoch !== before) {
      this.payload = payload;
      simulation.payload = parsePayload(game, payload);
    } else if (desync && moment.frame === simulation.frame) {
      desync.comparedFrame = moment.frame;
      // A state that is wrong may also be one that cannot be walked.
      desync.differences = this.#emitter.guard(() => diagnose(game, moment, simulation)) ?? [];
    }
    simulation.restore(moment);
    this.#desync = undefined;
    this.epoch = epoch;
    this.#hash = simulation.hash();
    this.prediction.restart();
    this.repair.repaired(nowMs);
    if (epoch !== before) {
      this.#announcedFrame = -1;
      presenter.cut();
      if (before) this.#emitter.emit("reset", { epoch, frame: simulation.frame });
    }
    presenter.capture(simulation);
    if (desync) this.#emitter.emit("desync", desync);
    this.#announce();
    return desync;
  }

  /** @throws `desync`, when repairs do not help. */
  commit(committed: CommittedFrame, position: number, nowMs: number): void {
    const { record, hash } = committed;
    this.watcher?.(committed);
    const { simulation, prediction, repair } = this;
    this.#hash = null;
    let cause: unknown;
    try {
      const emitted = prediction.commit(record, position);
      // The room hashes the last frame, so an end that comes with no hash is this client's alone.
      if (hash !== null || simulation.result !== null) this.#hash = simulation.hash();
      // While the state is known to be wrong, so may its effects be.
      if (this.#hash === hash && !repair.badFrame && simulation.frame > this.#announcedFrame) {
        this.presenter.confirmed(simulation, emitted, !prediction.timeline.stale);
      }
    } catch (thrown) {
      // The room ran this frame without throwing, so this too is a difference in state.
      cause = thrown;
    }
    if (repair.badFrame) return;
    if (this.#hash === hash && !cause) {
      this.#announce();
      return;
    }
    const { frame } = simulation;
    const roomHash = hash === null ? null : hex(hash);
    const clientHash = this.confirmed.hash;
    this.#desync = { frame, roomHash, clientHash, comparedFrame: null, differences: [] };
    if (cause) this.#emitter.emit("error", cause);
    if (!repair.desynced(frame, nowMs)) {
      this.#emitter.emit("desync", this.#desync);
      fail(
        "desync",
        `The state keeps parting from the room's, last on frame ${frame}. Reload the page; if that does not help, the game is not deterministic.`,
      );
    }
  }

  /** The prediction at `frame`, or the confirmed simulation while the game throws on a guess. */
  predict(frame: number): Simulation {
    const { simulation } = this;
    if (this.#threwAfterFrame === simulation.frame) return simulation;
    try {
      return this.prediction.timeline.predict(frame);
    } catch (thrown) {
      const repeated = this.#threwAfterFrame === simulation.frame - 1;
      this.#threwAfterFrame = simulation.frame;
      this.presenter.capture(simulation);
      if (!repeated) this.#emitter.emit("error", thrown);
      return simulation;
    }
  }

  #announce(): void {
    if (this.simulation.frame <= this.#announcedFrame) return;
    this.#announcedFrame = this.simulation.frame;
    this.#emitter.emit("confirmed", this.confirmed);
  }
}
