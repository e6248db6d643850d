import { type Awaitable, attempt } from "../../base/awaitable.ts";
import type { Bytes } from "../../base/bytes.ts";
import { messageOf, RollroomError } from "../../base/error.ts";
import { type DirectoryId, directoryFor } from "../../matchmaking/queues.ts";
import type { QueueCall } from "../../matchmaking/runner.ts";
import { createRoomMode } from "../../modes/room.ts";
import { callRoom, type RoomAnswer, type RoomCall, writes } from "../../room/calls.ts";
import { type JoinRequest, join } from "../../room/join.ts";
import { disconnect, receive } from "../../room/messages.ts";
import type { CreateRoomMode } from "../../room/mode.ts";
import { withDefaults } from "../../room/options.ts";
import type { RoomPort } from "../../room/port.ts";
import { Room } from "../../room/room.ts";
import type { Log } from "../../storage/context.ts";
import { exportReplay, type ReplayPlan } from "../../storage/export-replay.ts";
import type { Rows } from "../../storage/rows.ts";
import type { Socket, SocketHandlers } from "../../stream/transport.ts";
import type { Deployment } from "../deployment.ts";
import type { LogEntry } from "../log/entries.ts";
import { writeLog } from "../log/log.ts";
import { gameFor } from "../older-games.ts";
import { BackendCalls } from "./backend-calls.ts";
import { Downloads } from "./downloads.ts";
import { OutputGate } from "./output-gate.ts";
import { Pace } from "./pace.ts";
import type { RoomStorage } from "./storage.ts";
import { VacancyNotifier } from "./vacancy-notifier.ts";

/** One room's share of a host. */
export interface RoomHost<Env> extends Pick<RoomPort, "committed" | "shareWakeUp"> {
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
  readonly room: Room;
  readonly #host: RoomHost<Env>;
  readonly #gate = new OutputGate((thrown) => this.#fail(thrown, "storage_failed"));
  readonly #pace: Pace;
  readonly #backend: BackendCalls<Env>;
  readonly #downloads: Downloads;
  readonly #notifier: VacancyNotifier;
  /** The room runs under an older game, and `migrate` can take it once its players have gone. */
  readonly #migratesWhenEmpty: boolean;
  #scheduledMs = Infinity;

  constructor(id: string, deployment: Deployment<Env>, host: RoomHost<Env>, rows: Rows) {
    const { options, queues } = deployment;
    const { storage, now } = host;
    const game = gameFor(deployment.games, rows);
    const superseded = game !== deployment.game;
    const log: Log = (level, event, details) =>
      writeLog(options, { level, event, roomId: id, ...details } as LogEntry);
    this.#host = host;
    this.#migratesWhenEmpty = superseded && !!deployment.game.migrate;
    this.#pace = new Pace({ ...host, tickRate: game.tickRate, log });
    this.#downloads = new Downloads(host, (thrown) =>
      log("error", "replay_failed", causeOf(thrown)),
    );
    this.#backend = new BackendCalls(options, {
      env: host.env,
      sync: () => this.#sync(),
      failed: (event, about, thrown) => log("error", event, { ...about, ...causeOf(thrown) }),
      finished: (kind, succeeded) =>
        this.#event((nowMs) => this.room.delivered(kind, succeeded, nowMs)),
    });
    this.#notifier = new VacancyNotifier(
      () => this.room.vacancy,
      () => {
        const { queue: name = "", region } = this.room.life.journal?.meta.placement ?? {};
        const queue = queues.find(name);
        const call = { name: "changed", argument: id } as const;
        return queue && host.directories?.call(directoryFor(queue, region), call);
      },
    );
    const port: RoomPort = {
      write: (written, gated, deleted) =>
        this.#gate.follow(storage.write(written, gated, deleted), gated),
      erase: () => this.#gate.follow(storage.erase(), true),
      setAlarm: (atMs) => this.#gate.follow(storage.setAlarm(atMs), false),
      keepOpenBatch: storage.keepOpenBatch,
      mayStep: () => this.#pace.mayStep(),
      framesAreQuick: () => this.#pace.framesAreQuick,
      shareWakeUp: host.shareWakeUp,
      backend: this.#backend,
      randomSeed: host.randomSeed ?? (() => crypto.randomUUID()),
      committed: host.committed,
      log,
    };
    const payloadOfQueue = (name: string): string => queues.named(name).payload;
    const settings = { ...withDefaults(game, options), superseded, payloadOfQueue };
    this.room = new Room(id, game, host.createMode ?? createRoomMode, settings, port, rows, now());
  }

  /** The server's own code is being told something. */
  get delivering(): boolean {
    return this.#backend.busy;
  }

  /** Its frames take longer than they last, so the host should space out its ticks. */
  get overloaded(): boolean {
    return this.#pace.overloaded;
  }

  /** It has no sockets and no work, so the host may unload it. */
  get idle(): boolean {
    return this.room.deadlineMs === Infinity && !this.#backend.busy;
  }

  /** @throws the refusal, having left the socket alone. */
  join(socket: Socket, request: JoinRequest): SocketHandlers {
    const { room } = this;
    const peer = this.#refusable((nowMs) => join(room, this.#gate.wrap(socket), request, nowMs));
    return {
      received: (data) => this.#event((nowMs) => receive(room, peer, data, nowMs)),
      closed: () => this.#event((nowMs) => disconnect(room, peer, nowMs)),
    };
  }

  /** One that writes is answered once that is durable. */
  call<Call extends RoomCall>(call: Call): Awaitable<Answer<Call>> {
    const { room } = this;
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
    if (this.#migratesWhenEmpty && this.idle && match && !match.ended && !match.seats.all.length) {
      room.unload();
    }
    this.#schedule();
    if (journal?.meta.placement?.queue && (isTick || !room.running)) this.#notifier.observe(nowMs);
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
