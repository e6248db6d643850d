import { type Bytes, concat } from "../base/bytes.ts";
import type { CommittedFrame } from "../protocol/record-codec.ts";
import { type RoomOptions, withDefaults } from "../room/options.ts";
import {
  type LogEntry,
  type MatchEnd,
  type RoomPort,
  type Rows,
  type Socket,
  TAPE_PREFIX,
} from "../room/port.ts";
import { Room } from "../room/room.ts";
import { exportReplay } from "../room/storage/export-replay.ts";
import type { Game } from "../sim/game-types.ts";
import type { Simulation } from "../sim/simulation.ts";
import { Processor, type VirtualTime } from "./virtual-time.ts";

export interface ServerEnd {
  received(data: Uint8Array | string): void;
  closed(): void;
}

export interface Commit extends CommittedFrame {
  readonly epoch: number;
  readonly frame: number;
  /** The room's own, which moves on. */
  readonly simulation: Simulation;
}

/** How long a write that holds nothing back takes to become durable. A crash loses it until then. */
const WRITE_MS = 40;
/** Any date would do; a late one shows up arithmetic that only works near zero. */
const START_WALL_MS = 1_800_000_000_000;

/** A host for one real room, with storage that outlives its crashes. */
export class VirtualServer {
  game: Game;
  readonly rows: Rows = new Map();
  readonly logs: LogEntry[] = [];
  readonly ends: MatchEnd[] = [];
  readonly processor: Processor;
  room: Room | undefined;
  clockOffsetMs = 0;
  downUntilMs = 0;
  /** Returns whether the server's `onEnd` succeeds. */
  onEnd: (end: MatchEnd) => boolean = () => true;
  readonly #time: VirtualTime;
  readonly #options: RoomOptions;
  readonly #seed: string;
  readonly #committed: (commit: Commit) => void;
  #sockets = new Set<Socket>();
  #unconfirmed: { rows: Rows; deleted: readonly string[] }[] = [];
  #timerAtMs = Infinity;
  #cancelTimer: (() => void) | undefined;
  #cancelAlarm: (() => void) | undefined;

  constructor(
    time: VirtualTime,
    game: Game,
    options: RoomOptions,
    seed: string,
    committed: (commit: Commit) => void,
  ) {
    this.#time = time;
    this.game = game;
    this.#options = options;
    this.#seed = seed;
    this.#committed = committed;
    this.processor = new Processor(time);
  }

  get wallMs(): number {
    return START_WALL_MS + this.#time.nowMs + this.clockOffsetMs;
  }

  get hasTimer(): boolean {
    return this.#timerAtMs !== Infinity;
  }

  load(): Room {
    if (!this.room || this.room.stopped) {
      this.#confirm(this.#unconfirmed.length);
      const settings = withDefaults(this.game, this.#options);
      this.room = new Room(
        "simulated",
        this.game,
        settings,
        this.#port(),
        new Map([...this.rows].filter(([key]) => !key.startsWith(TAPE_PREFIX))),
        this.wallMs,
      );
    }
    return this.room;
  }

  /** What `GET /rooms/:id/replay` would send at this moment. */
  async replay(): Promise<Bytes> {
    const plan = this.load().replay(this.wallMs);
    // A host reads its own writes, durable or not.
    const rows = new Map([...this.rows, ...this.#unconfirmed.flatMap((write) => [...write.rows])]);
    const sections: Bytes[] = [];
    for await (const section of exportReplay(plan, (key) => rows.get(key))) sections.push(section);
    return concat(sections);
  }

  accept(socket: Socket): ServerEnd | undefined {
    if (this.#time.nowMs < this.downUntilMs) return undefined;
    const room = this.load();
    let peer: ReturnType<Room["connect"]>;
    this.#sockets.add(socket);
    this.#event(room, () => {
      peer = room.connect(socket, this.wallMs);
    });
    return {
      received: (data) => this.#event(room, () => room.receive(peer, data, this.wallMs)),
      closed: () => {
        this.#sockets.delete(socket);
        this.#event(room, () => room.disconnect(peer, this.wallMs));
      },
    };
  }

  /** As `kill -9` does. */
  crash(downMs: number): void {
    this.room?.unload();
    this.room = undefined;
    this.#unconfirmed = [];
    this.downUntilMs = Math.max(this.downUntilMs, this.#time.nowMs + downMs);
    for (const socket of this.#sockets) socket.close(1006, "");
    this.#sockets = new Set();
    this.#arm();
  }

  /** As SIGTERM does. */
  restart(downMs: number): void {
    this.room?.shutDown(this.wallMs);
    this.#confirm(this.#unconfirmed.length);
    this.crash(downMs);
  }

  #event(room: Room, handle: () => void): void {
    this.processor.run(() => {
      if (room !== this.room) return;
      handle();
      this.#arm();
    });
  }

  #arm(): void {
    const { room } = this;
    const deadlineMs = room?.deadlineMs ?? Infinity;
    if (deadlineMs === this.#timerAtMs || Math.abs(deadlineMs - this.#timerAtMs) < 0.01) return;
    this.#cancelTimer?.();
    this.#timerAtMs = deadlineMs;
    if (!room || deadlineMs === Infinity) return;
    this.#cancelTimer = this.processor.setTimer(
      Math.max(1, Math.ceil(deadlineMs - this.wallMs)),
      () => {
        this.#timerAtMs = NaN;
        room.tick(this.wallMs);
        this.#arm();
      },
    );
  }

  #confirm(count: number): void {
    for (const { rows, deleted } of this.#unconfirmed.splice(0, count)) {
      for (const [key, value] of rows) this.rows.set(key, value);
      for (const key of deleted) this.rows.delete(key);
    }
  }

  #setAlarm(delayMs: number): void {
    this.#cancelAlarm?.();
    this.#cancelAlarm = this.processor.setTimer(delayMs, () => {
      if (this.#time.nowMs < this.downUntilMs) this.#setAlarm(this.downUntilMs - this.#time.nowMs);
      else this.#event(this.load(), () => this.room?.alarm(this.wallMs));
    });
  }

  #port(): RoomPort {
    const soon = (handle: (room: Room) => void): void => {
      const room = this.room as Room;
      this.#time.after(0, () => this.#event(room, () => handle(room)));
    };
    return {
      write: (rows, gated, deleted) => {
        const write = { rows, deleted };
        this.#unconfirmed.push(write);
        if (gated) this.#confirm(this.#unconfirmed.length);
        else this.#time.after(WRITE_MS, () => this.#confirm(this.#unconfirmed.indexOf(write) + 1));
      },
      erase: () => {
        this.#unconfirmed = [];
        this.rows.clear();
        this.#cancelAlarm?.();
      },
      setAlarm: (atMs) => this.#setAlarm(Math.ceil(atMs - this.wallMs)),
      authorize: (peer) => soon((room) => room.admit(peer, {}, this.wallMs)),
      deliverEnd: (end) =>
        soon((room) => {
          this.#confirm(this.#unconfirmed.length);
          this.ends.push(end);
          if (this.onEnd(end)) room.endDelivered(this.wallMs);
        }),
      randomSeed: () => this.#seed,
      log: (entry) => this.logs.push(entry),
      committed: (epoch, simulation, committed) =>
        this.#committed({ epoch, frame: simulation.frame, simulation, ...committed }),
    };
  }
}
