// All that a process asks of the cluster's database. Each method is one statement, so a process that
// freezes between two of them holds no lock.
import type { ListedRoom, RoomRange } from "../../server/host.ts";
import type { Rows } from "../../storage/rows.ts";

/** What a process says of itself for the life of one lease. */
export interface Profile {
  readonly id: string;
  /** Its host and port, for the other processes. */
  readonly address: string;
  readonly publicUrl: string | undefined;
  readonly region: string | undefined;
  /** The game's name. */
  readonly game: string;
  /** Of the game and of its `olderGames`, the newest first. */
  readonly versions: readonly number[];
  readonly maxRooms: number;
  /** Only a reader of the database knows these. A caller shows the first, and is shown the second. */
  readonly password: string;
  readonly proof: string;
}

export interface Status {
  /** Its loaded rooms and their sockets, counted together. */
  readonly load: number;
  /** It runs its `maxRooms`. */
  readonly full: boolean;
  readonly draining: boolean;
}

/** A process that has a lease. */
export interface Member extends Profile, Status {}

/** What is kept about a room beside its rows, so that it can be found without being read. */
export interface RoomRecord {
  /** Of the game that last wrote it; null if that is not known. */
  readonly version: number | null;
  readonly region: string | null;
  readonly alarmMs: number;
  /** When a stranger made it, until someone plays in it. */
  readonly unplayedSinceMs: number | null;
  /** As `seatedUserKeys` gives them. */
  readonly userKeys: readonly string[];
}

/** All that one commit does to one room or queue, in this order. */
export interface Change {
  readonly name: string;
  readonly epoch: number;
  erases: boolean;
  readonly deleted: Set<string>;
  readonly rows: Rows;
  record: RoomRecord | undefined;
  /** Gives up the ownership. */
  releases: boolean;
}

export interface Commit {
  /** Counts up from 1. A commit that is sent twice is applied once. */
  readonly number: number;
  readonly leaseMs: number;
  readonly status: Status;
  /** Names that the process takes, unless they have an owner. */
  readonly claims: readonly string[];
  readonly changes: readonly Change[];
}

export interface Whereabouts {
  readonly owner: Member | null;
  /** Null if no such room is stored. */
  readonly room: Pick<RoomRecord, "version" | "region"> | null;
  /** All of them, if there is no owner. */
  readonly members: readonly Member[];
}

export interface Stored {
  /** All but the recording. */
  readonly rows: Rows;
  readonly record: RoomRecord | undefined;
}

export interface StorageLimits {
  readonly rooms: number;
  readonly bytes: number;
  readonly unplayedBytes: number;
}

export interface Survey {
  readonly members: readonly Member[];
  /** Rooms that have no owner, and whose alarms have come. */
  readonly due: readonly (NonNullable<Whereabouts["room"]> & { readonly id: string })[];
  /** As of a few seconds ago. */
  readonly totals: { readonly rooms: number; readonly bytes: number; readonly atMs: number };
  /** Unplayed rooms that were deleted just now, for space. */
  readonly gaveWay: readonly string[];
}

export interface Database {
  /** Gives a process its lease, and ends the one that it had before. */
  register(profile: Profile, status: Status, leaseMs: number, formerId?: string): Promise<void>;
  /**
   * Renews the lease and applies the commit, whole. Gives the epoch of each claim that the process
   * now has. Null: the lease has ended or an epoch has moved, and nothing was applied.
   */
  commit(processId: string, commit: Commit): Promise<ReadonlyMap<string, number> | null>;
  /** Ends a lease, and with it all that its process owns. */
  unregister(processId: string): Promise<void>;
  /** This and `survey` first end the leases that have run out. */
  find(name: string): Promise<Whereabouts>;
  survey(nowMs: number, limits: StorageLimits): Promise<Survey>;
  read(name: string): Promise<Stored>;
  readRow(name: string, key: string): Promise<Uint8Array | undefined>;
  list(range: RoomRange): Promise<ListedRoom[]>;
  close(): Promise<void>;
}
