import type { Bytes } from "../base/bytes.ts";
import { Processor, type VirtualTime } from "../base/virtual-time.ts";
import { BEAT, encodeBeat } from "../protocol/beat.ts";
import type { CommittedFrame } from "../protocol/record-codec.ts";
import type { MatchEnd } from "../room/backend/reports.ts";
import type { RoomCall } from "../room/calls.ts";
import { Handshakes } from "../server/admission/handshakes.ts";
import { deploymentOf } from "../server/deployment.ts";
import type { LogEntry } from "../server/log/entries.ts";
import type { ServerOptions } from "../server/options.ts";
import { type Answer, type RoomHost, RoomRunner } from "../server/runner/runner.ts";
import type { Emission } from "../sim/effect.ts";
import type { Game } from "../sim/game-types.ts";
import type { Simulation } from "../sim/simulation.ts";
import type { KeptSocket, Socket, SocketHandlers } from "../stream/transport.ts";
import { VirtualStorage } from "./storage.ts";

export interface Commit extends CommittedFrame {
  readonly epoch: number;
  readonly frame: number;
  /** The room's own, which moves on. */
  readonly simulation: Simulation;
  readonly emitted: readonly Emission[];
}

interface OpenSocket {
  handlers?: SocketHandlers | undefined;
  kept?: KeptSocket | null;
}

/** Any date would do; a late one shows up arithmetic that only works near zero. */
const START_WALL_MS = 1_800_000_000_000;
export const ROOM_ID = "simulated";

/**
 * A fifth host. It gives the runner that every host uses a virtual clock, virtual sockets, and
 * storage that outlives its crashes.
 */
export class VirtualServer {
  game: Game;
  readonly storage: VirtualStorage;
  readonly logs: LogEntry[] = [];
  /** Every call of the server's `onEnd`. */
  readonly ends: MatchEnd[] = [];
  readonly processor: Processor;
  runner: RoomRunner<undefined> | undefined;
  lastCommit = { epoch: 0, frame: 0 };
  clockOffsetMs = 0;
  downUntilMs = 0;
  /** As on Cloudflare: beats do not reach the room, and `hibernate` works. Set it before anyone joins. */
  keepsSockets = false;
  /** The server's own code, which may throw. */
  onEnd: (end: MatchEnd) => unknown;
  readonly #time: VirtualTime;
  readonly #options: ServerOptions<undefined>;
  readonly #seed: string;
  readonly #committed: (commit: Commit) => void;
  /** For each socket's request, who wants to hear which user `authorize` took it for. */
  readonly #identified = new WeakMap<Request, ((userId: string | undefined) => void) | undefined>();
  /** Of the present life, as `runner` is. */
  #handshakes: Handshakes<undefined> | undefined;
  #sockets = new Map<Socket, OpenSocket>();
  #cancelTimer: (() => void) | undefined;
  #cancelAlarm: (() => void) | undefined;

