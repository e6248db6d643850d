import { hex } from "../../base/digest.ts";
import { fail } from "../../base/error.ts";
import type { ClientMode, ClientParts, WelcomeWithPayload } from "../../client-sdk/mode.ts";
import { Prediction } from "../../client-sdk/prediction.ts";
import { Confirmations } from "../../client-sdk/presentation/confirmations.ts";
import { Presenter } from "../../client-sdk/presentation/presenter.ts";
import type { Confirmed, Desync } from "../../client-sdk/types.ts";
import type { Early } from "../../protocol/downstream.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import { decodeSnapshot } from "../../protocol/snapshot.ts";
import { encodeDiagnosis, encodeRepair, encodeSnapshotRequest } from "../../protocol/upstream.ts";
import { parseConstants } from "../../sim/constants.ts";
import type { FrameRecord } from "../../sim/record.ts";
import { Simulation } from "../../sim/simulation.ts";
import { WORLD } from "../../sim/view/view.ts";
import { diagnose } from "./diagnosis.ts";
import { EarlyInputs } from "./early-inputs.ts";
import { Repair } from "./repair.ts";

/**
 * The client's half of the default mode. It runs the whole match from the room's records, checks
 * each frame against the room's hash, and asks for a snapshot when they differ.
 */
export class InputsClient implements ClientMode {
  readonly simulation: Simulation;
  readonly prediction: Prediction;
  readonly presenter: Presenter;
  epoch = 0;
  desyncs = 0;
  rollbackFrames = 0;
  readonly #client: ClientParts;
  readonly #early: EarlyInputs;
  readonly #confirmations: Confirmations;
  readonly #repair = new Repair();
  /** The desync that waits for its snapshot. */
  #desync: Desync | undefined;
  /** Its cause is a state that the page froze, which is no fault of the game's to report. */
  #isFrozen = false;
  #hash: number | null = null;

  constructor(client: ClientParts) {
    const { game, emitter } = client;
    this.#client = client;
    this.#early = new EarlyInputs(game.layout);
    this.#confirmations = new Confirmations(emitter);
    this.simulation = new Simulation(game);
    this.presenter = new Presenter(game, emitter);
    this.prediction = new Prediction(this.simulation, client, this.presenter, (frame) =>
      this.#early.at(frame),
    );
  }

  get frame(): number {
    return this.simulation.frame;
  }

