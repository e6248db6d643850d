import type { Awaitable } from "../../base/awaitable.ts";
import { attempt } from "../../base/awaitable.ts";
import type { Bytes } from "../../base/bytes.ts";
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import { fromJson } from "../../base/json.ts";
import type { Steps } from "../../base/steps.ts";
import { NO_GUESSES_HEADER, refuseGuess } from "../../hosts/lobby/guesses.ts";
import { createRoomMode } from "../../modes/room.ts";
import type { Hint } from "../../protocol/hint.ts";
import type { Hello } from "../../protocol/upstream.ts";
import type { RoomFigures } from "../../room/figures.ts";
import type { NewRoom } from "../../room/lifecycle.ts";
import type { EventReceipt, ServerEvent } from "../../room/match/events.ts";
import type { RoomStatus } from "../../room/match/status.ts";
import type { CreateRoomMode } from "../../room/mode.ts";
import { withDefaults } from "../../room/options.ts";
import type { RoomPort, Rows } from "../../room/port.ts";
import { type LobbyAnswer, type LobbyCall, wouldCreate } from "../../room/reservations/calls.ts";
import type { Placement } from "../../room/reservations/inquiry.ts";
import { Room, type Verdict } from "../../room/room.ts";
import type { KickReceipt, KickRequest } from "../../room/seats/kicks.ts";
import type { Game } from "../../sim/game-types.ts";
import { exportReplay, type ReadRow } from "../../storage/export-replay.ts";
import type { HintStatus } from "../../stream/hints.ts";
import type { Peer } from "../../stream/peer.ts";
import type { Socket, SocketHandlers } from "../../stream/transport.ts";
import type { Access, Grant } from "../admission/access.ts";
import { requireAccess } from "../admission/access.ts";
import { writeLog } from "../log/log.ts";
import { gameFor } from "../older-games.ts";
import type { ServerOptions } from "../options.ts";
import { BackendCalls } from "./backend-calls.ts";
import { Downloads } from "./downloads.ts";
import { Pace } from "./pace.ts";
import { VacancyNotifier } from "./vacancy-notifier.ts";

/** One room's share of a host: its storage, its timer and the clock. */
export interface RoomBackend<Env>
  extends Pick<
    RoomPort,
    "write" | "erase" | "setAlarm" | "committed" | "keepOpenBatch" | "shareWakeUp"
  > {
  readonly env: Env;
  now(): number;
  readRow: ReadRow;
  /** Calls the runner's `tick` at this time, instead of any asked for before. Infinity: never. */
  schedule(atMs: number): void;
  /** Resolves when all writes so far are durable. */
  sync(): Awaitable<void>;
  /** In place of the game's own, for a host whose clients are in the same page. */
  readonly createMode?: CreateRoomMode;
  /** For a room that is created without a seed. Default: a random UUID. */
  randomSeed?(): string;
  /** The refusal, if the host has no room for this room to start running, or to be created. */
  capacity?(creates: boolean): RollroomError | undefined;
  /** Runs work that will open the room, when the host has the time and the memory for that. */
  open?(work: () => void): Awaitable<void>;
  /** For a host whose clock stands still while code runs, and so cannot time a turn. */
  readonly maxFramesPerTurn?: number;
  framesTook?(count: number, ms: number): void;
  /** Tells the directory of the room's queue that its free seats have changed. */
  notifyQueue?(placement: Placement): Awaitable<void>;
}

/**
 * Connects a room to a host, and to the server's own code. All that may be async happens here, and
 * nothing waits unless the host or that code returns a promise, so `simulate` runs this class too.
 */
