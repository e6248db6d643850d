export type Awaitable<T> = T | PromiseLike<T>;

const isPending = <T>(value: Awaitable<T>): value is PromiseLike<T> =>
  typeof Object(value).then === "function";

function rethrow(thrown: unknown): never {
  throw thrown;
}

/**
 * `Promise.try(run).then(resolved, rejected)`, except that nothing waits unless `run` returns a
 * promise. Code that is written with this runs on a host, and also inside the synchronous loop of
 * virtual time, where no promise can settle.
 */
export function attempt<T, U>(
  run: () => Awaitable<T>,
  resolved: (value: T) => Awaitable<U>,
  rejected: (thrown: unknown) => Awaitable<U> = rethrow,
): Awaitable<U> {
  let value: Awaitable<T>;
  try {
    value = run();
  } catch (thrown) {
    return rejected(thrown);
  }
  return isPending(value) ? Promise.resolve(value).then(resolved, rejected) : resolved(value);
}

/** Rejects if `value` is a promise that has not settled after `ms`. */
export function withTimeout<T>(value: Awaitable<T>, ms: number): Awaitable<T> {
  if (!isPending(value)) return value;
  let timer: ReturnType<typeof setTimeout>;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, ms, new Error(`It took over ${ms} ms.`));
  });
  return Promise.race([value, timeout]).finally(() => clearTimeout(timer));
}
