import type { Awaitable } from "../../base/awaitable.ts";
import { fail, RollroomError } from "../../base/error.ts";
import { runAtOnce, type Steps } from "../../base/steps.ts";
import type { RoomStatus } from "../../room/match/status.ts";
import { preparePayload } from "../../room/prepared-payload.ts";
import type { Placement } from "../../room/reservations/inquiry.ts";
import type { Creation } from "../../server/http/create-route.ts";
import { logFailure, writeLog } from "../../server/log/log.ts";
import type { ServerOptions } from "../../server/options.ts";
import { type RoomBackend, RoomRunner } from "../../server/runner/runner.ts";
import type { Game } from "../../sim/game-types.ts";
import { SMALL_BODY_BYTES } from "../body/uploads.ts";
import { StorageBudget } from "./capacity.ts";
import { LoadedRooms, type Runner } from "./loaded-rooms.ts";
import { now, Scheduler } from "./scheduler.ts";
import { Turns } from "./slow-work.ts";
import { bytesIn, type RoomStore, StorageDamage } from "./store.ts";

export interface RoomCaps {
  /** Rooms that may run at once. Default: 1,000. */
  maxRooms?: number;
  /** Rooms that may exist, sleeping ones included. Default: 100,000, or 10,000 without `dataDir`. */
  maxStoredRooms?: number;
  /**
   * What the payloads and states of open rooms may take, by an estimate. Default: 2 GiB, or half
   * of the heap on Node and Deno if that is less.
   */
  maxMemoryBytes?: number;
  /** What stored rooms may take before no more are made. Default: 16 GiB, or 2 GiB without `dataDir`. */
  maxStoredBytes?: number;
}

const SWEEP_MS = 250;
const ALARMS_PER_SWEEP = 25;
/** A sweep handles no further alarm once it has taken this long. */
const ALARMS_MS = 10;
/** If the process dies while handling an alarm, it comes again after this long. */
const ALARM_RETRY_MS = 60_000;
/** Opening a stored room of this size can take longer than a frame, so it waits for a turn. */
const LARGE_ROOM_BYTES = 128 << 10;
/** A few new rooms of this size would add up to one long checkpoint, so each gets a short one. */
const CHECKPOINT_BYTES = 1 << 20;

