import { fail } from "../../base/error.ts";
import { now, type Scheduler, type Task } from "./scheduler.ts";

/** After slow work the process rests for this many times as long, so that work gets a quarter of it. */
const REST = 3;
/** The machine may have been suspended in the middle of the work. */
const MAX_REST_MS = 10_000;
export const MAX_WAITING = 256;

/**
 * An overloaded room's frames, and the making or opening of a large room: one piece at a time, and in
 * order. JavaScript cannot interrupt a piece, but a rest after each lets the rooms that it held up
 * make their frames and read their sockets.
 */
export class SlowWork implements Task {
  readonly #scheduler: Scheduler;
  readonly #othersRun: () => boolean;
  readonly #waiting = new Set<Task>();
  #restUntilMs = 0;

  /** With no other work to protect, as `othersRun` tells, there are no rests. */
  constructor(scheduler: Scheduler, othersRun: () => boolean) {
    this.#scheduler = scheduler;
    this.#othersRun = othersRun;
  }

  /** A task that is waiting keeps its place. */
  add(task: Task): void {
    this.#waiting.add(task);
    if (this.#waiting.size === 1) this.#plan();
  }

  /** @throws `server_full` */
  run<T>(work: () => T | PromiseLike<T>): Promise<T> {
    if (this.#waiting.size >= MAX_WAITING) {
      fail(
        "server_full",
        `${MAX_WAITING} large rooms are waiting to be made or opened. Try again.`,
      );
    }
    return new Promise((resolve) => this.add({ tick: () => resolve((async () => work())()) }));
  }

  tick(): void {
    const [task] = this.#waiting;
    if (!task) return;
    this.#waiting.delete(task);
    const startMs = now();
    task.tick();
    const endMs = now();
    const restMs = this.#othersRun() ? Math.min(REST * (endMs - startMs), MAX_REST_MS) : 0;
    this.#restUntilMs = endMs + restMs;
    if (this.#waiting.size) this.#plan();
  }

  #plan(): void {
    this.#scheduler.schedule(this, Math.max(now(), this.#restUntilMs));
  }
}
