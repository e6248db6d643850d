import { type Awaitable, attempt } from "../../base/awaitable.ts";
import { backoffMs } from "../../base/backoff.ts";

const BACKOFF = { firstMs: 500, maxMs: 30_000 };

/** A room's free seats, or null while it is not to be matched or listed. */
export type Vacancy = number | null;

/**
 * Tells a queue's directory that a room's free seats have changed, until it has heard. A frame, a
 * listing and a player who takes their reserved seat change nothing, and so wake no directory.
 */
export class VacancyNotifier {
  readonly #vacancy: () => Vacancy;
  readonly #notify: () => Awaitable<unknown>;
  /** What the directory is taken to believe. Undefined: that is not known. */
  #believed: Vacancy | undefined;
  #isNotifying = false;
  #retryAtMs = 0;
  #failures = 0;

  constructor(vacancy: () => Vacancy, notify: () => Awaitable<unknown>) {
    this.#vacancy = vacancy;
    this.#notify = notify;
  }

  /** Call it each frame, and after each event while the room sleeps. So retries need no timer. */
  observe(nowMs: number): void {
    const current = this.#vacancy();
    if (current === this.#believed || this.#isNotifying || nowMs < this.#retryAtMs) return;
    this.#believed = current;
    this.#isNotifying = true;
    attempt(
      this.#notify,
      () => {
        this.#isNotifying = false;
        this.#failures = 0;
        // The room may have changed again, and then have fallen asleep.
        this.observe(nowMs);
      },
      () => {
        this.#isNotifying = false;
        this.#believed = undefined;
        this.#retryAtMs = nowMs + backoffMs(BACKOFF, this.#failures++);
      },
    );
  }

  /**
   * The room has answered an inquiry, and that answer may get lost. A directory that believes in too
   * many seats finds out when it asks for them, so only then does the answer stand for a notice.
   */
  reported(isNew: boolean): void {
    const vacancy = this.#vacancy();
    if (isNew || vacancy === null || vacancy < (this.#believed ?? 0)) this.#believed = vacancy;
  }
}
