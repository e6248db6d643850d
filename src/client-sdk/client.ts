import { fail, messageOf, RollroomError } from "../base/error.ts";
import { fromJson, toJson } from "../base/json.ts";
import type { MessageOutcome } from "../protocol/chat.ts";
import { isPassing } from "../protocol/closing.ts";
import { decodeDownstream, type Welcome } from "../protocol/downstream.ts";
import { identityOf } from "../protocol/identity.ts";
import type { CommittedFrame } from "../protocol/record-codec.ts";
import { encodeHello, encodeLeave, encodeVisibility, type Hello } from "../protocol/upstream.ts";
import type { Game } from "../sim/game-types.ts";
import { MAX_PLAYER_DATA_BYTES } from "../sim/limits.ts";
import { ClientClock } from "./clock/clock.ts";
import { ChatClient } from "./connection/chat.ts";
import { type ClientPort, Connection } from "./connection/connection.ts";
import { dispatch, type Recipients } from "./connection/dispatch.ts";
import { hintFilter } from "./connection/hints.ts";
import { Receiver } from "./connection/receiver.ts";
import { Emitter } from "./emitter.ts";
import { Actions } from "./input/actions.ts";
import { InputScheduler } from "./input/scheduler.ts";
import { ClientLoop, type LoopParts } from "./loop.ts";
import type { ClientMode, CreateClientMode, WelcomeWithPayload } from "./mode.ts";
import { statsOf } from "./stats.ts";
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

