import { type Awaitable, attempt } from "../../base/awaitable.ts";
import { fail, RollroomError } from "../../base/error.ts";
import { pause, setTimer } from "../../base/timers.ts";
import { Moved } from "../../protocol/closing.ts";
import { type Demand, demandOf, type RoomCall } from "../../room/calls.ts";
import type { Caller } from "../../server/admission/access.ts";
import { Handshakes } from "../../server/admission/handshakes.ts";
import type { Spend } from "../../server/admission/limiter.ts";
import { RoomsPerAddress } from "../../server/admission/rooms-per-address.ts";
import type { Deployment } from "../../server/deployment.ts";
import type { RoomCalls, Rooms, Upgrade } from "../../server/host.ts";
import { SMALL_BODY_BYTES } from "../../server/http/body.ts";
import { logFailure, writeLog } from "../../server/log/log.ts";
import { type Answer, type RoomHost, RoomRunner } from "../../server/runner/runner.ts";
import type { RoomStorage } from "../../server/runner/storage.ts";
import type { Socket, SocketHandlers } from "../../stream/transport.ts";
import { Capacity, type RoomCaps } from "./capacity.ts";
import { LoadedRooms, type Runner } from "./loaded-rooms.ts";
import { Outbox } from "./outbox.ts";
import { now, Scheduler } from "./scheduler.ts";
import { SlowWork } from "./slow-work.ts";
import { type RoomStore, StorageDamage } from "./store.ts";
import { UnplayedRooms } from "./unplayed-rooms.ts";

const SWEEP_MS = 250;
const ALARMS_PER_SWEEP = 25;
/** A sweep handles no further alarm once it has taken this long. */
const ALARMS_MS = 10;
/** If the process dies while handling an alarm, it comes again after this long. */
const ALARM_RETRY_MS = 60_000;
/** Reading or opening a stored room of this size can take longer than a frame. */
const LARGE_ROOM_BYTES = 128 << 10;
/** A few new rooms of this size would add up to one long checkpoint, so each gets a short one. */
const CHECKPOINT_BYTES = 1 << 20;

/** What every kind of host is given for its rooms. */
export interface ProcessParts extends Pick<RoomHost<undefined>, "framesTook"> {
  readonly caps: Required<RoomCaps>;
}

/** What the rooms need of the rest of their process. */
export interface Process extends ProcessParts, Pick<RoomHost<undefined>, "directories"> {
  readonly store: RoomStore;
  readonly spend: Spend;
  /** The way to every room, where some live in other processes. */
  readonly others?: RoomCalls;
  /** It may stop the room. */
  beforeTick?(): void;
}

