import { type Awaitable, attempt } from "../../base/awaitable.ts";
import type { Bytes } from "../../base/bytes.ts";
import { messageOf, RollroomError } from "../../base/error.ts";
import { type DirectoryId, directoryFor } from "../../matchmaking/queues.ts";
import type { QueueCall } from "../../matchmaking/runner.ts";
import { createRoomMode } from "../../modes/room.ts";
import { Moved } from "../../protocol/closing.ts";
import { callsOwedFor, type OwedCalls } from "../../room/backend/owed-calls.ts";
import { callRoom, demandOf, type RoomAnswer, type RoomCall, writes } from "../../room/calls.ts";
import { type JoinRequest, join } from "../../room/join.ts";
import type { NewRoom } from "../../room/lifecycle.ts";
import { disconnect, receive } from "../../room/messages.ts";
import type { CreateRoomMode } from "../../room/mode.ts";
import { withDefaults } from "../../room/options.ts";
import type { RoomPort } from "../../room/port.ts";
import { rejoin } from "../../room/rejoin.ts";
import { Room } from "../../room/room.ts";
import type { Game } from "../../sim/game-types.ts";
import type { Log } from "../../storage/context.ts";
import { exportReplay, type ReplayPlan } from "../../storage/export-replay.ts";
import type { Rows } from "../../storage/rows.ts";
import type { Peer } from "../../stream/peer.ts";
import type { KeptSocket, Socket, SocketHandlers } from "../../stream/transport.ts";
import type { Deployment } from "../deployment.ts";
import type { LogEntry } from "../log/entries.ts";
import { writeLog } from "../log/log.ts";
import { gameFor } from "../older-games.ts";
import { BackendCalls } from "./backend-calls.ts";
import { Downloads } from "./downloads.ts";
import { type Outlet, OutputGate } from "./output-gate.ts";
import { Pace } from "./pace.ts";
import type { RoomStorage } from "./storage.ts";
import { VacancyNotifier } from "./vacancy-notifier.ts";

/** One room's share of a host. */
export interface RoomHost<Env>
  extends Pick<RoomPort, "committed" | "shareWakeUp" | "stopsWithoutNotice"> {
  readonly env: Env;
  readonly storage: RoomStorage;
  now(): number;
  /** Calls the runner's `tick` at this time, instead of any asked for before. Infinity: never. */
  schedule(atMs: number): void;
  /** For a host that has queues. */
  readonly directories?: { call(id: DirectoryId, call: QueueCall): Awaitable<unknown> };
  /** Lets the host's timers run, between two pieces of a download. */
  pause?(): Promise<void>;
  /** In place of the game's own, for a host whose clients are in the same page. */
  readonly createMode?: CreateRoomMode;
  /** For a room that is created without a seed. Default: a random UUID. */
  randomSeed?(): string;
  /** For a host whose clock stands still while code runs, and so cannot time its frames. */
  readonly maxFramesPerTurn?: number;
  /** For a host that gathers what its rooms send. */
  readonly outlet?: Outlet;
  framesTook?(count: number, ms: number): void;
}

/** What a call gives its caller: the room's answer, or for a replay the file that it planned. */
export type Answer<Call extends RoomCall> = Call extends { name: "replay" }
  ? ReadableStream<Bytes>
  : RoomAnswer<Call>;

/**
 * Gives a room its timer, makes what it tells of durable first, and delivers what it owes to the
 * server's own code. Nothing waits unless storage or that code returns a promise, so `simulate` runs
 * this class too.
 */
