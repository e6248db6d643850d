/** Desyncs in a row that are repaired. One more means that the game is not deterministic. */
const MAX_REPAIRS = 5;
const FIRST_BACKOFF_MS = 250;
/** A desync after this long in sync starts a new count. */
const HEALED_MS = 10_000;

/** Decides when to ask for a snapshot after a desync, and when to stop asking. */
export class Repair {
  /** There is a desync that no snapshot has repaired yet. */
  #waiting = false;
  #askAtMs = Infinity;
  #streak = 0;
  #repairedAtMs = -Infinity;

  /** Returns false if repairs are not helping. */
  desynced(nowMs: number): boolean {
    if (nowMs - this.#repairedAtMs > HEALED_MS) this.#streak = 0;
    this.#waiting = true;
    this.#askAtMs = nowMs + FIRST_BACKOFF_MS * (2 ** this.#streak - 1);
    return ++this.#streak <= MAX_REPAIRS;
  }

  /** True once for each desync. */
  shouldAsk(nowMs: number): boolean {
    if (nowMs < this.#askAtMs) return false;
    this.#askAtMs = Infinity;
    return true;
  }

  /** A snapshot came, asked for or not. */
  repaired(nowMs: number): void {
    if (this.#waiting) this.#repairedAtMs = nowMs;
    this.#waiting = false;
    this.#askAtMs = Infinity;
  }
}