/** The rooms of one process: loaded on demand, woken by alarms, and unloaded when idle. */
export class ProcessRooms implements Rooms<undefined> {
  readonly loaded = new LoadedRooms();
  readonly capacity: Capacity;
  readonly #deployment: Deployment<undefined>;
  readonly #process: Process;
  readonly #store: RoomStore;
  readonly #unplayed: UnplayedRooms;
  readonly #handshakes: Handshakes<undefined>;
  readonly #outbox = new Outbox((ms) => this.#process.framesTook?.(0, ms));
  readonly #scheduler = new Scheduler(this.#outbox);
  readonly #slow = new SlowWork(this.#scheduler, () =>
    [...this.loaded.running].some((runner) => !runner.overloaded),
  );
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_MS);
  readonly #checkpoint = { tick: () => this.#store.checkpoint?.() };
  #closed = false;

  constructor(deployment: Deployment<undefined>, process: Process) {
    const { caps, store, spend } = process;
    this.#deployment = deployment;
    this.#process = process;
    this.#store = store;
    this.#unplayed = new UnplayedRooms(store);
    this.capacity = new Capacity(caps, {
      loaded: this.loaded,
      store,
      unplayed: this.#unplayed,
      evict: (id) => this.#evict(id),
    });
    this.#handshakes = new Handshakes(deployment, {
      use: this.#use.bind(this),
      rooms: process.others ?? this,
      roomsPerAddress: new RoomsPerAddress(caps.maxRoomsPerAddress),
      spend,
      now,
      setTimer,
    });
  }

  call<Call extends RoomCall>(id: string, asked: Call): Awaitable<Answer<Call>> {
    const call = this.#unlessDraining(asked) as Call;
    const run = () => this.#use(id, demandOf(call), (runner) => runner.call(call));
    if (call.name !== "delete") return run();
    return attempt(
      run,
      (answer) => answer,
      (thrown) => {
        this.#salvage(id, thrown);
        return this.#store.bytesOf(id) ? run() : (undefined as never);
      },
    );
  }

  connect(id: string, { caller, accept }: Upgrade<undefined>): Response {
    return accept((socket) => this.accept(id, caller, socket));
  }

  /** `waitedMs`: how long ago the socket's hello came, if it has been held up. */
  accept(id: string, caller: Caller<undefined>, socket: Socket, waitedMs = 0): SocketHandlers {
    return this.#handshakes.accept(id, caller, socket, waitedMs);
  }

  /** Stores the room for another process to go on with, and forgets it. */
  handOver(id: string): void {
    this.loaded.find(id)?.handOver();
    this.#forget(id);
  }

  /** Stops and forgets a room that can no longer be stored. */
  drop(id: string, error: RollroomError): void {
    this.loaded.find(id)?.stop(error);
    this.#forget(id);
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#sweeper);
    for (const runner of this.loaded.all) runner.shutDown();
    this.#store.close();
  }

  #forget(id: string): void {
    // The process may be gone before `authorize` has answered for them.
    this.#handshakes.refuseAll(id, new Moved());
    this.loaded.unload(id);
    this.#unplayed.forget(id);
  }

  /** The queues of a server that drains seat no one new, or its matches would never end. */
  #unlessDraining(call: RoomCall): RoomCall {
    const seats = call.name === "reserve" && !call.argument.create;
    if (!(seats && this.capacity.draining)) return call;
    return { ...call, argument: { ...call.argument, reserve: [] } };
  }

  #use<T>(id: string, demand: Demand, work: (runner: Runner) => Awaitable<T>): Awaitable<T> {
    const run = (): Awaitable<T> => {
      const runner = this.#load(id);
      const isNew = !runner.room.exists;
      this.capacity.check(runner.room, demand);
      try {
        return work(runner);
      } finally {
        if (isNew && runner.room.exists && !runner.room.stopped) this.#made(id, demand);
        this.loaded.update(id);
      }
    };
    return this.#isSlow(id, demand) ? this.#slow.run(run) : run();
  }

  #isSlow(id: string, { create, opens }: Demand): boolean {
    const room = this.loaded.find(id)?.room;
    if (room?.opened || (room?.exists && !opens)) return false;
    const storedBytes = this.#read(id, () => this.#store.bytesOf(id));
    if (storedBytes || !create) return storedBytes > LARGE_ROOM_BYTES;
    const queue = this.#deployment.queues.find(create.placement?.queue ?? "");
    return (create.payload ?? queue?.payload ?? "").length > SMALL_BODY_BYTES;
  }

  #made(id: string, { create }: Demand): void {
    const bytes = this.#store.bytesOf(id);
    if (bytes > CHECKPOINT_BYTES) this.#slow.add(this.#checkpoint);
    if (!create?.vouchedFor) this.#unplayed.made(id, { madeAtMs: now(), bytes });
  }

  /** Use it at once: by the next turn of the event loop it may have been unloaded. */
  #load(id: string): Runner {
    let runner = this.loaded.find(id);
    if (!runner || this.#closed) {
      const rows = this.#read(id, () => this.#store.read(id));
      const host = this.#hostOf(id, () => runner as Runner);
      runner = new RoomRunner(id, this.#deployment, host, rows);
    }
    this.loaded.use(id, runner, now());
    return runner;
  }

  /** @throws `restarting` or `room_corrupt` */
  #read<T>(roomId: string, read: () => T): T {
    if (this.#closed) fail("restarting", "The server is restarting.");
    try {
      return read();
    } catch (thrown) {
      if (!(thrown instanceof StorageDamage)) throw thrown;
      const { message } = thrown;
      writeLog(this.#deployment.options, {
        level: "error",
        event: "room_corrupt",
        roomId,
        message,
      });
      throw new RollroomError("room_corrupt", message, { cause: thrown });
    }
  }

  #hostOf(id: string, runner: () => Runner): RoomHost<undefined> {
    const { directories, framesTook, beforeTick } = this.#process;
    const tick = (): void => {
      beforeTick?.();
      if (runner().overloaded) this.#slow.add(runner());
      else runner().tick();
    };
    const task = { tick, isQuick: () => runner().framesAreQuick };
    return {
      env: undefined,
      storage: this.#storageOf(id, runner),
      directories,
      framesTook,
      now,
      pause,
      outlet: this.#outbox,
      schedule: (atMs) => {
        this.#scheduler.schedule(task, atMs);
        this.loaded.update(id);
      },
      shareWakeUp: () => this.#scheduler.shareWakeUp(),
    };
  }

  #storageOf(id: string, runner: () => Runner): RoomStorage {
    const storage = this.#store.storageOf(id);
    return {
      ...storage,
      write: (rows, gated, deleted) => {
        const written = storage.write(rows, gated, deleted);
        if (runner().room.played) this.#unplayed.played(id);
        return written;
      },
      erase: () => {
        this.#unplayed.forget(id);
        return storage.erase();
      },
    };
  }

  /** A damaged page keeps a room's rows from being deleted, so the file is rebuilt. Throws all else on. */
  #salvage(roomId: string, thrown: unknown): void {
    const message = Object(thrown).cause instanceof StorageDamage && this.#store.salvage?.();
    if (!message) throw thrown;
    writeLog(this.#deployment.options, {
      level: "warn",
      event: "storage_salvaged",
      roomId,
      message,
    });
  }

  #evict(roomId: string): void {
    if (this.loaded.find(roomId)?.idle === false) return;
    try {
      this.#unplayed.forget(roomId);
      this.#store.storageOf(roomId).erase();
    } catch (thrown) {
      if (thrown instanceof StorageDamage) return;
      throw thrown;
    }
    this.loaded.unload(roomId);
    writeLog(this.#deployment.options, { level: "warn", event: "gave_way", roomId });
  }

  #sweep(): void {
    const startMs = now();
    const { maxRooms, maxMemoryBytes } = this.#process.caps;
    this.loaded.sweep(startMs, maxRooms);
    const logged = (id: string, work: () => Awaitable<void>): unknown =>
      attempt(
        work,
        () => {},
        (thrown) => {
          if (!(thrown instanceof RollroomError)) logFailure(this.#deployment.options, id, thrown);
        },
      );
    logged("", () => {
      for (const id of this.#store.dueAlarms(startMs, ALARMS_PER_SWEEP)) {
        logged(id, () => {
          this.#store.storageOf(id).setAlarm(startMs + ALARM_RETRY_MS);
          this.loaded.shrinkTo(maxMemoryBytes, id);
          return this.#load(id).alarm();
        });
        if (now() - startMs > ALARMS_MS) break;
      }
      this.#store.shrink?.();
    });
  }
}
