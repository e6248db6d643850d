import { type Awaitable, isPending } from "../../base/awaitable.ts";
import type { Bytes } from "../../base/bytes.ts";
import { RollroomError } from "../../base/error.ts";
import { Moved } from "../../protocol/closing.ts";
import { refuse } from "../../stream/peer.ts";
import type { Socket } from "../../stream/transport.ts";

/** A write fails with `Moved` where the room has gone to another process, to which its callers can turn. */
const notStored = (cause: unknown): RollroomError =>
  cause instanceof Moved
    ? cause
    : new RollroomError(
        "server_error",
        "The room could not be stored. The server's log has the cause.",
      );

/** Where a host takes what has passed the gate. It may keep it for a moment, in order. */
export interface Outlet {
  send(socket: Socket, bytes: Bytes): void;
  /** Sends all that it has kept. */
  flush(): void;
}

/**
 * Holds a room's output until the writes that it tells of are done, and drops it if one fails. With
 * storage that never returns a promise, it is always open.
 *
 * Cloudflare has such a gate of its own, but only for writes that it has taken. One that it refuses,
 * as on the free plan past its daily rows, only rejects.
 */
export class OutputGate {
  readonly #failed: (thrown: unknown) => void;
  readonly #pending = new Set<Promise<unknown>>();
  /** For each gated write that is not done, oldest first, what was sent after it. */
  readonly #held: { isDone: boolean; readonly output: ((isStored: boolean) => void)[] }[] = [];
  #failure: RollroomError | undefined;

  /** `failed` hears of the first write that fails. */
  constructor(failed: (thrown: unknown) => void) {
    this.#failed = failed;
  }

  follow(write: Awaitable<unknown>, gated: boolean): void {
    if (!isPending(write)) return;
    const hold = { isDone: false, output: [] };
    if (gated && !this.#failure) this.#held.push(hold);
    const settled: Promise<unknown> = Promise.resolve(write)
      .then(
        () => {
          hold.isDone = true;
          while (this.#held[0]?.isDone)
            for (const act of this.#held.shift()?.output ?? []) act(true);
        },
        (thrown) => this.#fail(thrown),
      )
      .finally(() => this.#pending.delete(settled));
    this.#pending.add(settled);
  }

  /** Waits for every write so far. @throws `server_error` if any has failed. */
  settled(): Awaitable<void> {
    const check = (): void => {
      if (this.#failure) throw this.#failure;
    };
    return this.#pending.size ? Promise.all(this.#pending).then(check) : check();
  }

  wrap(socket: Socket, outlet?: Outlet): Socket {
    return {
      send: (bytes) => {
        const hold = this.#held.at(-1);
        if (hold) hold.output.push((isStored) => isStored && socket.send(bytes));
        else if (outlet) outlet.send(socket, bytes);
        else socket.send(bytes);
      },
      close: (code, reason) => {
        outlet?.flush();
        // A close may tell of the match's end, which a failed write has undone.
        const close = (isStored: boolean): void =>
          isStored ? socket.close(code, reason) : refuse(socket, this.#failure as RollroomError);
        const hold = this.#held.at(-1);
        if (hold) hold.output.push(close);
        else close(true);
      },
      unsentBytes: () => socket.unsentBytes(),
      keep: socket.keep,
    };
  }

  #fail(thrown: unknown): void {
    if (this.#failure) return;
    this.#failure = notStored(thrown);
    for (const { output } of this.#held.splice(0)) for (const act of output) act(false);
    this.#failed(thrown);
  }
}
