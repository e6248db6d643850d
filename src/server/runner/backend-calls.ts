import { type Awaitable, attempt, withTimeout } from "../../base/awaitable.ts";
import { messageOf } from "../../base/error.ts";
import type { MatchEffect, MatchEnd } from "../../room/backend/reports.ts";
import type { BackendPort } from "../../room/port.ts";
import { writeLog } from "../log/log.ts";
import type { ServerOptions } from "../options.ts";

/** A call that takes longer counts as failed, and is tried again. */
const CALL_TIMEOUT_MS = 30_000;

interface Caller<Env> {
  readonly env: Env;
  /** Resolves when all of the room's writes are durable. */
  sync(): Awaitable<void>;
  /** Runs `work` once the room's present call has returned. */
  defer(work: () => void): void;
  finished(kind: "effect" | "end", succeeded: boolean): void;
}

/** Calls the server's `onEffect` and `onEnd` for one room. */
export class BackendCalls<Env> implements BackendPort {
  readonly effects: readonly string[];
  readonly wantsPlayers: boolean;
  readonly #options: ServerOptions<Env>;
  readonly #caller: Caller<Env>;
  readonly #running = new Set<Awaitable<void>>();

  constructor(options: ServerOptions<Env>, caller: Caller<Env>) {
    this.#options = options;
    this.#caller = caller;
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
    const { roomId, frame, key } = effect;
    const tell = (): unknown => this.#options.onEffect?.[name]?.(effect, this.#caller.env);
    this.#call("effect", tell, { roomId, name, frame, key });
  }

  deliverEnd(end: MatchEnd): void {
    this.#call("end", () => this.#options.onEnd?.(end, this.#caller.env), { roomId: end.roomId });
  }

  #call(
    kind: "effect" | "end",
    tell: () => unknown,
    about: { roomId: string; [detail: string]: unknown },
  ): void {
    const { sync, defer, finished } = this.#caller;
    defer(() => {
      let call: Awaitable<void> | undefined;
      const finish = (succeeded: boolean): void => {
        this.#running.delete(call);
        finished(kind, succeeded);
      };
      call = attempt(
        () => withTimeout(attempt(sync, tell), CALL_TIMEOUT_MS),
        () => finish(true),
        (thrown) => {
          const cause = { message: messageOf(thrown), stack: Object(thrown).stack };
          writeLog(this.#options, {
            level: "error",
            event: `on_${kind}_failed`,
            ...about,
            ...cause,
          });
          finish(false);
        },
      );
      // Nothing is left running if the call was not async.
      if (call) this.#running.add(call);
    });
  }
}