  get confirmed(): Confirmed {
    const { frame, state } = this.simulation;
    return { epoch: this.epoch, frame, state, hash: this.#hash === null ? null : hex(this.#hash) };
  }

  get resumable(): boolean {
    return !this.desynced;
  }

  get desynced(): boolean {
    return !!this.#desync;
  }

  load(
    snapshot: Uint8Array,
    { epoch, payload = "", levelHash }: WelcomeWithPayload,
    nowMs: number,
  ): void {
    const { simulation, presenter } = this;
    const { game, emitter, send } = this.#client;
    const before = this.epoch;
    const desync = this.#isFrozen ? undefined : this.#desync;
    if (!before) simulation.constants = parseConstants(game, payload);
    if (levelHash !== simulation.constants.levelHash) {
      fail("level_mismatch", "The page built another level than the room. Run rollroom check.");
    }
    const moment = decodeSnapshot(game, snapshot);
    if (epoch === before && desync && moment.frame === simulation.frame) {
      desync.comparedFrame = moment.frame;
      // A state that is wrong may also be one that cannot be walked.
      desync.differences = emitter.guard(() => diagnose(game, moment, simulation)) ?? [];
    }
    simulation.restore(moment);
    this.#desync = undefined;
    this.epoch = epoch;
    this.#hash = simulation.hash();
    this.caughtUp();
    this.prediction.timeline.restart();
    this.#repair.repaired(nowMs);
    if (epoch !== before) {
      presenter.cut();
      this.#confirmations.newEpoch(before, epoch, simulation.frame);
    }
    presenter.capture(simulation);
    if (desync) emitter.emit("desync", desync);
    this.#confirmations.announce(simulation.frame, this);
    if (desync?.comparedFrame) send(encodeDiagnosis(desync));
  }

  /** @throws `desync`, when repairs do not help. */
  commit({ record, hash }: CommittedFrame, position: number, nowMs: number): void {
    const { simulation, presenter } = this;
    const { timeline, frozenStates } = this.prediction;
    this.#hash = null;
    let cause: unknown;
    try {
      frozenStates.thaw(simulation);
      const guessedFrames = timeline.frame - simulation.frame;
      const emitted = timeline.commit(record);
      this.#noteLateness(record, position, guessedFrames);
      // The room hashes the last frame, so an end that comes with no hash is this client's alone.
      if (hash !== null || simulation.result !== null) this.#hash = simulation.hash();
      // While the state is known to be wrong, so may its effects be.
      if (this.#hash === hash && !this.desynced && simulation.frame > this.#confirmations.frame) {
        presenter.confirmed(simulation, emitted, !timeline.stale);
      }
    } catch (thrown) {
      // The room ran this frame without throwing, so this too is a difference in state.
      cause = thrown;
    }
    if (this.desynced) return;
    if (this.#hash === hash && !cause) this.#confirmations.announce(simulation.frame, this);
    else this.#noteDesync(hash, cause, nowMs);
  }

  early(input: Early, position: number): void {
    // A large room sends all its players the same list.
    if (input.playerId === this.prediction.playerId) return;
    const { timeline } = this.prediction;
    this.#early.add(input);
    this.rollbackFrames = Math.max(0, timeline.frame - input.frame + 1);
    timeline.revise(input.frame);
    this.presenter.smoother?.heard(input.playerId, position - input.frame + 1);
  }

  /** After a snapshot or a new socket, what was heard early may never come to pass. */
  caughtUp(): void {
    this.#early.forgetUpTo(Infinity);
  }

  tick(nowMs: number): void {
    if (this.#desync && this.#repair.shouldAsk(nowMs)) {
      this.#client.send(
        this.#isFrozen ? encodeSnapshotRequest() : encodeRepair(this.#desync.frame),
      );
    }
  }

  draw(newest: Simulation, position: number, nowMs: number): unknown {
    const { presenter, simulation } = this;
    const { playerId } = this.prediction;
    // Until a player is heard from, their input is taken to come as late as the next record will.
    if (!presenter.smoother) presenter.startDrawing()?.heard(WORLD, position - simulation.frame);
    return presenter.draw(newest, Math.min(position, newest.frame), nowMs, playerId);
  }

  dispose(): void {
    this.simulation.dispose();
  }

  /** The view learns how late each player's input comes, to draw them that far in the past. */
  #noteLateness({ inputs }: FrameRecord, position: number, guessedFrames: number): void {
    const { game, frame, roster } = this.simulation;
    const { smoother } = this.presenter;
    const early = this.#early.at(frame);
    this.#early.forgetUpTo(frame);
    for (const { slot } of inputs) {
      const id = this.simulation.memberAt(slot)?.player.id;
      if (id === undefined || early?.has(id)) continue;
      smoother?.heard(id, position - frame + 1);
      if (id !== this.prediction.playerId) this.rollbackFrames = guessedFrames;
    }
    if (!(smoother && game.bots)) return;
    for (const { player } of roster) {
      // A bot's input is never late, so it is drawn at the present.
      if (player.bot && smoother.delayOf(player.id)) smoother.heard(player.id, -Infinity);
    }
  }

  #noteDesync(hash: number | null, cause: unknown, nowMs: number): void {
    const { emitter } = this.#client;
    const { frame, hash: clientHash } = this.confirmed;
    const isFrozen = this.prediction.frozenStates.explains(cause);
    const roomHash = hash === null ? null : hex(hash);
    this.#isFrozen = isFrozen;
    this.#desync = { frame, roomHash, clientHash, comparedFrame: null, differences: [] };
    if (cause && !isFrozen) emitter.emit("error", cause);
    if (!isFrozen) this.desyncs++;
    if (this.#repair.desynced(nowMs)) return;
    emitter.emit("desync", this.#desync);
    fail(
      "desync",
      `The state keeps parting from the room's, last on frame ${frame}. Reload the page; if that does not help, run rollroom check: the game is not deterministic, or a bundler without Rollroom's plugin changed its Math.`,
    );
  }
}
