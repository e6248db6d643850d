import { fail } from "../../base/error.ts";
import type { Steps } from "../../base/steps.ts";
import { now, type Scheduler, type Task } from "./scheduler.ts";

/** After slow work the process rests for this many times as long, so that work gets a quarter of it. */
const REST = 3;
/** The machine may have been suspended in the middle of the work. */
const MAX_REST_MS = 10_000;
/** A turn takes no further step once it has lasted this long. */
const TURN_MS = 5;
export const MAX_WAITING = 256;

/**
 * Slow work, one piece at a time and in order. JavaScript cannot interrupt a piece, but a rest after
 * each lets the rooms that it held up make their frames and read their sockets.
 */
export class Turns implements Task {
  readonly #scheduler: Scheduler;
  readonly #othersRun: () => boolean;
  readonly #waiting = new Set<Task>();
  /** Has steps left. It goes first, so that only one piece of work holds memory at a time. */
  #unfinished: Task | undefined;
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
  run<T>(steps: Steps<T>): Promise<Awaited<T>> {
    if (this.#waiting.size >= MAX_WAITING) {
      fail(
        "server_full",
        `${MAX_WAITING} large rooms are waiting to be made or opened. Try again.`,
      );
    }
    return new Promise((resolve, reject) => {
      const task: Task = {
        tick: () => {
          try {
            const endMs = now() + TURN_MS;
            let step = steps.next();
            while (!step.done && now() < endMs) step = steps.next();
            if (step.done) resolve(step.value as Awaited<T>);
            else this.#unfinished = task;
          } catch (thrown) {
            reject(thrown);
          }
        },
      };
      this.add(task);
    });
  }

  tick(): void {
    const task = this.#unfinished ?? this.#waiting.values().next().value;
    if (!task) return;
    this.#unfinished = undefined;
    this.#waiting.delete(task);
    const startMs = now();
    task.tick();
    const endMs = now();
    this.#restUntilMs = this.#othersRun()
      ? endMs + Math.min(REST * (endMs - startMs), MAX_REST_MS)
      : 0;
    if (this.#waiting.size || this.#unfinished) this.#plan();
  }

  #plan(): void {
    this.#scheduler.schedule(this, Math.max(now(), this.#restUntilMs));
  }
}
