export type Awaitable<T> = T | PromiseLike<T>;

export const isPending = <T>(value: Awaitable<T>): value is PromiseLike<T> =>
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

/** The body of an async function, written as a generator for {@link perform}. */
export type Procedure<T> = Generator<unknown, T, unknown>;

/** In a {@link Procedure}, `yield* wait(value)` is `await value`. */
export function* wait<T>(value: Awaitable<T>): Procedure<T> {
  return (yield value) as T;
}

/** Runs a procedure as an async function would, except that, as with `attempt`, only promises are waited for. */
export function perform<T>(procedure: Procedure<T>): Awaitable<T> {
  const goOn = (step: IteratorResult<unknown, T>): Awaitable<T> =>
    step.done
      ? step.value
      : attempt(
          () => step.value,
          (value) => goOn(procedure.next(value)),
          (thrown) => goOn(procedure.throw(thrown)),
        );
  return goOn(procedure.next());
}
