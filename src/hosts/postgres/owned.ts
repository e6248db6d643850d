import type { Awaitable } from "../../base/awaitable.ts";
import { fail } from "../../base/error.ts";
import { pause } from "../../base/timers.ts";
import type { QueueCall } from "../../matchmaking/runner.ts";
import { Moved } from "../../protocol/closing.ts";
import { isRoomCall, type RoomCall } from "../../room/calls.ts";
import type { Caller } from "../../server/admission/access.ts";
import { type Charge, Limiter } from "../../server/admission/limiter.ts";
import type { Deployment } from "../../server/deployment.ts";
import type { Host } from "../../server/host.ts";
import type { Socket, SocketHandlers } from "../../stream/transport.ts";
import { type ProcessParts, ProcessRooms } from "../process/rooms.ts";
import { now } from "../process/scheduler.ts";
import type { Status } from "./database.ts";
import { OwnedDirectories } from "./directories.ts";
import type { Holding, Holdings } from "./holdings.ts";
import type { ClusterStore } from "./store.ts";
import { isRoomName, nameOf, type Target } from "./targets.ts";

const SWEEP_MS = 250;

/** Of the kind that its target takes. */
export type AnyCall = RoomCall | QueueCall | Charge;

/** All that a socket's owner learns of it from the process at which it came in. */
export interface Arrival {
  readonly caller: Caller<undefined>;
  /** The player's. */
  readonly region: string;
  /** Since its first message came. */
  readonly waitedMs: number;
}

/** A target that is kept here for one socket, until that closes or `cancel` is called. */
export interface Entrance {
  accept(socket: Socket, arrival: Arrival): SocketHandlers;
  cancel(): void;
}

/** The owner stopped in the middle of a call, which it may have carried out. */
export class CutOff extends Moved {}

/** Runs the rooms, queues and limits that this process owns, and lets go of them. */
export class Owned {
  readonly rooms: ProcessRooms;
  readonly #deployment: Deployment<undefined>;
  readonly #holdings: Holdings;
  readonly #directories: OwnedDirectories;
  readonly #limiter: Limiter;
  readonly #maxRooms: number;
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_MS);

  /** `cluster` leads to every other room and queue. */
  constructor(
    deployment: Deployment<undefined>,
    parts: ProcessParts,
    cluster: Host<undefined>,
    holdings: Holdings,
    store: ClusterStore,
  ) {
    const { rooms: others, directories, spend } = cluster;
    this.#deployment = deployment;
    this.#holdings = holdings;
    this.#maxRooms = parts.caps.maxRooms;
    this.#limiter = new Limiter(deployment.options);
    this.#directories = new OwnedDirectories(deployment, others, this.#limiter);
    // After a freeze, a room's timer may run before the lease's.
    const beforeTick = (): void => holdings.checkLease();
    const process = { ...parts, store, others, directories, spend, beforeTick };
    this.rooms = new ProcessRooms(deployment, process);
  }

  get status(): Status {
    const { loaded } = this.rooms;
    const { draining } = this.#holdings;
    return { load: loaded.load, full: loaded.running.size >= this.#maxRooms, draining };
  }

  /** Claims the target if it has no owner. @throws `Moved`, `CutOff`, or the call's refusal. */
  async call(target: Target, call: AnyCall): Promise<unknown> {
    const holding = await this.#use(target);
    try {
      return await this.#run(holding, target, call);
    } catch (thrown) {
      throw thrown instanceof Moved ? new CutOff() : thrown;
    } finally {
      holding.uses--;
    }
  }

  /** Claims the target if it has no owner. @throws `Moved` */
  async enter(target: Target): Promise<Entrance> {
    const holding = await this.#use(target);
    let isCounted = true;
    const cancel = (): void => {
      if (isCounted) holding.uses--;
      isCounted = false;
    };
    const connect = (socket: Socket, { caller, region, waitedMs }: Arrival): SocketHandlers => {
      if (!holding.isHeld) throw new Moved();
      if (target.kind === "room") return this.rooms.accept(target.id, caller, socket, waitedMs);
      if (target.kind === "limits") return fail("bad_request", "The limits take no socket.");
      const from = { region, address: caller.address };
      return this.#directories.runnerOf(holding, target).connect(socket, from, caller.request);
    };
    return {
      cancel,
      accept(socket, arrival) {
        const { received, closed } = connect(socket, arrival);
        return {
          received,
          closed() {
            cancel();
            closed();
          },
        };
      },
    };
  }

  /** The room's alarm has come, and the store will say so to the next sweep. */
  async wake(roomId: string): Promise<void> {
    (await this.#holdings.use(roomId)).uses--;
  }

  /** The lease has ended, so nothing more can be stored. */
  stopAll(): void {
    const { all } = this.#holdings;
    this.#holdings.clear();
    for (const holding of all) {
      if (isRoomName(holding.name)) this.rooms.drop(holding.name, new Moved());
      else this.#directories.stop(holding);
    }
  }

  /** Stores it as it stands, and sends its sockets to find the next owner. */
  handOver(holding: Holding): Promise<void> {
    const { name } = holding;
    if (!holding.isHeld) return pause(0);
    if (isRoomName(name)) this.rooms.handOver(name);
    else this.#directories.stop(holding);
    // In the same commit as the room's last write, for which its goodbyes wait.
    return this.#holdings.release(holding).catch(() => {});
  }

  close(): void {
    clearInterval(this.#sweeper);
    this.rooms.close();
  }

  #use(target: Target): Awaitable<Holding> {
    // A deploy may add a queue, which must go to a process that has it.
    if (target.kind === "queue" && !this.#deployment.queues.find(target.queue)) throw new Moved();
    return this.#holdings.use(nameOf(target));
  }

  #run(holding: Holding, target: Target, call: AnyCall): Awaitable<unknown> {
    if (!holding.isHeld) throw new Moved();
    if (target.kind === "limits") return this.#limiter.spend(call as Charge);
    if (target.kind === "queue") return this.#directories.call(holding, target, call as QueueCall);
    // The caller may run a later release.
    if (!isRoomCall(call as RoomCall))
      fail("restarting", "The server is being deployed. Try again.");
    return this.rooms.call(target.id, call as RoomCall);
  }

  /** A room is owned for as long as it is in memory. A process that drains keeps only those that run. */
  #sweep(): void {
    const { draining, all } = this.#holdings;
    const nowMs = now();
    for (const holding of all) {
      const { name, uses, record } = holding;
      const runner = this.rooms.loaded.find(name);
      const isDue = !!record && record.alarmMs <= nowMs;
      const isBusy = !!runner && !runner.idle;
      // It came here while no process had its version, and must be free for one that has.
      const isTooNew = (record?.version ?? 0) > this.#deployment.game.version;
      const isWorthKeeping = isDue || !isRoomName(name) || (runner && !isTooNew);
      const isNeeded = isBusy || (isWorthKeeping && !draining);
      if (!isNeeded && (!uses || (draining && !runner?.room.exists))) void this.handOver(holding);
    }
  }
}
