import { fail, messageOf, RollroomError } from "../base/error.ts";
import { fromJson, toJson } from "../base/json.ts";
import { aSignal, checkFields, optional } from "../base/validate.ts";
import { BEAT } from "../protocol/beat.ts";
import type { MessageOutcome } from "../protocol/chat.ts";
import { isPassing } from "../protocol/closing.ts";
import {
  ASLEEP,
  type Downstream,
  decodeDownstream,
  EARLY,
  ERROR,
  FRAMES,
  HINT,
  PONG,
  RECEIPTS,
  WELCOME,
  type Welcome,
} from "../protocol/downstream.ts";
import { identityOf } from "../protocol/identity.ts";
import { framesIn } from "../protocol/limits.ts";
import type { CommittedFrame } from "../protocol/record-codec.ts";
import { encodeHello, encodeLeave, type Hello } from "../protocol/upstream.ts";
import type { Game } from "../sim/game-types.ts";
import { MAX_COMMAND_BYTES, MAX_PLAYER_DATA_BYTES } from "../sim/limits.ts";
import type { Command } from "../sim/record.ts";
import { memberOf } from "../sim/roster.ts";
import { parseCommand, type Simulation } from "../sim/simulation.ts";
import type { ViewTimes } from "../sim/view/view.ts";
import { ClientClock } from "./clock/clock.ts";
import { ClientSleep } from "./clock/sleep.ts";
import { ChatClient } from "./connection/chat.ts";
import { type ClientPort, Connection } from "./connection/connection.ts";
import { hintFilter } from "./connection/hints.ts";
import { Receiver } from "./connection/receiver.ts";
import { Emitter } from "./emitter.ts";
import { InputScheduler } from "./input/scheduler.ts";
import type { ClientMode, CreateClientMode, WelcomeWithPayload } from "./mode.ts";
import type {
  ClientOptions,
  ClientRoom,
  Confirmed,
  EffectHandlers,
  Predicted,
  RequestOptions,
  RequestResult,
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
  /** How the page itself closed the client, if it did. */
  closedBy: "leave" | "disconnect" | undefined;
  readonly id: string;
  readonly resumeKey: string;
  readonly mode: ClientMode;
  /** The latest welcome. */
  welcome: WelcomeWithPayload | undefined;
  /** Sees each frame before it is committed. */
  onCommit: ((frame: CommittedFrame) => void) | undefined;
  readonly #game: Game;
  readonly #port: ClientPort;
  readonly #spectates: boolean;
  readonly #json: string;
  readonly #instance: string;
  readonly #flags: Pick<Hello, "newSeat" | "noCreate" | "leftRoomId">;
  readonly #maxPredictionFrames: number;
  readonly #emitter = new Emitter();
  readonly #hint = hintFilter(this.#emitter);
  readonly #connection: Connection;
  readonly #chat: ChatClient;
  readonly #clock: ClientClock;
  readonly #scheduler: InputScheduler;
  readonly #sleep: ClientSleep;
  /** Reads the socket that is open. */
  #receiver: Receiver | undefined;
  #reconnects = -1;
  #restUntilMs = 0;
  /** Above 0 while a message or a tick is handled, so that a listener's `view` starts no tick. */
  #depth = 0;
  /** What the client goes on showing once `leave` or `disconnect` has freed its state. */
  #final: { readonly confirmed: Confirmed; readonly view: unknown } | undefined;

  constructor(
    game: Game,
    createMode: CreateClientMode,
    options: ClientOptions,
    resumeKey: string,
    port: ClientPort,
  ) {
    const { spectate = false, data = {}, maxPredictionFrames } = options;
    this.#game = game;
    this.#port = port;
    this.id = options.roomId ?? "";
    this.resumeKey = resumeKey;
    const { newSeat, leftRoomId } = options;
    this.#flags = { newSeat, leftRoomId, noCreate: options.create === false };
    this.#spectates = spectate;
    this.#json = toJson("bad_data", "data", data, MAX_PLAYER_DATA_BYTES);
    this.#instance = `${port.random()}`;
    this.#maxPredictionFrames = spectate
      ? 0
      : (maxPredictionFrames ?? framesIn(DEFAULT_PREDICTION_MS, game.tickRate));
    this.#connection = new Connection(port, () => this.#receiver?.receivedFrame ?? 0);
    this.#chat = new ChatClient(game, this.#connection, this.#emitter);
    this.#clock = new ClientClock(game.tickRate, spectate, options.predictionBudgetMs);
    this.#scheduler = new InputScheduler(game, options, this.#connection, this.#emitter);
    this.mode = createMode({
      game,
      emitter: this.#emitter,
      outbox: this.#scheduler.outbox,
      send: (bytes) => this.#connection.send(bytes),
    });
    this.mode.presenter.wanted = this.#scheduler.sampler.wanted;
    this.#sleep = new ClientSleep({
      mode: this.mode,
      clock: this.#clock,
      scheduler: this.#scheduler,
      connection: this.#connection,
      spectates: spectate,
      newest: () => this.#newest(),
    });
  }

  get playerId(): number | null {
    return this.mode.prediction.playerId;
  }

  get level(): unknown {
    return this.mode.simulation.constants.level;
  }

  get confirmed(): Confirmed {
    return this.#final?.confirmed ?? this.mode.confirmed;
  }

  get predicted(): Predicted {
    const { frame, state } = this.#final?.confirmed ?? this.#newest();
    return { frame, state };
  }

  get timeMs(): number {
    return this.#sleep.timeMs(this.#newest(), this.#port.now());
  }

  get stats(): Stats {
    const { simulation, prediction, desyncs } = this.mode;
    const { rttMs, bytesSent, bytesReceived } = this.#connection;
    const { inputs, lateInputs, droppedInputs, delayFrames } = this.#scheduler;
    const { lead, frameMs, budget } = this.#clock;
    return {
      rttMs,
      leadFrames: this.#spectates ? 0 : (lead.ms - lead.bestMs + rttMs / 2) / frameMs,
      predictionFrames: this.#predictedFrame - simulation.frame,
      inputDelayFrames: delayFrames,
      budgetDelayFrames: budget.delayFrames,
      rollbacks: prediction.timeline.rollbacks,
      resimulatedFrames: prediction.timeline.resimulatedFrames,
      inputs,
      lateInputs,
      droppedInputs,
      desyncs,
      reconnects: this.#reconnects,
      bytesSent,
      bytesReceived,
      transport: "websocket",
      loss: null,
      ...this.#port.stats?.(),
    };
  }

  /** For the checkers of `simulate`. */
  get parts(): readonly [InputScheduler, Receiver | undefined] {
    return [this.#scheduler, this.#receiver];
  }

  get deadlineMs(): number {
    if (this.status === "closed") return Infinity;
    const nextFrameMs = this.#connection.joined ? this.#sleep.deadlineMs : Infinity;
    return Math.min(this.#connection.deadlineMs, Math.max(nextFrameMs, this.#restUntilMs));
  }

  view(): unknown {
    const nowMs = this.#port.now();
    // A draw may come before a timer that is due, and must not show the wait.
    if (!this.#depth && nowMs >= this.deadlineMs) this.tick(nowMs);
    const newest = this.#newest();
    if (this.#final) return this.#final.view;
    // Nothing moves, so nothing is left to smooth or to draw in the past.
    if (this.#clock.stands) return newest.state;
    return this.mode.draw(newest, this.#clock.screenPosition(nowMs), nowMs);
  }

  viewDelayMs(playerId: number): number {
    return (this.mode.presenter.smoother?.delayOf(playerId) ?? 0) * this.#clock.frameMs;
  }

  setInput(input: object): void {
    if (this.#spectates) fail("bad_input", "A spectator has no input. Join without spectate.");
    if (this.status === "closed") return;
    const { sampler } = this.#scheduler;
    if (this.#clock.stands) {
      sampler.set(input);
      sampler.dropTaps();
    } else this.#scheduler.setInput(input, this.#drawn, this.#port.now());
  }

  /** Lets go of every held field, for a page that can no longer see keys come up. */
  releaseInput(): void {
    this.#scheduler.sampler.release();
  }

  send(name: string, data?: unknown): void {
    this.#scheduler.command(this.#commandOf(name, data), this.#drawn);
  }

  request(name: string, data?: unknown, options: RequestOptions = {}): Promise<RequestResult> {
    const scheduler = this.#scheduler;
    return new Promise((resolve, reject) => {
      checkFields("bad_option", "options", options, { signal: optional(aSignal) });
      const { signal } = options;
      const aborted = (): RollroomError =>
        new RollroomError("aborted", "The request was aborted.", { cause: signal?.reason });
      if (signal?.aborted) throw aborted();
      const abort = (): void => {
        scheduler.withdraw((it) => it === command);
        scheduler.requests.settle(command, aborted());
        this.mode.prediction.timeline.restart();
      };
      const command = scheduler.requests.add(
        this.#commandOf(name, data),
        (outcome) => {
          signal?.removeEventListener("abort", abort);
          if (outcome instanceof RollroomError) reject(outcome);
          else resolve(outcome);
        },
        (tagged) => scheduler.command(tagged, this.#drawn),
      );
      signal?.addEventListener("abort", abort);
    });
  }

  sendMessage(name: string, data?: unknown): Promise<MessageOutcome> {
    if (this.#spectates)
      fail("bad_message", "A spectator sends no messages. Join without spectate.");
    if (this.status === "closed") fail("closed", "The room is closed. Join again.");
    return this.#chat.send(name, data, this.#port.now());
  }

  on<N extends keyof RoomEvents>(name: N, listener: (event: RoomEvents[N]) => void): () => void {
    // Messages that waited for a listener go out on the next tick.
    this.#sleep.stir();
    this.#connection.deadlineMoved();
    return this.#emitter.on(name, listener);
  }

  onEffect(name: string, handlers: EffectHandlers<never, never>): () => void {
    return this.mode.presenter.effects.on(name, handlers);
  }

  disconnect(): void {
    this.#quit("disconnect");
  }

  leave(): void {
    this.#quit("leave");
  }

  opened(token: string | undefined, nowMs: number): void {
    const { mode } = this;
    this.#receiver = new Receiver(
      {
        mode,
        scheduler: this.#scheduler,
        clock: this.#clock,
        connection: this.#connection,
        committing: (frame) => this.onCommit?.(frame),
      },
      nowMs,
    );
    this.#connection.opened(nowMs);
    this.#connection.send(
      encodeHello({
        ...identityOf(this.#game),
        role: this.#spectates ? "spectator" : "player",
        secret: this.resumeKey,
        instance: this.#instance,
        ...this.#flags,
        payloadId: this.welcome?.payload ? this.welcome.payloadId : undefined,
        heard: this.#chat.heard,
        attempt: this.#connection.attempt,
        returning: this.#connection.joined,
        json: this.#json,
        token,
        epoch: mode.resumable ? mode.epoch : 0,
        frame: mode.frame,
      }),
    );
  }

  receive(bytes: Uint8Array, nowMs: number): void {
    this.#connection.heard(bytes.length, nowMs);
    this.#orFail(nowMs, () => {
      if (!this.#receiver) return;
      this.#handle(decodeDownstream(bytes), this.#receiver, nowMs);
      this.mode.presenter.effects.flush(this.mode.simulation.frame);
      const { requests } = this.#scheduler;
      if (requests.pending[0]?.receipt) requests.settleUpTo(this.confirmed.frame);
    });
    this.#sleep.stir();
    // In a hidden tab timers all but stop, and messages are the clock.
    // A listener or the level may have taken long, and what is sent must carry the true time.
    if (nowMs >= this.deadlineMs) this.tick(this.#port.now());
  }

  /** The socket closed or never opened. */
  lost(error: RollroomError, nowMs: number): void {
    const receiver = this.#receiver;
    this.#receiver = undefined;
    this.#chat.disconnected(false);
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
    if (!this.#connection.tick(nowMs)) {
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

  #commandOf(name: string, data: unknown): Command {
    if (this.#spectates) fail("bad_command", "A spectator has no commands. Join without spectate.");
    if (this.status === "closed") fail("closed", "The room is closed. Join again.");
    const index = Object.keys(this.#game.commands).indexOf(name);
    if (index < 0)
      fail("bad_command", `The game has no command "${name}". Declare it in game.commands.`);
    const command = { index, json: toJson("bad_command", name, data, MAX_COMMAND_BYTES) };
    parseCommand(this.#game, command);
    return command;
  }

  #quit(how: "leave" | "disconnect"): void {
    this.closedBy ??= how;
    if (this.status === "connected" && !this.#spectates) {
      // What was set just before leaving still counts.
      this.#scheduler.sampler.hurry();
      const [frame, nowMs] = [this.#clock.frame + 1, this.#port.now()];
      if (this.#clock.stands && this.#scheduler.hasCommands) {
        // By a clock that stands, the input would be as old as the sleep, and dropped.
        this.#scheduler.sampleFor(frame, this.mode.simulation.frame, nowMs);
        this.#scheduler.flush(nowMs, true);
      } else this.#sample(frame, nowMs);
    }
    if (how === "leave") this.#connection.send(encodeLeave());
    this.#close(null, () => this.#scheduler.reset());
    this.#disposeIfLeft();
  }

  #handle(message: Downstream, receiver: Receiver, nowMs: number): void {
    const clock = this.#clock;
    switch (message.type) {
      case ERROR:
        throw message.error;
      case WELCOME:
        receiver.welcomed(this.#welcomed(message.welcome));
        break;
      case FRAMES:
        this.#connection.endRest();
        for (const answer of message.answers) this.#scheduler.answered(answer, clock.lead);
        for (const frame of message.frames) {
          // A listener may have left.
          if (!this.#receiver) return;
          receiver.frame(frame, nowMs);
          this.#updateStatus(receiver, nowMs);
        }
        return;
      case EARLY:
        this.mode.early?.(message, clock.screenPosition(nowMs));
        return;
      case PONG:
        receiver.pong(message.timeMs, nowMs);
        return;
      case ASLEEP:
        if (receiver.live) this.#sleep.told(message.timeMs, nowMs);
        return;
      case BEAT:
        return;
      case RECEIPTS:
        this.#scheduler.requests.received(message.receipts);
        return;
      case HINT:
        if (message.hint) this.#hint(message.hint, clock.position(nowMs));
        if (message.line) this.#chat.received(message.line);
        if (message.answer) this.#chat.answered(message.answer);
        return;
      default:
        receiver.chunk(message.type, message.chunk, !message.chunksLeft, nowMs);
    }
    this.#updateStatus(receiver, nowMs);
  }

  #updateStatus(receiver: Receiver, nowMs: number): void {
    receiver.goLiveIfCaughtUp(nowMs);
    if (receiver.live && this.status === "reconnecting") {
      this.#reconnects++;
      this.#chat.connected(this.mode.epoch, nowMs);
      this.#setStatus("connected");
    }
    this.#closeIfEnded();
  }

  #welcomed(welcome: Welcome): WelcomeWithPayload {
    // An earlier welcome came from another room, which had the same id.
    if (this.welcome && this.welcome.createdAtMs !== welcome.createdAtMs) {
      fail("room_deleted", "The room was deleted. Join again.");
    }
    const isHeld = welcome.payloadId === this.welcome?.payloadId;
    this.welcome = { ...welcome, payload: isHeld ? this.welcome?.payload : undefined };
    return this.welcome;
  }

  #advance(nowMs: number): void {
    const { presenter, prediction } = this.mode;
    const clock = this.#clock;
    if (this.#sleep.tick(this.#receiver, nowMs)) {
      this.#scheduler.flush(nowMs, this.status === "connected");
    } else {
      if (clock.advance(nowMs)) prediction.timeline.restart();
      clock.budget.settle(clock.frame - this.mode.simulation.frame);
      this.#receiver?.play(clock.frame, nowMs);
      if (!this.#spectates) {
        if (this.#game.exactInputFrame) this.#askExactFrame(clock.frame);
        this.#sample(clock.frame, nowMs);
      }
    }
    if (this.status === "connected") this.mode.tick?.(nowMs);
    presenter.effects.flush(this.#newest().frame);
    this.#chat.emit();
    this.#closeIfEnded();
  }

  #sample(frame: number, nowMs: number): void {
    const { simulation, prediction } = this.mode;
    const addressed = this.#scheduler.sample(
      frame,
      this.#clock.timeOf(frame),
      simulation.frame,
      nowMs,
      this.#drawn,
    );
    if (addressed) prediction.timeline.revise(addressed);
    this.#scheduler.flush(nowMs, this.status === "connected");
  }

  /** The game is asked before `frame` is predicted, so that its answer costs no rollback. */
  #askExactFrame(frame: number): void {
    const { state, roster } = this.#newest(frame - 1);
    const own = memberOf(roster, this.playerId);
    this.#scheduler.sampler.exactFrame =
      this.#emitter.guard(() => own && this.#game.exactInputFrame?.(state, own.player)) ?? Infinity;
  }

  get #drawn(): ViewTimes | undefined {
    return this.mode.presenter.smoother?.drawn;
  }

  get #predictedFrame(): number {
    const { frame } = this.mode.simulation;
    if (this.status === "closed") return frame;
    const wanted = this.#clock.frame - Math.floor(this.#clock.budget.delayFrames);
    return Math.max(frame, Math.min(wanted, frame + this.#maxPredictionFrames));
  }

  #newest(upToFrame = Infinity): Simulation {
    const predicts =
      this.#maxPredictionFrames && this.#connection.joined && this.status !== "closed";
    if (!predicts) return this.mode.simulation;
    const { prediction } = this.mode;
    const { rollbacks } = prediction.timeline;
    const startMs = this.#port.now();
    const predicted = prediction.at(Math.min(this.#predictedFrame, upToFrame));
    // Only a rollback gets cheaper by predicting less.
    if (prediction.timeline.rollbacks > rollbacks) {
      this.#clock.budget.spentMs += this.#port.now() - startMs;
    }
    return predicted;
  }

  #closeIfEnded(): void {
    const { simulation, desynced } = this.mode;
    const { frame, result } = simulation;
    if (result === null || desynced || this.status !== "connected") return;
    this.#close(null, () => this.#emitter.emit("end", { frame, result: fromJson(result) }));
  }

  #close(error: RollroomError | null, lastWord?: () => void): void {
    if (this.status === "closed") return;
    this.error = error;
    this.status = "closed";
    this.#receiver?.buffer.splice(0);
    this.#receiver = undefined;
    this.#connection.close();
    this.#chat.disconnected(true);
    this.mode.presenter.cut();
    this.mode.prediction.timeline.dispose();
    this.#scheduler.requests.close(error, !error && !this.closedBy);
    lastWord?.();
    this.#emitter.emit("status", "closed");
  }

  /** A listener may leave in the middle of a frame, and the state must last until that is over. */
  #disposeIfLeft(): void {
    if (!this.closedBy || this.status !== "closed" || this.#depth || this.#final) return;
    const { confirmed, presenter, simulation } = this.mode;
    const view = presenter.smoother && this.#emitter.guard(() => this.view());
    this.#final = { confirmed, view: view ?? simulation.state };
    this.mode.dispose();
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
    this.#disposeIfLeft();
  }
}
