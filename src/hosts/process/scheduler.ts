import { clearImmediate, setImmediate } from "node:timers";

/** Wall time with fractions of a millisecond, which setting the machine's clock does not move. */
export const now = (): number => performance.timeOrigin + performance.now();

export interface Task {
  tick(): void;
}

/** One timer for any number of rooms. Those due in the same millisecond share a wake-up. */
export class Scheduler {
  readonly #slots = new Map<number, Set<Task>>();
  readonly #slotOf = new Map<Task, number>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #immediate: ReturnType<typeof setImmediate> | undefined;
  #wakeAtMs = Infinity;

  /** Replaces the task's earlier time. Infinity cancels. */
  schedule(task: Task, atMs: number): void {
    const old = this.#slotOf.get(task) as number;
    const neighbours = this.#slots.get(old);
    if (neighbours?.delete(task) && !neighbours.size) this.#slots.delete(old);
    this.#slotOf.delete(task);
    if (atMs === Infinity) {
      if (!this.#slots.size && this.#wakeAtMs > -Infinity) this.#wakeAt(Infinity);
      return;
    }
    // A task that is behind goes after those that it has kept waiting.
    const slot = Math.ceil(Math.max(atMs, now() - 1));
    this.#slotOf.set(task, slot);
    this.#slots.set(slot, (this.#slots.get(slot) ?? new Set()).add(task));
    if (slot < this.#wakeAtMs) this.#wakeAt(slot);
  }

  #wakeAt(slot: number): void {
    clearTimeout(this.#timer);
    clearImmediate(this.#immediate);
    this.#wakeAtMs = slot;
    const delayMs = Math.ceil(slot - now());
    // A timer waits at least a millisecond, and a busy process that idles so falls further behind.
    if (delayMs <= 0) this.#immediate = setImmediate(() => this.#run());
    else if (slot < Infinity) this.#timer = setTimeout(() => this.#run(), delayMs);
  }

  #run(): void {
    // No task that reschedules itself touches the timer until all have run.
    this.#wakeAtMs = -Infinity;
    const nowMs = now();
    const due = [...this.#slots].filter(([slot]) => slot <= nowMs).sort(([a], [b]) => a - b);
    for (const task of due.flatMap(([, tasks]) => [...tasks])) {
      this.schedule(task, Infinity);
      task.tick();
    }
    this.#wakeAt(Math.min(...this.#slots.keys()));
  }
}