  constructor(
    time: VirtualTime,
    game: Game,
    options: ServerOptions<undefined>,
    seed: string,
    committed: (commit: Commit) => void,
  ) {
    this.#time = time;
    this.game = game;
    this.onEnd = (end) => options.onEnd?.(end, undefined);
    const { authorize } = options;
    this.#options = {
      ...options,
      authorize:
        authorize &&
        ((access) => {
          const decision = authorize(access);
          if (access.action === "join") {
            this.#identified.get(access.request)?.(Object(decision).userId);
          }
          return decision;
        }),
      log: (entry) => this.logs.push(entry),
      onEnd: (end) => {
        this.ends.push(end);
        return this.onEnd(end);
      },
    };
    this.#seed = seed;
    this.#committed = committed;
    this.storage = new VirtualStorage(time, (atMs) =>
      this.#setAlarm(Math.ceil(atMs - this.wallMs)),
    );
    this.processor = new Processor(time);
  }

  get wallMs(): number {
    return START_WALL_MS + this.#time.nowMs + this.clockOffsetMs;
  }

  get hasTimer(): boolean {
    return !!this.#cancelTimer;
  }

  load(): RoomRunner<undefined> {
    if (!this.runner || this.runner.room.stopped) {
      this.storage.sync();
      const rows = this.storage.readRoom();
      this.runner = new RoomRunner(
        ROOM_ID,
        deploymentOf(this.game, this.#options),
        this.#host(),
        rows,
      );
      for (const [socket, it] of this.#sockets) {
        if (it.kept) it.handlers = this.runner.rejoin(socket, it.kept);
      }
    }
    return this.runner;
  }

  /** Virtual storage never makes the runner wait, so no answer is a promise. */
  call<Call extends RoomCall>(call: Call): Answer<Call> {
    return this.load().call(call) as Answer<Call>;
  }

  /** What `GET /rooms/:id/replay` would send, were it downloaded in this instant. */
  async replay(): Promise<Bytes> {
    const file = new Response(this.call({ name: "replay", argument: null }));
    return new Uint8Array(await file.arrayBuffer());
  }

  /** Undefined while the server is down. */
  accept(
    given: Socket,
    identified?: (userId: string | undefined) => void,
  ): SocketHandlers | undefined {
    if (this.#time.nowMs < this.downUntilMs) return undefined;
    const life: Handshakes<undefined> =
      this.#handshakes ??
      new Handshakes(deploymentOf(this.game, this.#options), {
        use: (_id, _demand, work) => work(this.load()),
        spend: () => true,
        now: () => this.#time.nowMs,
        setTimer: (ms, run) =>
          this.processor.setTimer(ms, () => life === this.#handshakes && run()),
      });
    this.#handshakes = life;
    const it: OpenSocket = {};
    const keep = (kept: KeptSocket | null): void => void Object.assign(it, { kept });
    const socket = this.keepsSockets ? { ...given, keep } : given;
    const handlers = (): SocketHandlers | undefined => {
      if (it.kept) this.load();
      return it.handlers;
    };
    const request = new Request(`http://localhost/rooms/${ROOM_ID}/socket`);
    const caller = { request, env: undefined, token: undefined, address: undefined };
    this.#identified.set(request, identified);
    this.#sockets.set(socket, it);
    this.#event(life, () => {
      it.handlers = life.accept(ROOM_ID, caller, socket);
    });
    return {
      received: (data) =>
        this.#event(life, () => {
          if (this.keepsSockets && data[0] === BEAT) socket.send(encodeBeat());
          else handlers()?.received(data);
        }),
      closed: () =>
        this.#event(life, () => {
          handlers()?.closed();
          this.#sockets.delete(socket);
        }),
    };
  }

  /** Drops a sleeping room from memory if it has no timer, and leaves its sockets open. Returns whether it did. */
  hibernate(): boolean {
    const { runner } = this;
    if (!(runner?.room.asleep && runner.idle && this.#handshakes?.idle !== false)) return false;
    runner.room.unload();
    return true;
  }

  /** As `kill -9` does. */
  crash(downMs: number): void {
    this.runner?.room.unload();
    this.runner = this.#handshakes = undefined;
    this.storage.crash();
    this.downUntilMs = Math.max(this.downUntilMs, this.#time.nowMs + downMs);
    for (const socket of this.#sockets.keys()) socket.close(1006, "");
    this.#sockets = new Map();
    this.#schedule(Infinity);
  }

  /** As SIGTERM does. */
  restart(downMs: number): void {
    this.runner?.shutDown();
    this.storage.sync();
    this.crash(downMs);
  }

  /** As SIGTERM does in a cluster. */
  handOver(): void {
    this.runner?.handOver();
    this.storage.sync();
    this.crash(0);
  }

  /** An event waits out a freeze, and is lost if the server has died by then. */
  #event(life: Handshakes<undefined>, handle: () => void): void {
    this.processor.run(() => life === this.#handshakes && handle());
  }

  #schedule(atMs: number): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    if (atMs === Infinity) return;
    this.#cancelTimer = this.processor.setTimer(Math.max(1, Math.ceil(atMs - this.wallMs)), () => {
      this.#cancelTimer = undefined;
      this.runner?.tick();
    });
  }

  #setAlarm(delayMs: number): void {
    this.#cancelAlarm?.();
    if (delayMs === Infinity) return;
    this.#cancelAlarm = this.processor.setTimer(delayMs, () => {
      if (this.#time.nowMs < this.downUntilMs) this.#setAlarm(this.downUntilMs - this.#time.nowMs);
      else void this.load().alarm();
    });
  }

  #host(): RoomHost<undefined> {
    return {
      env: undefined,
      storage: this.storage,
      stopsWithoutNotice: true,
      now: () => this.wallMs,
      schedule: (atMs) => this.#schedule(atMs),
      randomSeed: () => this.#seed,
      committed: (epoch, simulation, committed, emitted) => {
        const commit = { epoch, frame: simulation.frame, simulation, emitted, ...committed };
        this.lastCommit = commit;
        this.#committed(commit);
      },
    };
  }
}
