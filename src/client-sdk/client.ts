import { fail, messageOf, RollroomError } from "../base/error.ts";
import { fromJson, toJson } from "../base/json.ts";
import { Replica } from "../modes/inputs/client.ts";
import { isPassing } from "../protocol/closing.ts";
import { decodeDownstream, ERROR, HINT, PONG } from "../protocol/downstream.ts";
import { identityOf } from "../protocol/identity.ts";
import { framesIn } from "../protocol/limits.ts";
import { encodeHello, encodeLeave, encodeRepair } from "../protocol/upstream.ts";
import type { Game } from "../sim/game-types.ts";
import { MAX_COMMAND_BYTES, MAX_PLAYER_DATA_BYTES } from "../sim/limits.ts";
import { parseCommand, type Simulation } from "../sim/simulation.ts";
import { ClientClock } from "./clock/clock.ts";
import { type ClientPort, Connection } from "./connection/connection.ts";
import { hintFilter } from "./connection/hints.ts";
import { Receiver } from "./connection/receiver.ts";
import { Emitter } from "./emitter.ts";
import { InputScheduler } from "./input/scheduler.ts";
import type {
  ClientRoom,
  Confirmed,
  EffectHandlers,
  PlayOptions,
  Predicted,
  RoomEvents,
  Stats,
  Status,
} from "./types.ts";

const DEFAULT_PREDICTION_MS = 2000;

/**
 * One client, with no I/O: events come in with the time, and bytes leave through the port. After
 * any of them the driver reads `deadlineMs`, and calls `tick` when it has come.
 */
export class Client implements ClientRoom {
  status: Status = "reconnecting";
  error: RollroomError | null = null;
  readonly resumeKey: string;
  readonly replica: Replica;
  readonly #game: Game;
  readonly #port: ClientPort;
  readonly #spectates: boolean;
  readonly #json: string;
  readonly #instance: string;
  readonly #maxPredictionFrames: number;
  readonly #emitter = new Emitter();
  readonly #hint = hintFilter(this.#emitter);
  readonly #connection: Connection;
  readonly #clock: ClientClock;
  readonly #scheduler: InputScheduler;
  /** Of the socket that is open. */
  #receiver: Receiver | undefined;
  #reconnects = -1;
  #restUntilMs = 0;
  /** Above 0 while a message or a tick is handled, so that a listener's `view` starts no tick. */
  #depth = 0;

