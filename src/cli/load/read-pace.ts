import { HEARTBEAT_MS } from "../../protocol/limits.ts";

/** More than this must not gather, or the kernel's buffer fills and the server sees a slow client. */
const MAX_GATHERED_BYTES = 32 << 10;

/** When a socket that need not be read at once is read: for one tick in each half second. */
export class ReadPace {
  /** Spread out, so that a crowd does not read all at once. */
  #readAtMs = performance.now() + HEARTBEAT_MS * Math.random();
  #bytes = 0;
  #isHeavy = false;

  received(bytes: number): void {
    this.#bytes += bytes;
  }

  mayPause(nowMs: number): boolean {
    if (nowMs < this.#readAtMs) return !this.#isHeavy;
    this.#readAtMs = nowMs + HEARTBEAT_MS;
    this.#isHeavy = this.#bytes > MAX_GATHERED_BYTES;
    this.#bytes = 0;
    return false;
  }
}