/** The rooms of one process: loaded on demand, woken by alarms, and unloaded when idle. */
export class Rooms {
  readonly loaded = new LoadedRooms();
  readonly budget: StorageBudget;
  /** While set, no room is made. */
  draining = false;
  /** Hears how long frames take. */
  onFrames: ((count: number, ms: number) => void) | undefined;
  /** Hears that the free seats of a queue's room have changed. */
  onVacancy: ((roomId: string, placement: Placement) => Awaitable<void>) | undefined;
  readonly #game: Game;
  readonly #options: ServerOptions<undefined> & Required<RoomCaps>;
  readonly #store: RoomStore;
  readonly #scheduler = new Scheduler();
  readonly #overloadedTurns = new Turns(this.#scheduler, () =>
    [...this.loaded.running].some((runner) => !runner.overloaded),
  );
  readonly #largeTurns = new Turns(this.#scheduler, () => this.loaded.running.size > 0);
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_MS);
  readonly #checkpoint = { tick: () => this.#store.checkpoint?.() };
  /** The runners whose room is being made for a caller with credentials. */
  readonly #vouchedFor = new WeakSet<Runner>();
  #closed = false;

  constructor(
    game: Game,
    options: ServerOptions<undefined> & Required<RoomCaps>,
    store: RoomStore,
  ) {
    this.#game = game;
    this.#options = options;
    this.#store = store;
    this.budget = new StorageBudget(store, options, (id) => this.#evict(id));
  }

  /**
   * Use it at once: by the next turn of the event loop it may have been unloaded.
   *
   * @throws `restarting` or `room_corrupt`
   */
  get(id: string): Runner {
    let runner = this.loaded.find(id);
    if (!runner || this.#closed) {
      const rows = this.#read(id, () => this.#store.read(id));
      const backend = this.#backend(id, rows.size > 0, () => runner as Runner);
      runner = new RoomRunner(id, this.#game, this.#options, backend, rows);
    }
    this.loaded.use(id, runner, now());
    return runner;
  }

  /**
   * As `get`, for a caller from outside: a large room that has to be opened waits for its turn, and
   * for memory. So does any work that `isSlow`.
   *
   * @throws `server_full`, or as `get` does.
   */
  use<T>(id: string, work: (runner: Runner) => T, isSlow = false): T | Promise<Awaited<T>> {
    if (this.loaded.find(id)?.opened && !isSlow) return work(this.get(id));
    const isLarge = this.#read(id, () => this.#store.bytesOf(id)) > LARGE_ROOM_BYTES;
    return this.#take(this.#open(id, work), isLarge || isSlow);
  }

  /** As `use`, for work that makes the room with `payload` if there is none. It is handed the payload to pass on. */
  useToMake<T>(
    id: string,
    payload: unknown,
    work: (runner: Runner, payload: unknown) => T,
  ): Promise<Awaited<T>> {
    return this.#largeTurns.run(this.#make(id, payload, work));
  }

  /** A large body waits for a turn, and takes several. */
  create(creation: Creation): Awaitable<RoomStatus> {
    const isLarge = creation.bytes > SMALL_BODY_BYTES;
    return this.#take(this.#create(creation, isLarge), isLarge);
  }

  /** A damaged page keeps a room's rows from being deleted, so the file is rebuilt first. */
  delete(id: string): void {
    try {
      this.get(id).delete();
    } catch (thrown) {
      const isDamage = [thrown, Object(thrown).cause].some((it) => it instanceof StorageDamage);
      const message = isDamage && this.#store.salvage?.();
      if (!message) throw thrown;
      writeLog(this.#options, { level: "warn", event: "storage_salvaged", roomId: id, message });
      if (this.#store.bytesOf(id)) this.get(id).delete();
    }
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#sweeper);
    for (const runner of this.loaded.all) runner.shutDown();
    this.#store.close();
  }

  #take<T>(steps: Steps<T>, inTurns: boolean): T | Promise<Awaited<T>> {
    return inTurns ? this.#largeTurns.run(steps) : runAtOnce(steps);
  }

  *#open<T>(id: string, work: (runner: Runner) => T): Steps<T> {
    const refusal = !this.loaded.find(id)?.opened && this.#memoryRefusal(id);
    if (refusal) throw refusal;
    yield* this.get(id).prepare();
    // Not the same runner, if that was unloaded between two steps.
    return work(this.get(id));
  }

  *#make<T>(id: string, payload: unknown, work: (runner: Runner, payload: unknown) => T): Steps<T> {
    const prepared = this.get(id).exists ? payload : yield* preparePayload(this.#game, payload);
    yield;
    return yield* this.#open(id, (runner) => work(runner, prepared));
  }

  *#create({ request, byStranger }: Creation, isLarge: boolean): Steps<RoomStatus> {
    // Before the body is parsed, so that a full server refuses it cheaply.
    const refusal = isLarge && byStranger && this.budget.makeSpace(now(), true);
    if (refusal) throw refusal;
    const parsed = request();
    yield;
    const { id } = parsed;
    const payload = this.get(id).exists
      ? undefined
      : yield* preparePayload(this.#game, parsed.payload);
    yield;
    const runner = this.get(id);
    if (!byStranger) this.#vouchedFor.add(runner);
    try {
      return runner.create({ ...parsed, payload: payload ?? parsed.payload });
    } finally {
      this.#vouchedFor.delete(runner);
      this.loaded.update(id);
    }
  }

  #read<T>(roomId: string, read: () => T): T {
    if (this.#closed) fail("restarting", "The server is restarting.");
    try {
      return read();
    } catch (thrown) {
      if (!(thrown instanceof StorageDamage)) throw thrown;
      const { message } = thrown;
      writeLog(this.#options, { level: "error", event: "room_corrupt", roomId, message });
      throw new RollroomError("room_corrupt", message, { cause: thrown });
    }
  }

  #backend(id: string, isStored: boolean, runner: () => Runner): RoomBackend<undefined> {
    const store = this.#store;
    const task = {
      tick: () => (runner().overloaded ? this.#overloadedTurns.add(runner()) : runner().tick()),
    };
    let isNew = !isStored;
    return {
      env: undefined,
      now,
      schedule: (atMs) => {
        this.#scheduler.schedule(task, atMs);
        this.loaded.update(id);
      },
      shareWakeUp: () => this.#scheduler.shareWakeUp(),
      readRow: (key) => store.readRow(id, key),
      write: (rows, gated, deleted) => {
        store.write(id, rows, gated, deleted);
        const byStranger = !this.#vouchedFor.has(runner());
        const bytes = isNew ? bytesIn(rows) : 0;
        if (bytes > CHECKPOINT_BYTES) this.#largeTurns.add(this.#checkpoint);
        if (isNew) this.budget.made(id, { madeAtMs: now(), bytes, byStranger });
        else if (runner().played) this.budget.played(id);
        isNew = false;
      },
      keepOpenBatch: store.keepOpenBatch?.bind(store, id),
      erase: () => this.#erase(id),
      setAlarm: (atMs) => store.setAlarm(id, atMs),
      sync() {},
      capacity: (creates) => this.#capacity(id, creates),
      open: (work) => this.use(id, work),
      notifyQueue: (placement) => this.onVacancy?.(id, placement),
      framesTook: (count, ms) => this.onFrames?.(count, ms),
    };
  }

  #capacity(id: string, creates: boolean): RollroomError | undefined {
    const { maxRooms } = this.#options;
    if (creates && this.draining) {
      return new RollroomError(
        "restarting",
        "The server is about to stop, and makes no new rooms.",
      );
    }
    const refusal = creates ? (this.#memoryRefusal(id) ?? this.budget.makeSpace(now())) : undefined;
    if (refusal || this.loaded.running.size < maxRooms) return refusal;
    const why = `The server runs its ${maxRooms} rooms. Try again later, or raise maxRooms.`;
    return new RollroomError("server_full", why);
  }

  #memoryRefusal(id: string): RollroomError | undefined {
    const { maxMemoryBytes } = this.#options;
    if (this.loaded.shrinkTo(maxMemoryBytes, id)) return undefined;
    return new RollroomError(
      "server_full",
      `The server's open rooms hold its ${maxMemoryBytes} bytes. Try again later, or raise maxMemoryBytes.`,
    );
  }

  #erase(id: string): void {
    this.#store.erase(id);
    this.budget.forget(id);
  }

  #evict(id: string): boolean {
    if (this.loaded.find(id)?.idle === false) return false;
    try {
      this.#erase(id);
    } catch (thrown) {
      if (!(thrown instanceof StorageDamage)) throw thrown;
      this.budget.forget(id);
      return false;
    }
    this.loaded.unload(id);
    writeLog(this.#options, { level: "warn", event: "gave_way", roomId: id });
    return true;
  }

  #sweep(): void {
    const startMs = now();
    this.loaded.sweep(startMs, this.#options.maxRooms);
    const attempt = (id: string, work: () => void): void => {
      try {
        work();
      } catch (thrown) {
        if (!(thrown instanceof RollroomError)) logFailure(this.#options, id, thrown);
      }
    };
    attempt("", () => {
      for (const id of this.#store.dueAlarms(startMs, ALARMS_PER_SWEEP)) {
        attempt(id, () => {
          this.#store.setAlarm(id, startMs + ALARM_RETRY_MS);
          this.loaded.shrinkTo(this.#options.maxMemoryBytes, id);
          void this.get(id).alarm();
        });
        if (now() - startMs > ALARMS_MS) break;
      }
      this.#store.shrink?.();
    });
  }
}
