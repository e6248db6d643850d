import type { Awaitable } from "../../base/awaitable.ts";
import type { OpenBatch } from "../../storage/context.ts";
import type { ReadRow } from "../../storage/export-replay.ts";
import { RECORDING_PREFIX, type Rows } from "../../storage/rows.ts";

/**
 * One room's storage. Changes take effect in the order made. A method that returns nothing has done
 * its work. One that returns a promise is not waited for by the room, whose output the runner holds
 * back instead. A throw or a rejection stops the room.
 */
export interface RoomStorage {
  /** Stores `rows` and removes `deleted` together. When `gated`, it is done once they are durable. */
  write(rows: Rows, gated: boolean, deleted: readonly string[]): Awaitable<unknown>;
  /** Deletes every row and the alarm. It is done once that is durable. */
  erase(): Awaitable<unknown>;
  /** Has the runner's `alarm` called at this wall time, even after a restart. It replaces the last. */
  setAlarm(atMs: number): Awaitable<unknown>;
  /** It is done once all changes so far are durable. */
  sync(): Awaitable<unknown>;
  /** For one download of the replay, which reads a row at a time. */
  readRecording(): ReadRow;
  /** For storage that can keep frames sooner than the room writes them. */
  keepOpenBatch?: ((batch: OpenBatch) => void) | undefined;
}

export const bytesIn = (rows: Rows): number =>
  [...rows.values()].reduce((sum, value) => sum + value.length, 0);

/** For a process with no data folder, for `localRoom`, and under `simulate`'s faults. */
export class MemoryStorage implements RoomStorage {
  readonly rows: Rows;
  bytes: number;
  alarmMs = Infinity;

  constructor(rows: Rows = new Map()) {
    this.rows = rows;
    this.bytes = bytesIn(rows);
  }

  /** What a room is loaded from: all but the recording. */
  readRoom(): Rows {
    return new Map([...this.rows].filter(([key]) => !key.startsWith(RECORDING_PREFIX)));
  }

  /** As of now, however the match goes on. */
  readRecording(): ReadRow {
    const rows = new Map(this.rows);
    return (key) => rows.get(key);
  }

  write(rows: Rows, _gated: boolean, deleted: readonly string[]): void {
    for (const key of [...rows.keys(), ...deleted]) {
      this.bytes -= this.rows.get(key)?.length ?? 0;
      this.rows.delete(key);
    }
    for (const [key, value] of rows) this.rows.set(key, value);
    this.bytes += bytesIn(rows);
  }

  erase(): void {
    this.rows.clear();
    this.bytes = 0;
    this.alarmMs = Infinity;
  }

  setAlarm(atMs: number): void {
    this.alarmMs = atMs;
  }

  sync(): void {}
}
