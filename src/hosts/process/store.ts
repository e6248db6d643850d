import type { Awaitable } from "../../base/awaitable.ts";
import { fail } from "../../base/error.ts";
import { inRange } from "../../server/find-rooms.ts";
import type { ListedRoom, RoomRange } from "../../server/host.ts";
import { bytesIn, MemoryStorage, type RoomStorage } from "../../server/runner/storage.ts";
import type { OpenBatch } from "../../storage/context.ts";
import type { Rows } from "../../storage/rows.ts";
import { seatedUserKeys, userKey } from "../../storage/stored-meta.ts";

/** What is kept about a stranger's room until someone plays in it. */
export interface UnplayedRoom {
  readonly madeAtMs: number;
  readonly bytes: number;
}

/** All that is stored of one room, its recording too. */
export interface WholeRoom {
  readonly id: string;
  readonly rows: Rows;
  readonly alarmMs: number;
  readonly unplayedSinceMs: number | null;
}

/** No `RollroomError`: a running room takes those for the game's, and must stop as on a full disk. */
export class StorageDamage extends Error {
  constructor(cause: unknown) {
    super(
      "The server's file of rooms has damaged pages. Restore a backup; or DELETE a room that does not open, or start once with salvage: true, which both rebuild the file from all that can be read.",
      { cause },
    );
  }
}

/** The rows and alarms of all of a process's rooms. Any call may throw {@link StorageDamage}. */
export interface RoomStore {
  /** How many rooms are stored. */
  readonly size: number;
  /** The space that they take. */
  readonly bytes: number;
  /** How much `read` would give. 0: there is no such room. */
  bytesOf(roomId: string): number;
  /** All but the recording. */
  read(roomId: string): Rows;
  /** For one runner of the room. */
  storageOf(roomId: string): RoomStorage;
  dueAlarms(nowMs: number, limit: number): string[];

  /** The rooms that `setUnplayed` marked before this process started, oldest first. */
  readonly unplayed: [string, UnplayedRoom][];
  setUnplayed(roomId: string, room: UnplayedRoom | undefined): void;

  /** Does now what the writes so far have left for a later one, which then holds up no room for it. */
  checkpoint?(): void;
  /** Gives a little free space back to the system. It is called a few times a second. */
  shrink?(): void;
  /** Why rooms cannot be stored, if they cannot. */
  trouble?(): string | undefined;
  /** Rebuilds damaged storage from all that can be read, and says what it did. */
  salvage?(): string;
  backup(folder: string): Promise<void>;
  close(): void;
}

/** A store that has every room, and writes at once. */
export interface LocalStore extends RoomStore {
  readRow(roomId: string, key: string): Uint8Array | undefined;
  /** As `RoomIndex.stored`. */
  list(range: RoomRange): ListedRoom[];
  /** Survives the death of the process on return; if `gated`, that of the machine too. */
  write(roomId: string, rows: Rows, gated: boolean, deleted: readonly string[]): void;
  /** Resolves once the writes so far would survive the death of the machine. */
  sync?(): Promise<void>;
  /** As `RoomPort.keepOpenBatch`. */
  keepOpenBatch?(roomId: string, batch: OpenBatch): void;
  erase(roomId: string): void;
  setAlarm(roomId: string, atMs: number): void;
}

export function storageIn(store: LocalStore, id: string): RoomStorage {
  /** Of the room's last write. Undefined until someone needs that to be on the disk. */
  let synced: Awaitable<void> | undefined;
  let isSynced = true;
  return {
    write(rows, gated, deleted) {
      store.write(id, rows, gated, deleted);
      [isSynced, synced] = [gated, undefined];
    },
    erase: () => store.erase(id),
    setAlarm: (atMs) => store.setAlarm(id, atMs),
    sync() {
      if (!isSynced) synced ??= store.sync?.();
      return synced;
    },
    readRecording: () => (key) => store.readRow(id, key),
    keepOpenBatch: store.keepOpenBatch?.bind(store, id),
  };
}

export class MemoryStore implements LocalStore {
  bytes = 0;
  readonly unplayed = [];
  readonly #rooms = new Map<string, MemoryStorage>();
  readonly #userKeys = new WeakMap<MemoryStorage, readonly string[]>();

  get size(): number {
    return this.#rooms.size;
  }

  bytesOf(roomId: string): number {
    return bytesIn(this.read(roomId));
  }

  read(roomId: string): Rows {
    return this.#rooms.get(roomId)?.readRoom() ?? new Map();
  }

  storageOf(roomId: string): RoomStorage {
    return storageIn(this, roomId);
  }

  readRow(roomId: string, key: string): Uint8Array | undefined {
    return this.#rooms.get(roomId)?.rows.get(key);
  }

  list(range: RoomRange): ListedRoom[] {
    const key = range.userId && userKey(range.userId);
    const rooms = [...this.#rooms].filter(
      ([, it]) => !key || this.#userKeys.get(it)?.includes(key),
    );
    return inRange(
      rooms.map(([id, { rows }]) => ({ id, metaRows: rows })),
      range,
    );
  }

  write(roomId: string, rows: Rows, gated: boolean, deleted: readonly string[]): void {
    const room = this.#rooms.get(roomId) ?? new MemoryStorage();
    this.#rooms.set(roomId, room);
    this.bytes -= room.bytes;
    room.write(rows, gated, deleted);
    this.bytes += room.bytes;
    const userKeys = seatedUserKeys(rows);
    if (userKeys) this.#userKeys.set(room, userKeys);
  }

  erase(roomId: string): void {
    this.bytes -= this.#rooms.get(roomId)?.bytes ?? 0;
    this.#rooms.delete(roomId);
  }

  setAlarm(roomId: string, atMs: number): void {
    this.#rooms.get(roomId)?.setAlarm(atMs);
  }

  dueAlarms(nowMs: number, limit: number): string[] {
    const due: string[] = [];
    for (const [id, { alarmMs }] of this.#rooms) {
      if (alarmMs <= nowMs && due.push(id) === limit) break;
    }
    return due;
  }

  /** The marks need to outlive nothing. */
  setUnplayed(): void {}

  async backup(): Promise<void> {
    fail("bad_option", "A backup needs options.dataDir. With false, rooms live in memory.");
  }

  close(): void {
    this.#rooms.clear();
  }
}
