import { isPassing } from "../protocol/closing.ts";
import { decodeDownstream, ERROR, HINT, PONG } from "../protocol/downstream.ts";
import { identityOf } from "../protocol/identity.ts";
import { framesIn } from "../protocol/limits.ts";
import { encodeHello, encodeLeave, encodeRepair } from "../protocol/upstream.ts";
import { fail, messageOf, RollroomError } from "../sim/error.ts";
import type { Game } from "../sim/game-types.ts";
import { fromJson, toJson } from "../sim/json.ts";
import { MAX_COMMAND_BYTES, MAX_PLAYER_DATA_BYTES } from "../sim/limits.ts";
import { parseCommand, type Simulation } from "../sim/simulation.ts";
import { ClientClock } from "./clock.ts";
import { Emitter } from "./emitter.ts";
import { hintFilter } from "./hints.ts";
import { Intake } from "./intake.ts";
import { type ClientPort, Link } from "./link.ts";
import { Pilot } from "./pilot.ts";
import { Replica } from "./replica.ts";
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
  readonly #link: Link;
  readonly #clock: ClientClock;
  readonly #pilot: Pilot;
  /** Of the socket that is open. */
  #intake: Intake | undefined;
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
    this.#link = new Link(port);
    this.#clock = new ClientClock(game.tickRate, spectate);
    this.#pilot = new Pilot(game, options, this.#link, this.#emitter);
    const Kind = (game.stateMode?.Replica ?? Replica) as typeof Replica;
    this.replica = new Kind(game, this.#pilot.outbox, this.#emitter);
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
    const { rttMs, bytesSent, bytesReceived } = this.#link;
    const { inputs, lateInputs, droppedInputs, delayFrames } = this.#pilot;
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
    return Math.max(this.#pilot.outbox.entries.length, this.#intake?.buffer.length ?? 0);
  }

  /** Whether all that the player did has been applied or dropped. */
  get atRest(): boolean {
    return !this.#pilot.outbox.entries.length && this.#pilot.sampler.empty;
  }

  get deadlineMs(): number {
    if (this.status === "closed") return Infinity;
    const nextFrameMs = this.#link.joined ? this.#clock.timeOf(this.#clock.frame + 1) : Infinity;
    return Math.min(this.#link.deadlineMs, Math.max(nextFrameMs, this.#restUntilMs));
  }

  view(): unknown {
    const nowMs = this.#port.now();
    // A draw may come before a timer that is due, and must not show the wait.
    if (!this.#depth && nowMs >= this.deadlineMs) this.tick(nowMs);
    return this.replica.stage.draw(
      this.#newest(),
      this.#clock.position(nowMs) - 1,
      nowMs,
      this.playerId,
    );
  }

  viewDelayMs(playerId: number): number {
    return (this.replica.stage.smoother?.delayOf(playerId) ?? 0) * this.#clock.frameMs;
  }

  setInput(input: object): void {
    if (this.#spectates) fail("bad_input", "A spectator has no input. Join without spectate.");
    if (this.status !== "closed") this.#pilot.sampler.set(input);
  }

  /** Lets go of every held field, for a page that can no longer see keys come up. */
  releaseInput(): void {
    this.#pilot.sampler.release();
  }

  send(name: string, data?: unknown): void {
    if (this.#spectates) fail("bad_command", "A spectator has no commands. Join without spectate.");
    if (this.status === "closed") fail("closed", "The room is closed. Join again.");
    const index = Object.keys(this.#game.commands).indexOf(name);
    if (index < 0)
      fail("bad_command", `The game has no command "${name}". Declare it in game.commands.`);
    const command = { index, json: toJson("bad_command", name, data, MAX_COMMAND_BYTES) };
    parseCommand(this.#game, command);
    this.#pilot.sampler.command(command);
  }

  on<N extends keyof RoomEvents>(name: N, listener: (event: RoomEvents[N]) => void): () => void {
    return this.#emitter.on(name, listener);
  }

  onEffect(name: string, handlers: EffectHandlers<never, never>): () => void {
    return this.replica.stage.effects.on(name, handlers);
  }

  leave(): void {
    if (this.status === "connected" && !this.#spectates) {
      // What was set just before leaving still counts.
      this.#sample(this.#clock.frame + 1, this.#port.now());
    }
    this.#link.send(encodeLeave());
    this.#close(null, () => this.#pilot.reset());
  }

  opened(token: string | undefined, nowMs: number): void {
    const { epoch, frame, repair } = this.replica;
    const { stateMode } = this.#game;
    this.#intake = new Intake(this.replica, this.#pilot, this.#clock, this.#link, nowMs);
    this.#link.opened(nowMs);
    this.#link.send(
      encodeHello({
        ...identityOf(this.#game),
        role: this.#spectates ? "spectator" : "player",
        mode: stateMode ? "state" : "inputs",
        secret: this.resumeKey,
        instance: this.#instance,
        attempt: this.#link.attempt,
        returning: this.#link.joined,
        json: this.#json,
        token,
        epoch: repair.badFrame || stateMode ? 0 : epoch,
        frame,
      }),
    );
  }

  receive(bytes: Uint8Array, nowMs: number): void {
    this.#link.heard(bytes.length, nowMs);
    this.#orFail(nowMs, () => {
      for (const message of decodeDownstream(bytes)) {
        // A listener may have left.
        const intake = this.#intake;
        if (!intake) return;
        if (message.type === ERROR) fail(message.code, message.message);
        if (message.type === PONG) intake.pong(message.sentMs, message.timeMs, nowMs);
        else if (message.type === HINT) this.#hint(message.hint, this.#clock.position(nowMs));
        else intake.handle(message, nowMs);
        if (intake.live && this.status === "reconnecting") {
          this.#reconnects++;
          this.#setStatus("connected");
        }
        this.#closeIfEnded();
      }
      this.replica.stage.effects.flush(this.replica.simulation.frame);
    });
    // In a hidden tab timers all but stop, and messages are the clock.
    if (nowMs >= this.deadlineMs) this.tick(nowMs);
  }

  /** The socket closed or never opened. */
  lost(error: RollroomError, nowMs: number): void {
    const intake = this.#intake;
    this.#intake = undefined;
    // A spectator's last frames may hold the end of the match, which is why the socket closed.
    if (isPassing(error.code)) this.#orFail(nowMs, () => intake?.play(Infinity, nowMs));
    this.#closeIfEnded();
    if (this.status === "closed") return;
    const final = this.#link.fail(error, nowMs);
    if (final) this.#close(final);
    else this.#setStatus("reconnecting");
  }

  tick(nowMs: number): void {
    if (this.status === "closed") return;
    if (!this.#link.tick(nowMs, this.#intake?.receivedFrame ?? 0)) {
      const code = this.#link.joined ? "timeout" : "unreachable";
      this.lost(
        new RollroomError(code, "The server did not answer. Check the url and the network."),
        nowMs,
      );
    }
    if (this.#link.joined) this.#orFail(nowMs, () => this.#advance(nowMs));
    // A tick that outlasts a frame leaves the next one due. Without a rest, each waiting message
    // would cost a whole prediction, and the backlog would only grow.
    this.#restUntilMs = nowMs + 1.5 * (this.#port.now() - nowMs);
  }

  #advance(nowMs: number): void {
    const { repair, stage, prediction } = this.replica;
    const clock = this.#clock;
    if (clock.advance(nowMs)) prediction.timeline.restart();
    this.#intake?.play(clock.frame, nowMs);
    if (!this.#spectates) this.#sample(clock.frame, nowMs);
    if (this.status === "connected" && repair.shouldAsk(nowMs))
      this.#link.send(encodeRepair(repair.badFrame));
    stage.effects.flush(this.#newest().frame);
    this.#closeIfEnded();
  }

  #sample(frame: number, nowMs: number): void {
    const { simulation, prediction } = this.replica;
    const addressed = this.#pilot.sample(frame, this.#clock.timeOf(frame), simulation.frame, nowMs);
    if (addressed) prediction.timeline.revise(addressed);
    this.#pilot.flush(nowMs, this.status === "connected");
  }

  get #predictedFrame(): number {
    const { frame } = this.replica.simulation;
    if (this.status === "closed") return frame;
    return Math.max(frame, Math.min(this.#clock.frame, frame + this.#maxPredictionFrames));
  }

  #newest(): Simulation {
    const predicts = this.#maxPredictionFrames && this.#link.joined && this.status !== "closed";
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
    this.#intake?.buffer.splice(0);
    this.#intake = undefined;
    this.#link.close();
    this.replica.stage.cut();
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
