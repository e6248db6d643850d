import { clearImmediate, setImmediate } from "node:timers";
import { Outbox } from "./outbox.ts";

const { timeOrigin } = performance;

/** Wall time with fractions of a millisecond, which setting the machine's clock does not move. */
export const now = (): number => timeOrigin + performance.now();

/** A wake-up is offered to more rooms while it has fewer tasks than this, and is over this soon. */
const MAX_SHARERS = 16;
const MAX_SHARED_MS = 2;
/** The rooms of an older wake-up may have gone, or grown. */
const OFFER_MS = 100;
/** What a room has sent waits for no further room after this long. */
const MAX_HELD_MS = 2;

export interface Task {
  tick(): void;
  /** Whether what the tasks before it have sent may wait until it is done. */
  isQuick?(): boolean;
}

interface Entry {
  readonly task: Task;
  atMs: number;
  /** The millisecond in which it runs; Infinity while it is not in the queue. */
  slot: number;
}

/** One timer for any number of rooms. Those due in the same millisecond share a wake-up. */
export class Scheduler {
  /** Soonest first. A room's next frame is nearly always the latest, so it goes in at the end. */
  readonly #queue: Entry[] = [];
  readonly #entries = new WeakMap<Task, Entry>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #immediate: ReturnType<typeof setImmediate> | undefined;
  #wakeAtMs = Infinity;
  #offeredMs = -Infinity;
  #offeredPlaces = 0;
  readonly #outbox: Outbox;

  constructor(outbox = new Outbox()) {
    this.#outbox = outbox;
  }

  /** Replaces the task's earlier time. Infinity cancels. */
  schedule(task: Task, atMs: number): void {
    const queue = this.#queue;
    let entry = this.#entries.get(task);
    if (!entry) {
      entry = { task, atMs, slot: Infinity };
      this.#entries.set(task, entry);
    }
    if (entry.slot < Infinity) queue.splice(queue.indexOf(entry), 1);
    entry.atMs = atMs;
    // A task that is behind goes after those that it has kept waiting.
    const slot = Math.ceil(Math.max(atMs, now() - 1));
    entry.slot = slot;
    if (slot === Infinity) {
      if (!queue.length && this.#wakeAtMs > -Infinity) this.#wakeAt(Infinity);
      return;
    }
    let at = queue.length;
    for (; at > 0 && (queue[at - 1] as Entry).slot > slot; at--) queue[at] = queue[at - 1] as Entry;
    queue[at] = entry;
    if (slot < this.#wakeAtMs) this.#wakeAt(slot);
  }

  /**
   * The time of a recent wake-up that had little to do. Waking costs more than a light room's frame,
   * so a room that starts keeps step with that one. Busy ones are left alone, which spreads the load.
   */
  shareWakeUp(): number | undefined {
    const isOpen = now() - this.#offeredMs < OFFER_MS && this.#offeredPlaces-- > 0;
    return isOpen ? this.#offeredMs : undefined;
  }

  #wakeAt(slot: number): void {
    if (this.#wakeAtMs > -Infinity) {
      clearTimeout(this.#timer);
      clearImmediate(this.#immediate);
    }
    this.#wakeAtMs = slot;
    const delayMs = Math.ceil(slot - now());
    // A timer waits at least a millisecond, and a busy process that idles so falls further behind.
    if (delayMs <= 0) this.#immediate = setImmediate(this.#run);
    else if (slot < Infinity) this.#timer = setTimeout(this.#run, delayMs);
  }

  readonly #run = (): void => {
    // No task that reschedules itself touches the timer until all have run.
    this.#wakeAtMs = -Infinity;
    const queue = this.#queue;
    const startMs = now();
    const firstMs = queue[0]?.atMs ?? Infinity;
    let due = 0;
    while (due < queue.length && (queue[due] as Entry).slot <= startMs) due++;
    let heldSinceMs = startMs;
    for (let left = due; left > 0 && (queue[0]?.slot ?? Infinity) <= startMs; left--) {
      const entry = queue.shift() as Entry;
      entry.slot = Infinity;
      const isQuick = entry.task.isQuick?.();
      const nowMs = now();
      if (!isQuick || nowMs - heldSinceMs >= MAX_HELD_MS) {
        this.#outbox.flush();
        heldSinceMs = nowMs;
      }
      if (isQuick && left > 1) this.#outbox.hold();
      entry.task.tick();
    }
    this.#outbox.flush();
    if (due && due < MAX_SHARERS && now() - startMs < MAX_SHARED_MS) {
      this.#offeredMs = firstMs;
      this.#offeredPlaces = MAX_SHARERS - due;
    }
    this.#wakeAt(queue[0]?.slot ?? Infinity);
  };
}