/**
 * One client, with no I/O: events come in with the time, and bytes leave through the port. After
 * any of them the driver reads `deadlineMs`, and calls `tick` when it has come. This class keeps its
 * status, from the first hello to the close; its parts do the rest.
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
  readonly #flags: Pick<Hello, "newSeat" | "noNewSeat" | "noCreate" | "leftRoomId">;
  readonly #emitter = new Emitter();
  readonly #connection: Connection;
  readonly #chat: ChatClient;
  readonly #clock: ClientClock;
  readonly #scheduler: InputScheduler;
  readonly #loop: ClientLoop;
  readonly #actions: Actions;
  readonly #parts: Recipients;
  /** Reads the socket that is open. */
  #receiver: Receiver | undefined;
  #reconnects = -1;
  #restUntilMs = 0;
  #hidden = false;
  /** What the room knows of that. */
  #toldHidden = false;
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
    const { spectate = false, data = {} } = options;
    this.#game = game;
    this.#port = port;
    this.id = options.roomId ?? "";
    this.resumeKey = resumeKey;
    const { newSeat, noNewSeat, leftRoomId } = options;
    this.#flags = { newSeat, noNewSeat, leftRoomId, noCreate: options.create === false };
    this.#spectates = spectate;
    this.#json = toJson("bad_data", "data", data, MAX_PLAYER_DATA_BYTES);
    this.#instance = `${port.random()}`;
    this.#connection = new Connection(
      port,
      () => this.#receiver?.receivedFrame ?? 0,
      spectate ? undefined : game.maxSilenceMs,
    );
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
    const parts: LoopParts = {
      game,
      port,
      emitter: this.#emitter,
      connection: this.#connection,
      clock: this.#clock,
      scheduler: this.#scheduler,
      mode: this.mode,
      spectates: spectate,
      status: () => this.status,
    };
    this.#loop = new ClientLoop(parts, options);
    this.#actions = new Actions(parts, this.#loop);
    this.#parts = {
      ...parts,
      sleep: this.#loop.sleep,
      chat: this.#chat,
      hint: hintFilter(this.#emitter),
      welcomed: (welcome) => this.#welcomed(welcome),
      progressed: (receiver, nowMs) => this.#updateStatus(receiver, nowMs),
      isReceiving: () => !!this.#receiver,
    };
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
    const { frame, state } = this.#final?.confirmed ?? this.#loop.newest();
    return { frame, state };
  }

  get timeMs(): number {
    return this.#loop.sleep.timeMs(this.#loop.newest(), this.#port.now());
  }

  get stats(): Stats {
    return statsOf(this.#parts, this.#loop.predictedFrame, this.#reconnects);
  }

  /** For the checkers of `simulate`. */
  get parts(): readonly [InputScheduler, Receiver | undefined] {
    return [this.#scheduler, this.#receiver];
  }

  get deadlineMs(): number {
    if (this.status === "closed") return Infinity;
    const nextFrameMs = this.#connection.joined ? this.#loop.sleep.deadlineMs : Infinity;
    return Math.min(this.#connection.deadlineMs, Math.max(nextFrameMs, this.#restUntilMs));
  }

  view(): unknown {
    const nowMs = this.#port.now();
    // A draw may come before a timer that is due, and must not show the wait.
    if (!this.#depth && nowMs >= this.deadlineMs) this.tick(nowMs);
    const newest = this.#loop.newest();
    if (this.#final) return this.#final.view;
    // Nothing moves, so nothing is left to smooth or to draw in the past.
    if (this.#clock.stands) return this.mode.presenter.show(newest);
    return this.mode.draw(newest, this.#clock.screenPosition(nowMs), nowMs);
  }

  viewDelayMs(playerId: number): number {
    return (this.mode.presenter.smoother?.delayOf(playerId) ?? 0) * this.#clock.frameMs;
  }

  setInput(input: object): void {
    this.#actions.setInput(input);
  }

  /** A hidden page can no longer see keys come up, so it lets go of every held field. */
  setHidden(hidden: boolean): void {
    if (hidden) this.#scheduler.sampler.release();
    this.#hidden = hidden && !this.#spectates;
    this.#tellHidden();
  }

  send(name: string, data?: unknown): void {
    this.#actions.send(name, data);
  }

  request(name: string, data?: unknown, options: RequestOptions = {}): Promise<RequestResult> {
    return this.#actions.request(name, data, options);
  }

  sendMessage(name: string, data?: unknown): Promise<MessageOutcome> {
    if (this.#spectates)
      fail("bad_message", "A spectator sends no messages. Join without spectate.");
    if (this.status === "closed") fail("closed", "The room is closed. Join again.");
    return this.#chat.send(name, data, this.#port.now());
  }

  on<N extends keyof RoomEvents>(name: N, listener: (event: RoomEvents[N]) => void): () => void {
    // Messages that waited for a listener go out on the next tick.
    this.#loop.sleep.stir();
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
    const committing = (frame: CommittedFrame): void => this.onCommit?.(frame);
    this.#receiver = new Receiver({ ...this.#parts, committing }, nowMs);
    this.#connection.opened(nowMs);
    this.#toldHidden = this.#hidden;
    this.#connection.send(
      encodeHello({
        ...identityOf(this.#game),
        role: this.#spectates ? "spectator" : "player",
        secret: this.resumeKey,
        instance: this.#instance,
        ...this.#flags,
        payloadId: this.welcome?.payload ? this.welcome.payloadId : undefined,
        hidden: this.#hidden || undefined,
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
      dispatch(this.#parts, this.#receiver, decodeDownstream(bytes), nowMs);
      this.mode.presenter.effects.flush(this.mode.simulation.frame);
      const { requests } = this.#scheduler;
      if (requests.pending[0]?.receipt) requests.settleUpTo(this.confirmed.frame);
    });
    this.#loop.sleep.stir();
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

  #quit(how: "leave" | "disconnect"): void {
    this.closedBy ??= how;
    if (this.status === "connected" && !this.#spectates) this.#loop.sendLastInput();
    if (how === "leave") this.#connection.send(encodeLeave());
    this.#close(null, () => this.#scheduler.reset());
    this.#disposeIfLeft();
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
    this.#loop.advance(this.#receiver, nowMs);
    this.#tellHidden();
    this.#chat.emit();
    this.#closeIfEnded();
  }

  /** Hiding a page wakes no match: most that sleep have no use for it. Showing one does. */
  #tellHidden(): void {
    const hidden = this.#hidden;
    if (hidden === this.#toldHidden || (hidden && this.#clock.stands)) return;
    if (this.status !== "connected") return;
    this.#toldHidden = hidden;
    this.#connection.send(encodeVisibility(hidden));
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
    const view =
      (presenter.smoother || this.#game.interest) && this.#emitter.guard(() => this.view());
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
