import { fail, messageOf, RollroomError } from "../../base/error.ts";
import type { Game } from "../../sim/game-types.ts";
import { writeLog } from "../log.ts";
import type { ServerOptions } from "../options.ts";
import { type RoomBackend, RoomRunner } from "../runner.ts";
import { now, Scheduler } from "./scheduler.ts";
import type { RoomStore } from "./store.ts";

export interface RoomCaps {
  /** Rooms that may run at once. Default: 1,000. */
  maxRooms?: number;
  /** Rooms that may exist, sleeping ones included. Default: 100,000, or 10,000 without `dataDir`. */
  maxStoredRooms?: number;
}

const SWEEP_MS = 250;
const ALARMS_PER_SWEEP = 25;
/** If the process dies while handling an alarm, it comes again after this long. */
const ALARM_RETRY_MS = 60_000;
/** A room stays loaded this long after it falls asleep, so that a short break causes no reset. */
const UNLOAD_AFTER_MS = 60_000;

interface Loaded {
  readonly runner: RoomRunner<undefined>;
  usedAtMs: number;
}

/** The rooms of one process: loaded on demand, woken by alarms, and unloaded when idle. */
export class Rooms {
  readonly #game: Game;
  readonly #options: ServerOptions<undefined> & Required<RoomCaps>;
  readonly #store: RoomStore;
  readonly #scheduler = new Scheduler();
  readonly #loaded = new Map<string, Loaded>();
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_MS);
  #closed = false;

  constructor(
    game: Game,
    options: ServerOptions<undefined> & Required<RoomCaps>,
    store: RoomStore,
  ) {
    this.#game = game;
    this.#options = options;
    this.#store = store;
  }

  /** Use it at once: by the next turn of the event loop it may have been unloaded. */
  get(id: string): RoomRunner<undefined> {
    if (this.#closed) fail("restarting", "The server is restarting.");
    let runner = this.#loaded.get(id)?.runner;
    if (!runner || runner.stopped) {
      const backend = this.#backend(id, () => runner as RoomRunner<undefined>);
      runner = new RoomRunner(id, this.#game, this.#options, backend, this.#store.read(id));
    }
    this.#loaded.set(id, { runner, usedAtMs: now() });
    return runner;
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#sweeper);
    for (const { runner } of this.#loaded.values()) runner.shutDown();
    this.#store.close();
  }

  #backend(id: string, runner: () => RoomRunner<undefined>): RoomBackend<undefined> {
    const store = this.#store;
    return {
      env: undefined,
      now,
      schedule: (atMs) => this.#scheduler.schedule(runner(), atMs),
      readRow: (key) => store.readRow(id, key),
      write: (rows, gated, deleted) => store.write(id, rows, gated, deleted),
      erase: () => store.erase(id),
      setAlarm: (atMs) => store.setAlarm(id, atMs),
      sync() {},
      capacity: (creates) => this.#capacity(creates),
    };
  }

  #capacity(creates: boolean): RollroomError | undefined {
    const { maxRooms, maxStoredRooms } = this.#options;
    const full = (what: string, option: string): RollroomError =>
      new RollroomError(
        "server_full",
        `The server ${what} rooms. Try again later, or raise ${option}.`,
      );
    if (creates && this.#store.size >= maxStoredRooms)
      return full(`stores its ${maxStoredRooms}`, "maxStoredRooms");
    let running = 0;
    for (const { runner } of this.#loaded.values()) if (runner.running) running++;
    return running >= maxRooms ? full(`runs its ${maxRooms}`, "maxRooms") : undefined;
  }

  #sweep(): void {
    const nowMs = now();
    for (const [id, loaded] of this.#loaded) {
      const { runner, usedAtMs } = loaded;
      const crowded = this.#loaded.size > this.#options.maxRooms;
      if (!runner.idle) loaded.usedAtMs = nowMs;
      else if (runner.stopped || !runner.exists || crowded || nowMs - usedAtMs > UNLOAD_AFTER_MS) {
        runner.unload();
        this.#loaded.delete(id);
      }
    }
    try {
      for (const id of this.#store.dueAlarms(nowMs, ALARMS_PER_SWEEP)) {
        this.#store.setAlarm(id, nowMs + ALARM_RETRY_MS);
        void this.get(id).alarm();
      }
    } catch (thrown) {
      writeLog(this.#options, {
        level: "error",
        event: "server_error",
        roomId: "",
        message: messageOf(thrown),
      });
    }
  }
}