export class RoomRunner<Env> {
  /** For hosts to read. Every event goes through the methods below. */
  room: Room;
  readonly #deployment: Deployment<Env>;
  readonly #host: RoomHost<Env>;
  readonly #gate = new OutputGate((thrown) => {
    // The host has said why, once for all its rooms.
    if (thrown instanceof Moved) this.room.stop(thrown);
    else this.#fail(thrown, "storage_failed");
  });
  #pace: Pace;
  readonly #backend: BackendCalls<Env>;
  readonly #downloads: Downloads;
  readonly #notifier: VacancyNotifier;
  readonly #roomUnder: (game: Game, rows: Rows) => [Room, Pace];
  #scheduledMs = Infinity;

  constructor(id: string, deployment: Deployment<Env>, host: RoomHost<Env>, rows: Rows) {
    const { options, queues } = deployment;
    const { storage, now } = host;
    const log: Log = (level, event, details) =>
      writeLog(options, { level, event, roomId: id, ...details } as LogEntry);
    this.#host = host;
    this.#deployment = deployment;
    this.#downloads = new Downloads(host, (thrown) =>
      log("error", "replay_failed", causeOf(thrown)),
    );
    this.#backend = new BackendCalls(options, {
      env: host.env,
      sync: () => this.#sync(),
      failed: (event, about, thrown) => log("error", event, { ...about, ...causeOf(thrown) }),
      finished: (kind, succeeded) =>
        this.#event((nowMs) => this.room.delivered(kind, succeeded, nowMs)),
      reviewed: (decide) => this.#event((nowMs) => this.room.reviewed(decide, nowMs)),
    });
    this.#notifier = new VacancyNotifier(
      () => this.room.notice,
      (notice) => {
        const { queue: name = "", region } = this.room.life.journal?.meta.placement ?? {};
        const queue = queues.find(name);
        const call = { name: "notice", argument: { roomId: id, ...notice } } as const;
        return queue && host.directories?.call(directoryFor(queue, region), call);
      },
    );
    const port: RoomPort = {
      write: (written, gated, deleted) =>
        this.#gate.follow(storage.write(written, gated, deleted), gated),
      erase: () => this.#gate.follow(storage.erase(), true),
      setAlarm: (atMs) => this.#gate.follow(storage.setAlarm(atMs), false),
      keepOpenBatch: storage.keepOpenBatch,
      stopsWithoutNotice: host.stopsWithoutNotice,
      mayStep: () => this.#pace.mayStep(),
      framesAreQuick: () => this.#pace.framesAreQuick,
      shareWakeUp: host.shareWakeUp,
      backend: this.#backend,
      randomSeed: host.randomSeed ?? (() => crypto.randomUUID()),
      committed: host.committed,
      log,
    };
    const payloadOfQueue = (name: string): string => queues.named(name).payload;
    this.#roomUnder = (game, stored) => {
      const superseded = game.version < deployment.game.version;
      const settings = { ...withDefaults(game, options), superseded, payloadOfQueue };
      return [
        new Room(id, game, host.createMode ?? createRoomMode, settings, port, stored, now()),
        new Pace({ ...host, tickRate: game.tickRate, log }),
      ];
    };
    [this.room, this.#pace] = this.#roomUnder(gameFor(deployment.games, rows, now()), rows);
  }

  /** The server's own code is being told something. */
  get delivering(): boolean {
    return this.#backend.busy;
  }

  /** Its frames take longer than they last, so the host should space out its ticks. */
  get overloaded(): boolean {
    return this.#pace.overloaded;
  }

  /** Its frames take so little time that others may wait for them. */
  get framesAreQuick(): boolean {
    return this.#pace.framesAreQuick && !this.#pace.overloaded;
  }

  /** It has no work, and no sockets but those that the host keeps, so the host may unload it. */
  get idle(): boolean {
    return this.room.deadlineMs === Infinity && !this.#backend.busy;
  }

  /** @throws the refusal, having left the socket alone. */
  join(socket: Socket, request: JoinRequest): SocketHandlers {
    const room = this.#roomFor(request.create);
    return this.#handlersOf((nowMs) => join(room, this.#wrap(socket), request, nowMs));
  }

  /** Call it for every kept socket, before any other event. @throws as `join` does. */
  rejoin(socket: Socket, kept: KeptSocket): SocketHandlers {
    return this.#handlersOf((nowMs) => rejoin(this.room, this.#wrap(socket), kept, nowMs));
  }

  /** As of now, which a join in the same turn goes by too. @throws as opening the room does. */
  callsOwedFor(userId: string): OwedCalls {
    this.room.setTime(this.#host.now());
    return callsOwedFor(this.room.life, userId);
  }

  /** One that writes is answered once that is durable. */
  call<Call extends RoomCall>(call: Call): Awaitable<Answer<Call>> {
    const room = this.#roomFor(demandOf(call).create);
    if (!writes(call)) {
      try {
        const answer = callRoom(room, call, this.#host.now());
        return (call.name === "replay" ? this.#download(answer as ReplayPlan) : answer) as never;
      } finally {
        // It may have opened the room, whose held seats then need a timer.
        this.#schedule();
      }
    }
    const answer = this.#refusable((nowMs) => {
      const isNew = !room.exists;
      const given = callRoom(room, call, nowMs);
      if (call.name === "reserve") this.#notifier.reported(isNew);
      return given;
    });
    return attempt(
      () => this.#sync(),
      () => answer as Answer<Call>,
    );
  }

  tick(): void {
    this.#scheduledMs = Infinity;
    this.#event((nowMs) => this.room.tick(nowMs), true);
  }

  /** Rejects if the next alarm may not have been stored, so that the host calls this one again. */
  async alarm(): Promise<void> {
    this.#event((nowMs) => this.room.alarm(nowMs));
    await this.#backend.settled();
    await this.#gate.settled();
  }

  /** Resolves once all that the room had is stored. */
  shutDown(): Awaitable<void> {
    this.#event((nowMs) => this.room.shutDown(nowMs));
    return attempt(
      () => this.#gate.settled(),
      () => {},
      // The log has it, and the room has stopped either way.
      () => {},
    );
  }

  /** Stores the room for another runner to go on with in the same epoch, and sends its pages there. */
  handOver(): void {
    this.#event((nowMs) => this.room.handOver(nowMs));
  }

  /** Closes every socket, and stores nothing more. */
  stop(error: RollroomError): void {
    this.#event(() => this.room.stop(error));
  }

  /** A room that does not exist yet gets the version of the game that it is to be made under. */
  #roomFor(create: NewRoom | undefined): Room {
    if (this.room.exists) return this.room;
    const { games, game: newest } = this.#deployment;
    const game = games.find(({ version }) => version === create?.version) ?? newest;
    if (game !== this.room.context.game) [this.room, this.#pace] = this.#roomUnder(game, new Map());
    return this.room;
  }

  #wrap(socket: Socket): Socket {
    return this.#gate.wrap(socket, this.#host.outlet);
  }

  #handlersOf(enter: (nowMs: number) => Peer): SocketHandlers {
    const { room } = this;
    const peer = this.#refusable(enter);
    return {
      received: (data) => this.#event((nowMs) => receive(room, peer, data, nowMs)),
      closed: () => this.#event((nowMs) => disconnect(room, peer, nowMs)),
    };
  }

  #download(plan: ReplayPlan): ReadableStream<Bytes> {
    return this.#downloads.start(exportReplay(plan, this.#host.storage.readRecording()));
  }

  #sync(): Awaitable<void> {
    this.#gate.follow(this.#host.storage.sync(), false);
    return this.#gate.settled();
  }

  /** A failure of the host, such as a full disk, stops this room alone; its players come back. */
  #event(handle: (nowMs: number) => void, isTick = false): void {
    const nowMs = this.#host.now();
    this.#pace.begin(nowMs, isTick);
    try {
      handle(nowMs);
    } catch (thrown) {
      this.#fail(thrown);
    }
    this.#afterEvent(nowMs, isTick);
  }

  /** An event whose caller hears what the room throws. */
  #refusable<T>(handle: (nowMs: number) => T): T {
    const nowMs = this.#host.now();
    this.#pace.begin(nowMs, false);
    try {
      return handle(nowMs);
    } catch (thrown) {
      // The room may remember a change that storage does not have, and must not vouch for it.
      throw thrown instanceof RollroomError ? thrown : this.#fail(thrown);
    } finally {
      this.#afterEvent(nowMs, false);
    }
  }

  #afterEvent(nowMs: number, isTick: boolean): void {
    const { room } = this;
    const { match, journal } = room.life;
    this.#pace.end();
    // Loaded again, it moves on to the newest game.
    const migrates = room.context.settings.superseded && this.#deployment.game.migrate;
    if (
      migrates &&
      this.idle &&
      match &&
      !(match.running || match.ended || match.seats.all.length)
    ) {
      room.unload();
    }
    this.#schedule();
    if ((isTick || !room.running || room.asleep) && journal?.meta.placement?.queue)
      this.#notifier.observe(nowMs);
    this.#backend.startCalls();
  }

  #schedule(): void {
    const { deadlineMs } = this.room;
    // The deadline is worked out afresh each time, and wobbles in its last digits.
    if (deadlineMs !== this.#scheduledMs && !(Math.abs(deadlineMs - this.#scheduledMs) < 0.01)) {
      this.#scheduledMs = deadlineMs;
      this.#host.schedule(deadlineMs);
    }
  }

  /** Returns what the room's players are told. */
  #fail(cause: unknown, event = "server_error"): RollroomError {
    const why = "The room failed. The server's log has the cause.";
    const error = new RollroomError("server_error", why, { cause });
    this.room.context.log("error", event, causeOf(cause));
    this.room.stop(error);
    return error;
  }
}

const causeOf = (thrown: unknown) => ({ message: messageOf(thrown), stack: Object(thrown).stack });