  constructor(game: Game, options: PlayOptions, resumeKey: string, port: ClientPort) {
    const { spectate = false, data = {}, maxPredictionFrames } = options;
    this.#game = game;
    this.#port = port;
    this.resumeKey = resumeKey;
    this.#spectates = spectate;
    this.#json = toJson("bad_data", "data", data, MAX_PLAYER_DATA_BYTES);
    this.#instance = `${port.random()}`;
    this.#maxPredictionFrames = spectate
      ? 0
      : (maxPredictionFrames ?? framesIn(DEFAULT_PREDICTION_MS, game.tickRate));
    this.#connection = new Connection(port);
    this.#clock = new ClientClock(game.tickRate, spectate);
    this.#scheduler = new InputScheduler(game, options, this.#connection, this.#emitter);
    const Kind = (game.stateMode?.Replica ?? Replica) as typeof Replica;
    this.replica = new Kind(game, this.#scheduler.outbox, this.#emitter);
  }

  get playerId(): number | null {
    return this.replica.prediction.playerId;
  }

  get confirmed(): Confirmed {
    return this.replica.confirmed;
  }

  get predicted(): Predicted {
    const { frame, state } = this.#newest();
    return { frame, state };
  }

  get stats(): Stats {
    const { simulation, prediction, repair } = this.replica;
    const { rttMs, bytesSent, bytesReceived } = this.#connection;
    const { inputs, lateInputs, droppedInputs, delayFrames } = this.#scheduler;
    const { lead, frameMs } = this.#clock;
    return {
      rttMs,
      leadFrames: this.#spectates ? 0 : (lead.ms - lead.bestMs + rttMs / 2) / frameMs,
      predictionFrames: this.#predictedFrame - simulation.frame,
      inputDelayFrames: delayFrames,
      rollbacks: prediction.timeline.rollbacks,
      resimulatedFrames: prediction.timeline.resimulatedFrames,
      inputs,
      lateInputs,
      droppedInputs,
      desyncs: repair.desyncs,
      reconnects: this.#reconnects,
      bytesSent,
      bytesReceived,
    };
  }

  /** Inputs or frames that are waiting. */
  get longestQueue(): number {
    return Math.max(this.#scheduler.outbox.entries.length, this.#receiver?.buffer.length ?? 0);
  }

  /** Whether all that the player did has been applied or dropped. */
  get atRest(): boolean {
    return !this.#scheduler.outbox.entries.length && this.#scheduler.sampler.empty;
  }

  get deadlineMs(): number {
    if (this.status === "closed") return Infinity;
    const nextFrameMs = this.#connection.joined
      ? this.#clock.timeOf(this.#clock.frame + 1)
      : Infinity;
    return Math.min(this.#connection.deadlineMs, Math.max(nextFrameMs, this.#restUntilMs));
  }

  view(): unknown {
    const nowMs = this.#port.now();
    // A draw may come before a timer that is due, and must not show the wait.
    if (!this.#depth && nowMs >= this.deadlineMs) this.tick(nowMs);
    return this.replica.presenter.draw(
      this.#newest(),
      this.#clock.position(nowMs) - 1,
      nowMs,
      this.playerId,
    );
  }

  viewDelayMs(playerId: number): number {
    return (this.replica.presenter.smoother?.delayOf(playerId) ?? 0) * this.#clock.frameMs;
  }

  setInput(input: object): void {
    if (this.#spectates) fail("bad_input", "A spectator has no input. Join without spectate.");
    if (this.status !== "closed") this.#scheduler.sampler.set(input);
  }

  /** Lets go of every held field, for a page that can no longer see keys come up. */
  releaseInput(): void {
    this.#scheduler.sampler.release();
  }

  send(name: string, data?: unknown): void {
    if (this.#spectates) fail("bad_command", "A spectator has no commands. Join without spectate.");
    if (this.status === "closed") fail("closed", "The room is closed. Join again.");
    const index = Object.keys(this.#game.commands).indexOf(name);
    if (index < 0)
      fail("bad_command", `The game has no command "${name}". Declare it in game.commands.`);
    const command = { index, json: toJson("bad_command", name, data, MAX_COMMAND_BYTES) };
    parseCommand(this.#game, command);
    this.#scheduler.sampler.command(command);
  }

  on<N extends keyof RoomEvents>(name: N, listener: (event: RoomEvents[N]) => void): () => void {
    return this.#emitter.on(name, listener);
  }

  onEffect(name: string, handlers: EffectHandlers<never, never>): () => void {
    return this.replica.presenter.effects.on(name, handlers);
  }

  leave(): void {
    if (this.status === "connected" && !this.#spectates) {
      // What was set just before leaving still counts.
      this.#sample(this.#clock.frame + 1, this.#port.now());
    }
    this.#connection.send(encodeLeave());
    this.#close(null, () => this.#scheduler.reset());
  }

  opened(token: string | undefined, nowMs: number): void {
    const { epoch, frame, repair } = this.replica;
    const { stateMode } = this.#game;
    this.#receiver = new Receiver(
      this.replica,
      this.#scheduler,
      this.#clock,
      this.#connection,
      nowMs,
    );
    this.#connection.opened(nowMs);
    this.#connection.send(
      encodeHello({
        ...identityOf(this.#game),
        role: this.#spectates ? "spectator" : "player",
        mode: stateMode ? "state" : "inputs",
        secret: this.resumeKey,
        instance: this.#instance,
        attempt: this.#connection.attempt,
        returning: this.#connection.joined,
        json: this.#json,
        token,
        epoch: repair.badFrame || stateMode ? 0 : epoch,
        frame,
      }),
    );
  }

  receive(bytes: Uint8Array, nowMs: number): void {
    this.#connection.heard(bytes.length, nowMs);
    this.#orFail(nowMs, () => {
      for (const message of decodeDownstream(bytes)) {
        // A listener may have left.
        const receiver = this.#receiver;
        if (!receiver) return;
        if (message.type === ERROR) fail(message.code, message.message);
        if (message.type === PONG) receiver.pong(message.sentMs, message.timeMs, nowMs);
        else if (message.type === HINT) this.#hint(message.hint, this.#clock.position(nowMs));
        else receiver.handle(message, nowMs);
        if (receiver.live && this.status === "reconnecting") {
          this.#reconnects++;
          this.#setStatus("connected");
        }
        this.#closeIfEnded();
      }
      this.replica.presenter.effects.flush(this.replica.simulation.frame);
    });
    // In a hidden tab timers all but stop, and messages are the clock.
    if (nowMs >= this.deadlineMs) this.tick(nowMs);
  }

  /** The socket closed or never opened. */
  lost(error: RollroomError, nowMs: number): void {
    const receiver = this.#receiver;
    this.#receiver = undefined;
    // A spectator's last frames may hold the end of the match, which is why the socket closed.
    if (isPassing(error.code)) this.#orFail(nowMs, () => receiver?.play(Infinity, nowMs));
    this.#closeIfEnded();
    if (this.status === "closed") return;
    const final = this.#connection.fail(error, nowMs);
    if (final) this.#close(final);
    else this.#setStatus("reconnecting");
  }

  tick(nowMs: number): void {
    if (this.status === "closed") return;
    if (!this.#connection.tick(nowMs, this.#receiver?.receivedFrame ?? 0)) {
      const code = this.#connection.joined ? "timeout" : "unreachable";
      this.lost(
        new RollroomError(code, "The server did not answer. Check the url and the network."),
        nowMs,
      );
    }
    if (this.#connection.joined) this.#orFail(nowMs, () => this.#advance(nowMs));
    // A tick that outlasts a frame leaves the next one due. Without a rest, each waiting message
    // would cost a whole prediction, and the backlog would only grow.
    this.#restUntilMs = nowMs + 1.5 * (this.#port.now() - nowMs);
  }

  #advance(nowMs: number): void {
    const { repair, presenter, prediction } = this.replica;
    const clock = this.#clock;
    if (clock.advance(nowMs)) prediction.timeline.restart();
    this.#receiver?.play(clock.frame, nowMs);
    if (!this.#spectates) this.#sample(clock.frame, nowMs);
    if (this.status === "connected" && repair.shouldAsk(nowMs))
      this.#connection.send(encodeRepair(repair.badFrame));
    presenter.effects.flush(this.#newest().frame);
    this.#closeIfEnded();
  }

  #sample(frame: number, nowMs: number): void {
    const { simulation, prediction } = this.replica;
    const addressed = this.#scheduler.sample(
      frame,
      this.#clock.timeOf(frame),
      simulation.frame,
      nowMs,
    );
    if (addressed) prediction.timeline.revise(addressed);
    this.#scheduler.flush(nowMs, this.status === "connected");
  }

  get #predictedFrame(): number {
    const { frame } = this.replica.simulation;
    if (this.status === "closed") return frame;
    return Math.max(frame, Math.min(this.#clock.frame, frame + this.#maxPredictionFrames));
  }

  #newest(): Simulation {
    const predicts =
      this.#maxPredictionFrames && this.#connection.joined && this.status !== "closed";
    return predicts ? this.replica.predict(this.#predictedFrame) : this.replica.simulation;
  }

  #closeIfEnded(): void {
    const { simulation, repair } = this.replica;
    const { frame, result } = simulation;
    if (result === null || repair.badFrame || this.status !== "connected") return;
    this.#close(null, () => this.#emitter.emit("end", { frame, result: fromJson(result) }));
  }

  #close(error: RollroomError | null, lastWord?: () => void): void {
    if (this.status === "closed") return;
    this.error = error;
    this.status = "closed";
    this.#receiver?.buffer.splice(0);
    this.#receiver = undefined;
    this.#connection.close();
    this.replica.presenter.cut();
    this.replica.prediction.timeline.dispose();
    lastWord?.();
    this.#emitter.emit("status", "closed");
  }

  #setStatus(status: Status): void {
    if (status === this.status) return;
    this.status = status;
    this.#emitter.emit("status", status);
  }

  #orFail(nowMs: number, work: () => void): void {
    this.#depth++;
    try {
      work();
    } catch (cause) {
      const known = cause instanceof RollroomError;
      this.lost(
        known ? cause : new RollroomError("bad_message", messageOf(cause), { cause }),
        nowMs,
      );
    }
    this.#depth--;
  }
}
