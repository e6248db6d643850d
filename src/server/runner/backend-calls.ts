import { type Awaitable, attempt, withTimeout } from "../../base/awaitable.ts";
import { isObject } from "../../base/validate.ts";
import type { MatchEffect, MatchEnd, PlayerMessage } from "../../room/backend/reports.ts";
import type { BackendPort } from "../../room/port.ts";
import { messageJson } from "../../sim/messages.ts";
import type { ServerOptions } from "../options.ts";

/** A call that takes longer counts as failed, and is tried again. */
const CALL_TIMEOUT_MS = 30_000;
/** A message that `onMessage` takes longer over is refused. */
const REVIEW_TIMEOUT_MS = 5000;

interface Runner<Env> {
  readonly env: Env;
  /** Resolves when all of the room's writes are durable. */
  sync(): Awaitable<void>;
  failed(event: string, about: object, thrown: unknown): void;
  finished(kind: "effect" | "end", succeeded: boolean): void;
  /** Runs `decide` as an event of the room's. */
  reviewed(decide: () => void): void;
}

/** The JSON to pass on. Anything that is neither a yes nor a no is a mistake, and lets nothing through. */
function jsonAfter(verdict: unknown, json: string): string | null {
  if (typeof verdict === "boolean") return verdict ? json : null;
  if (isObject(verdict) && Object.keys(verdict).join() === "data") return messageJson(verdict.data);
  throw new Error("onMessage must return true, false or { data }.");
}

/** Calls the server's `onEffect`, `onEnd` and `onMessage` for one room. */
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

  review(message: PlayerMessage, json: string, decided: (json: string | null) => void): void {
    const { env, failed, reviewed } = this.#runner;
    const { id: playerId, userId } = message.player;
    const about = { name: message.name, playerId, userId };
    const ask = (): Awaitable<unknown> =>
      !this.#options.onMessage ||
      withTimeout(this.#options.onMessage(message, env), REVIEW_TIMEOUT_MS);
    this.#due.push(() =>
      attempt(
        () => attempt(ask, (verdict) => jsonAfter(verdict, json)),
        (allowed) => reviewed(() => decided(allowed)),
        (thrown) => {
          failed("on_message_failed", about, thrown);
          reviewed(() => decided(null));
        },
      ),
    );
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
