/** How long to wait before trying again: `firstMs`, and twice as long after each further failure. */
export interface Backoff {
  readonly firstMs: number;
  readonly maxMs: number;
}

/**
 * The wait after `retries` earlier waits. With `random` it is cut by up to half, so that those who
 * failed together do not come back together.
 */
export const backoffMs = (
  { firstMs, maxMs }: Backoff,
  retries: number,
  random?: () => number,
): number => Math.min(firstMs * 2 ** retries, maxMs) * (random ? 1 - random() / 2 : 1);

/**
 * Calls `work` until it succeeds, with the number of failures so far. After each, `waitMs` gives the
 * wait before the next call, or nothing to give up with that failure.
 */
export async function retry<T>(
  work: (retries: number) => T | PromiseLike<T>,
  waitMs: (thrown: unknown, retries: number) => number | false | undefined,
): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await work(retries);
    } catch (thrown) {
      const ms = waitMs(thrown, retries);
      if (typeof ms !== "number") throw thrown;
      if (ms) await new Promise((resume) => setTimeout(resume, ms));
    }
  }
}
