import type { Bytes } from "../../base/bytes.ts";
import type { Outlet } from "../../server/runner/output-gate.ts";
import type { Socket } from "../../stream/transport.ts";

/**
 * Gathers what several rooms send, to write it in one run. Turns of game code and of the kernel's
 * network code push each other out of the processor's caches.
 */
export class Outbox implements Outlet {
  #isHolding = false;
  readonly #sockets: Socket[] = [];
  readonly #messages: Bytes[] = [];
  readonly #took: ((ms: number) => void) | undefined;

  /** `took` hears how long each run of writes took. */
  constructor(took?: (ms: number) => void) {
    this.#took = took;
  }

  /** From now on, messages wait for `flush`. */
  hold(): void {
    this.#isHolding = true;
  }

  send(socket: Socket, bytes: Bytes): void {
    if (this.#isHolding) {
      this.#sockets.push(socket);
      this.#messages.push(bytes);
    } else socket.send(bytes);
  }

  flush(): void {
    this.#isHolding = false;
    if (!this.#sockets.length) return;
    const startMs = performance.now();
    const sockets = this.#sockets.splice(0);
    const messages = this.#messages.splice(0);
    for (let i = 0; i < sockets.length; i++) sockets[i]?.send(messages[i] as Bytes);
    this.#took?.(performance.now() - startMs);
  }
}
