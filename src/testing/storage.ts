import type { VirtualTime } from "../base/virtual-time.ts";
import { type Rows, TAPE_PREFIX } from "../room/port.ts";

/** How long a write that holds nothing back takes to become durable. A crash loses it until then. */
const WRITE_MS = 40;

/** One room's storage, in virtual time. */
export class VirtualStorage {
  /** What is durable. */
  readonly rows: Rows = new Map();
  readonly #time: VirtualTime;
  #unconfirmed: { rows: Rows; deleted: readonly string[] }[] = [];

  constructor(time: VirtualTime) {
    this.#time = time;
  }

  /** What a host loads a room from: all but the recording. */
  readRoom(): Rows {
    return new Map([...this.rows].filter(([key]) => !key.startsWith(TAPE_PREFIX)));
  }

  /** A host reads its own writes, durable or not. */
  readAll(): Rows {
    return new Map([...this.rows, ...this.#unconfirmed.flatMap((write) => [...write.rows])]);
  }

  write(rows: Rows, gated: boolean, deleted: readonly string[]): void {
    const write = { rows, deleted };
    this.#unconfirmed.push(write);
    if (gated) this.sync();
    else this.#time.after(WRITE_MS, () => this.#confirm(this.#unconfirmed.indexOf(write) + 1));
  }

  sync(): void {
    this.#confirm(this.#unconfirmed.length);
  }

  crash(): void {
    this.#unconfirmed = [];
  }

  erase(): void {
    this.crash();
    this.rows.clear();
  }

  #confirm(count: number): void {
    for (const { rows, deleted } of this.#unconfirmed.splice(0, count)) {
      for (const [key, value] of rows) this.rows.set(key, value);
      for (const key of deleted) this.rows.delete(key);
    }
  }
}
