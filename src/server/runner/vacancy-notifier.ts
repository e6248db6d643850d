import { type Awaitable, attempt } from "../../base/awaitable.ts";
import { backoffMs } from "../../base/backoff.ts";
import type { Notice } from "../../room/reservations/inquiry.ts";

const BACKOFF = { firstMs: 500, maxMs: 30_000 };

/** A room's free seats, or null while it is not to be matched or listed. */
type Vacancy = number | null;

const vacancyOf = ({ occupancy }: Notice): Vacancy => occupancy?.free ?? null;

/**
 * Tells a queue's directory that a room's free seats have changed, until it has heard. A frame, a
 * listing and a player who takes their reserved seat change nothing, and so wake no directory.
 */
export class VacancyNotifier {
  readonly #notice: () => Notice;
  readonly #notify: (notice: Notice) => Awaitable<unknown>;
  /** What the directory is taken to believe. Undefined: that is not known. */
  #believed: Vacancy | undefined;
  #isNotifying = false;
  #retryAtMs = 0;
  #failures = 0;

  constructor(notice: () => Notice, notify: (notice: Notice) => Awaitable<unknown>) {
    this.#notice = notice;
    this.#notify = notify;
  }

  /** Call it each frame, and after each event while there are none. So retries need no timer. */
  observe(nowMs: number): void {
    const notice = this.#notice();
    const current = vacancyOf(notice);
    if (current === this.#believed || this.#isNotifying || nowMs < this.#retryAtMs) return;
    this.#believed = current;
    this.#isNotifying = true;
    attempt(
      () => this.#notify(notice),
      () => {
        this.#isNotifying = false;
        this.#failures = 0;
        // The room may have changed again, and then have stopped making frames.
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
    const vacancy = vacancyOf(this.#notice());
    if (this.#isNotifying) {
      // The notice and this answer may arrive in either order, so a further notice settles it.
      if (vacancy !== this.#believed) this.#believed = undefined;
    } else if (isNew || vacancy === null || vacancy < (this.#believed ?? 0))
      this.#believed = vacancy;
  }
}
