import { type Awaitable, attempt, withTimeout } from "../../base/awaitable.ts";
import type { MatchEffect, MatchEnd } from "../../room/backend/reports.ts";
import type { BackendPort } from "../../room/port.ts";
import type { ServerOptions } from "../options.ts";

/** A call that takes longer counts as failed, and is tried again. */
const CALL_TIMEOUT_MS = 30_000;

interface Runner<Env> {
  readonly env: Env;
  /** Resolves when all of the room's writes are durable. */
  sync(): Awaitable<void>;
  failed(event: string, about: object, thrown: unknown): void;
  finished(kind: "effect" | "end", succeeded: boolean): void;
}

/** Calls the server's `onEffect` and `onEnd` for one room. */
export class BackendCalls<Env> implements BackendPort {
  readonly effects: readonly string[];
  readonly wantsPlayers: boolean;
  readonly #options: ServerOptions<Env>;
  readonly #runner: Runner<Env>;
  readonly #running = new Set<Awaitable<void>>();
  /** What the room asked for during an event. Each starts after that, since it calls the room. */
  readonly #due: (() => void)[] = [];
  #isStarting = false;

  constructor(options: ServerOptions<Env>, runner: Runner<Env>) {
    this.#options = options;
    this.#runner = runner;
    this.effects = Object.keys(options.onEffect ?? {});
    this.wantsPlayers = !!(options.onEnd || options.onEffect);
  }

  get busy(): boolean {
    return this.#running.size > 0;
  }

  /** Resolves once no call is running, which may be after several more have been made. */
  async settled(): Promise<void> {
    while (this.busy) await Promise.all(this.#running);
  }

  deliverEffect(name: string, effect: MatchEffect): void {
    const { frame, key } = effect;
    const tell = (): unknown => this.#options.onEffect?.[name]?.(effect, this.#runner.env);
    this.#call("effect", tell, { name, frame, key });
  }

  deliverEnd(end: MatchEnd): void {
    this.#call("end", () => this.#options.onEnd?.(end, this.#runner.env), {});
  }

  /** A loop, since each call may ask for the next at once, and a backlog would overflow the stack. */
  startCalls(): void {
    if (this.#isStarting || !this.#due.length) return;
    this.#isStarting = true;
    try {
      for (let start = this.#due.shift(); start; start = this.#due.shift()) start();
    } finally {
      this.#isStarting = false;
    }
  }

  #call(kind: "effect" | "end", tell: () => unknown, about: object): void {
    const { sync, failed, finished } = this.#runner;
    this.#due.push(() => {
      let call: Awaitable<void> | undefined;
      const finish = (succeeded: boolean): void => {
        this.#running.delete(call);
        finished(kind, succeeded);
      };
      call = attempt(
        () => withTimeout(attempt(sync, tell), CALL_TIMEOUT_MS),
        () => finish(true),
        (thrown) => {
          failed(`on_${kind}_failed`, about, thrown);
          finish(false);
        },
      );
      // Nothing is left running if the call was not async.
      if (call) this.#running.add(call);
    });
  }
}
