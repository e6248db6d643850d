import { fail } from "../../base/error.ts";
import { type OpenBatch, type Rows, TAPE_PREFIX } from "../../room/port.ts";

/** What is kept about a room until someone plays in it. */
export interface UnplayedRoom {
  readonly madeAtMs: number;
  readonly bytes: number;
  /** Anyone at all could have made the room, so it may be deleted to make space. */
  readonly byStranger: boolean;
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
  /** All but the tape. */
  read(roomId: string): Rows;
  readRow(roomId: string, key: string): Uint8Array | undefined;
  /** Survives the death of the process on return; if `gated`, that of the machine too. */
  write(roomId: string, rows: Rows, gated: boolean, deleted: readonly string[]): void;
  /** As `RoomPort.keepOpenBatch`. */
  keepOpenBatch?(roomId: string, batch: OpenBatch): void;
  erase(roomId: string): void;

  setAlarm(roomId: string, atMs: number): void;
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

export const bytesIn = (rows: Rows): number =>
  [...rows.values()].reduce((sum, value) => sum + value.length, 0);

export class MemoryStore implements RoomStore {
  bytes = 0;
  readonly unplayed = [];
  readonly #rooms = new Map<string, { rows: Rows; alarmMs: number }>();

  get size(): number {
    return this.#rooms.size;
  }

  bytesOf(roomId: string): number {
    return bytesIn(this.read(roomId));
  }

  read(roomId: string): Rows {
    const rows = this.#rooms.get(roomId)?.rows ?? [];
    return new Map([...rows].filter(([key]) => !key.startsWith(TAPE_PREFIX)));
  }

  readRow(roomId: string, key: string): Uint8Array | undefined {
    return this.#rooms.get(roomId)?.rows.get(key);
  }

  write(roomId: string, rows: Rows, _gated: boolean, deleted: readonly string[]): void {
    const room = this.#rooms.get(roomId) ?? { rows: new Map(), alarmMs: 0 };
    for (const key of [...rows.keys(), ...deleted]) {
      this.bytes -= room.rows.get(key)?.length ?? 0;
      room.rows.delete(key);
    }
    for (const [key, value] of rows) room.rows.set(key, value);
    this.bytes += bytesIn(rows);
    this.#rooms.set(roomId, room);
  }

  erase(roomId: string): void {
    this.bytes -= bytesIn(this.#rooms.get(roomId)?.rows ?? new Map());
    this.#rooms.delete(roomId);
  }

  setAlarm(roomId: string, atMs: number): void {
    const room = this.#rooms.get(roomId);
    if (room) room.alarmMs = atMs;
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
    fail("bad_option", "A backup needs options.dataDir. Without it, rooms live in memory.");
  }

  close(): void {
    this.#rooms.clear();
  }
}
