import { type Rows, TAPE_PREFIX } from "../../room/port.ts";

/** The rows and alarms of all of a process's rooms. */
export interface RoomStore {
  /** How many rooms are stored. */
  readonly size: number;
  /** All but the tape. */
  read(roomId: string): Rows;
  readRow(roomId: string, key: string): Uint8Array | undefined;
  /** Survives the death of the process on return; if `gated`, that of the machine too. */
  write(roomId: string, rows: Rows, gated: boolean, deleted: readonly string[]): void;
  erase(roomId: string): void;

  setAlarm(roomId: string, atMs: number): void;
  dueAlarms(nowMs: number, limit: number): string[];
  close(): void;
}

export class MemoryStore implements RoomStore {
  readonly #rooms = new Map<string, { rows: Rows; alarmMs: number }>();

  get size(): number {
    return this.#rooms.size;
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
    for (const [key, value] of rows) room.rows.set(key, value);
    for (const key of deleted) room.rows.delete(key);
    this.#rooms.set(roomId, room);
  }

  erase(roomId: string): void {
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

  close(): void {
    this.#rooms.clear();
  }
}