export class RoomRunner<Env> {
  readonly #id: string;
  readonly #options: ServerOptions<Env>;
  readonly #backend: RoomBackend<Env>;
  readonly #room: Room;
  readonly #requests = new WeakMap<Peer, Request>();
  readonly #downloads: Downloads;
  readonly #pace: Pace;
  readonly #notifier = new VacancyNotifier(
    () => this.#room.vacancy,
    () => this.#backend.notifyQueue?.(this.#room.placement as Placement),
  );
  /** The room runs under an older game, and `migrate` can take it once its players have gone. */
  readonly #migratesWhenEmpty: boolean;
  /** What the room asked for during a call. It is done after that call, since it calls the room. */
  readonly #deferred: (() => void)[] = [];
  #scheduledMs = Infinity;
  readonly #calls: BackendCalls<Env>;
  #draining = false;

  constructor(
    id: string,
    currentGame: Game,
    options: ServerOptions<Env>,
    backend: RoomBackend<Env>,
    rows: Rows,
  ) {
    const game = gameFor(currentGame, options, rows);
    const superseded = game !== currentGame;
    this.#migratesWhenEmpty = superseded && !!currentGame.migrate;
    this.#id = id;
    this.#options = options;
    this.#backend = backend;
    this.#downloads = new Downloads(backend.now, (thrown) =>
      this.#logFailure("replay_failed", thrown),
    );
    this.#pace = new Pace({
      tickRate: game.tickRate,
      maxFramesPerTurn: backend.maxFramesPerTurn,
      now: backend.now,
      took: (count, ms) => backend.framesTook?.(count, ms),
      report: (entry) => writeLog(options, { ...entry, roomId: id }),
    });
    this.#calls = new BackendCalls(options, {
      env: backend.env,
      sync: () => backend.sync(),
      defer: (work) => this.#deferred.push(work),
      finished: (kind, succeeded) =>
        this.#event((nowMs) => this.#room.delivered(kind, succeeded, nowMs)),
    });
    const port: RoomPort = {
      mayStep: () => this.#pace.mayStep(),
      framesAreQuick: () => this.#pace.framesAreQuick,
      shareWakeUp: backend.shareWakeUp,
      keepOpenBatch: backend.keepOpenBatch,
      write: (written, gated, deleted) => backend.write(written, gated, deleted),
      erase: () => backend.erase(),
      setAlarm: (atMs) => backend.setAlarm(atMs),
      authorize: (peer, hello, creates) =>
        this.#deferred.push(() => this.#authorize(peer, hello, creates)),
      backend: this.#calls,
      randomSeed: () => backend.randomSeed?.() ?? crypto.randomUUID(),
      committed: backend.committed,
      log: (entry) => writeLog(options, entry),
    };
    this.#room = new Room(
      id,
      game,
      backend.createMode ?? createRoomMode,
      { ...withDefaults(game, options), superseded },
      port,
      rows,
      backend.now(),
    );
  }

  /** The host must load a new runner in place of this one. */
  get stopped(): boolean {
    return this.#room.stopped;
  }

  get exists(): boolean {
    return this.#room.exists;
  }

  get running(): boolean {
    return this.#room.running;
  }

  get opened(): boolean {
    return !!this.#room.match;
  }

  /** The server's own code is being told something. */
  get delivering(): boolean {
    return this.#calls.busy;
  }

  /** Undefined if the room does not exist. */
  get seed(): string | undefined {
    return this.#room.seed;
  }

  get played(): boolean {
    return !!(this.#room.match?.played || this.#room.match?.ended);
  }

  /** Its frames take longer than they last, so the host should space out its ticks. */
  get overloaded(): boolean {
    return this.#pace.overloaded;
  }

  get figures(): RoomFigures {
    return this.#room.figures;
  }

  get heldBytes(): number {
    return this.#room.heldBytes;
  }

  /** It has no sockets and no work, so the host may forget it. */
  get idle(): boolean {
    return this.#room.deadlineMs === Infinity && !this.#calls.busy;
  }

  /** The most inputs that any seat has waiting. */
  get longestQueue(): number {
    return this.#room.longestQueue;
  }

  connect(socket: Socket, request: Request): SocketHandlers {
    const peer = this.#room.connect(socket, this.#backend.now());
    this.#requests.set(peer, request);
    this.#reschedule();
    return {
      received: (data) => this.#event((nowMs) => this.#room.receive(peer, data, nowMs)),
      closed: () => this.#event((nowMs) => this.#room.disconnect(peer, nowMs)),
    };
  }

  /** Does ahead of time the slow part of opening a stored room. */
  prepare(): Steps<void> {
    return this.#room.prepare();
  }

  create(request: NewRoom): RoomStatus {
    const refusal = this.exists ? undefined : this.#backend.capacity?.(true);
    if (refusal) throw refusal;
    return this.#room.create(request, this.#backend.now());
  }

  status(): RoomStatus {
    return this.#room.status(this.#backend.now());
  }

  replay(): ReadableStream<Bytes> {
    return this.#downloads.start(this.replaySections(this.#backend.readRow));
  }

  /** The replay file as of now, made as its sections are asked for. */
  replaySections(readRow: ReadRow): AsyncGenerator<Bytes> {
    return exportReplay(this.#room.replay(this.#backend.now()), readRow);
  }

  sendEvent(event: ServerEvent): Awaitable<EventReceipt> {
    return this.#durably((nowMs) => this.#room.sendEvent(event, nowMs));
  }

  kick(request: KickRequest): Awaitable<KickReceipt> {
    return this.#durably((nowMs) => this.#room.kick(request, nowMs));
  }

  /** Gives the answer once what the call changed is durable. */
  answerLobby<Call extends LobbyCall>(call: Call): Awaitable<LobbyAnswer<Call>> {
    const isNew = !this.exists && wouldCreate(call);
    const refusal = isNew && this.#backend.capacity?.(true);
    if (refusal) throw refusal;
    try {
      const answer = this.#room.answerLobby(call, this.#backend.now());
      if (call.name === "inquire") this.#notifier.reported(isNew);
      return attempt(
        () => this.#backend.sync(),
        () => answer,
      );
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) this.fail(thrown);
      throw thrown;
    } finally {
      this.#event(() => {});
    }
  }

  sendHint(hint: Hint): HintStatus {
    return this.#room.sendHint(hint, this.#backend.now());
  }

  unload(): void {
    this.#room.unload();
  }

  delete(): void {
    if (!this.exists) fail("room_not_found", `There is no room "${this.#id}".`);
    this.#room.delete("deleted");
    this.#event(() => {});
  }

  tick(): void {
    this.#scheduledMs = Infinity;
    this.#event((nowMs) => this.#room.tick(nowMs), true);
  }

  async alarm(): Promise<void> {
    this.#event((nowMs) => this.#room.alarm(nowMs));
    await this.#calls.settled();
  }

  /** Writes all that the room has, and plays on. */
  save(): void {
    this.#event((nowMs) => this.#room.save(nowMs));
  }

  shutDown(): void {
    this.#event((nowMs) => this.#room.shutDown(nowMs));
  }

  /** Gives the receipt once the change is durable. */
  #durably<Receipt>(change: (nowMs: number) => Receipt): Awaitable<Receipt> {
    let receipt: Receipt;
    try {
      receipt = change(this.#backend.now());
    } catch (thrown) {
      // The room remembers a change that storage does not have, and must not vouch for it.
      if (!(thrown instanceof RollroomError)) this.fail(thrown);
      throw thrown;
    }
    this.#drain();
    return attempt(
      () => this.#backend.sync(),
      () => receipt,
    );
  }

  /** A failure of the host, such as a full disk, stops this room alone; its players come back. */
  #event(handle: (nowMs: number) => void, isTick = false): void {
    const nowMs = this.#backend.now();
    this.#pace.begin(nowMs, isTick);
    try {
      handle(nowMs);
    } catch (thrown) {
      this.fail(thrown);
    }
    this.#pace.end();
    if (this.#migratesWhenEmpty && this.idle) {
      const { match } = this.#room;
      if (match && !match.ended && !match.seats.all.length) this.unload();
    }
    this.#reschedule();
    if (this.#room.placement?.queue && (isTick || !this.running)) this.#notifier.observe(nowMs);
    this.#drain();
  }

  /** A loop, since each delivery may start the next at once, and a backlog would overflow the stack. */
  #drain(): void {
    if (this.#draining || !this.#deferred.length) return;
    this.#draining = true;
    try {
      for (let work = this.#deferred.shift(); work; work = this.#deferred.shift()) work();
    } finally {
      this.#draining = false;
    }
  }

  /** The host has failed the room, also with a write that was refused after it had been made. */
  fail(thrown: unknown, event = "server_error"): void {
    this.#logFailure(event, thrown);
    this.#room.stop(
      new RollroomError("server_error", "The room failed. The server's log has the cause."),
    );
  }

  #reschedule(): void {
    const { deadlineMs } = this.#room;
    // The deadline is worked out afresh each time, and wobbles in its last digits.
    if (deadlineMs === this.#scheduledMs || Math.abs(deadlineMs - this.#scheduledMs) < 0.01) return;
    this.#scheduledMs = deadlineMs;
    this.#backend.schedule(deadlineMs);
  }

  #authorize(peer: Peer, hello: Hello, creates: boolean): void {
    const { role, token, json } = hello;
    const queue = this.#room.placement?.queue;
    const request = this.#requests.get(peer) as Request;
    const { env } = this.#backend;
    const ask = (action: Access["action"]): Awaitable<Grant> => {
      const access = { action, roomId: this.#id, token, data: fromJson(json), request, env };
      return requireAccess(this.#options, queue ? { ...access, queue } : access);
    };
    const admit = (verdict: Verdict): void =>
      this.#event((nowMs) => this.#room.admit(peer, verdict, nowMs));
    const enter = (grant: Grant): Awaitable<void> => {
      const work = (): void =>
        admit((!this.running && this.#backend.capacity?.(creates && !this.exists)) || grant);
      return this.#backend.open ? this.#backend.open(work) : work();
    };
    const decide = (): Awaitable<Grant> => {
      if (request.headers.has(NO_GUESSES_HEADER) && !this.#room.hasSeat(hello.secret)) {
        const refusal = refuseGuess(
          this.#id,
          this.#room.kind,
          !!(this.#options.queues || hello.noCreate),
        );
        if (refusal) throw refusal;
      }
      return attempt(
        () => creates && ask("create"),
        () => ask(role === "player" ? "join" : "watch"),
      );
    };
    this.#requests.delete(peer);
    attempt(
      () => attempt(decide, enter),
      () => {},
      (thrown) =>
        admit(
          thrown instanceof RollroomError
            ? thrown
            : new RollroomError("server_error", messageOf(thrown)),
        ),
    );
  }

  #logFailure(event: string, thrown: unknown): void {
    const details = { message: messageOf(thrown), stack: Object(thrown).stack };
    writeLog(this.#options, { level: "error", event, roomId: this.#id, ...details });
  }
}
