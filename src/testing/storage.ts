import type { VirtualTime } from "../base/virtual-time.ts";
import { MemoryStorage } from "../server/runner/storage.ts";
import type { ReadRow } from "../storage/export-replay.ts";
import type { Rows } from "../storage/rows.ts";

/** How long a write that holds nothing back takes to become durable. A crash loses it until then. */
const WRITE_MS = 40;

/** One room's storage, in virtual time. Its `rows` are those that are durable. */
export class VirtualStorage extends MemoryStorage {
  readonly #time: VirtualTime;
  readonly #alarmChanged: (atMs: number) => void;
  #unconfirmed: { rows: Rows; deleted: readonly string[] }[] = [];

  constructor(time: VirtualTime, alarmChanged: (atMs: number) => void = () => {}) {
    super();
    this.#time = time;
    this.#alarmChanged = alarmChanged;
  }

  /** A host reads its own writes, durable or not. */
  readAll(): Rows {
    return new Map([...this.rows, ...this.#unconfirmed.flatMap((write) => [...write.rows])]);
  }

  override readRecording(): ReadRow {
    return new MemoryStorage(this.readAll()).readRecording();
  }

  override write(rows: Rows, gated: boolean, deleted: readonly string[]): void {
    const write = { rows, deleted };
    this.#unconfirmed.push(write);
    if (gated) this.sync();
    else this.#time.after(WRITE_MS, () => this.#confirm(this.#unconfirmed.indexOf(write) + 1));
  }

  override sync(): void {
    this.#confirm(this.#unconfirmed.length);
  }

  override setAlarm(atMs: number): void {
    this.#alarmChanged(atMs);
  }

  override erase(): void {
    this.crash();
    super.erase();
    this.#alarmChanged(Infinity);
  }

  crash(): void {
    this.#unconfirmed = [];
  }

  #confirm(count: number): void {
    for (const { rows, deleted } of this.#unconfirmed.splice(0, count)) {
      super.write(rows, true, deleted);
    }
  }
}
