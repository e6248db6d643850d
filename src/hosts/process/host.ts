import type { Hono } from "hono";
import { Limiter } from "../../server/admission/limiter.ts";
import type { Deployment } from "../../server/deployment.ts";
import type { Host, RoomCalls, RoomIndex } from "../../server/host.ts";
import { ProcessDirectories } from "./directories.ts";
import { type ProcessParts, ProcessRooms } from "./rooms.ts";
import type { Service } from "./server.ts";
import type { LocalStore, RoomStore } from "./store.ts";

/** What `postgres` from rollroom/postgres gives. */
export interface Cluster {
  readonly cluster: unique symbol;
}

/** @internal What a `Cluster` is inside. */
export type StartCluster = (
  deployment: Deployment<undefined>,
  parts: ProcessParts,
) => Promise<ServedHost>;

/** @internal What `serve` runs: a process alone, or one of a cluster. */
export interface ServedHost extends Host<undefined>, Service {
  /** The rooms that live in this process. */
  readonly own: ProcessRooms;
  readonly store: RoomStore;
  readonly index: RoomIndex;
  /** Why rooms cannot be stored, if they cannot. */
  trouble(): string | undefined;
  addRoutes?(app: Hono): void;
  /** From now on it makes no rooms. */
  drain(): void;
}

/** @internal A process as a host: all its rooms and queues live in it. */
export class ProcessHost implements ServedHost {
  readonly rooms: ProcessRooms;
  readonly own: ProcessRooms;
  readonly directories: ProcessDirectories;
  readonly spend: Limiter["spend"];
  readonly index: RoomIndex;
  readonly store: LocalStore;

  constructor(deployment: Deployment<undefined>, parts: ProcessParts, store: LocalStore) {
    const limiter = new Limiter(deployment.options);
    const call: RoomCalls["call"] = (id, it) => this.rooms.call(id, it);
    this.store = store;
    this.spend = limiter.spend;
    this.directories = new ProcessDirectories(deployment, { call }, limiter);
    const { spend, directories } = this;
    this.rooms = this.own = new ProcessRooms(deployment, { ...parts, store, spend, directories });
    this.index = {
      stored: (range) => store.list(range),
      running: (range) => this.rooms.loaded.summaries(range),
    };
  }

  trouble(): string | undefined {
    return this.store.trouble?.();
  }

  drain(): void {
    this.rooms.capacity.draining = true;
  }

  close(): void {
    this.directories.close();
    this.rooms.close();
  }
}
