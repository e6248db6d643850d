import type { OpenSession } from "../../stream/datagrams/session.ts";
import type { WebSocketClass } from "../web-socket.ts";
import { arrivalMs, type Conditions } from "./conditions.ts";

/** One direction of a socket. Nothing overtakes, even when the conditions improve. */
class Lane {
  readonly #conditions: () => Conditions;
  readonly #queue: { dueMs: number; deliver(): void }[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(conditions: () => Conditions) {
    this.#conditions = conditions;
  }

  push(deliver: () => void): void {
    const dueMs = arrivalMs(this.#conditions(), performance.now(), Math.random());
    this.#queue.push({ dueMs, deliver });
    // At once, so that a clear lane adds nothing, and a hidden tab does not depend on its timers.
    this.#drain();
  }

  #drain(): void {
    while (this.#queue[0] && this.#queue[0].dueMs <= performance.now()) {
      this.#queue.shift()?.deliver();
    }
    clearTimeout(this.#timer);
    const [next] = this.#queue;
    if (!next) return;
    this.#timer = setTimeout(() => this.#drain(), Math.ceil(next.dueMs - performance.now()));
  }
}

/** What the overlay's WebSocket class offers to `webTransport()`. */
export interface Slowed {
  slowSession(open: OpenSession): OpenSession;
}

const slowSession =
  (open: OpenSession, conditions: () => Conditions): OpenSession =>
  (events) => {
    const [up, down] = [new Lane(conditions), new Lane(conditions)];
    const session = open({
      datagram: (bytes) => down.push(() => events.datagram(bytes)),
      streamed: (chunk) => down.push(() => events.streamed(chunk)),
      closed: () => down.push(events.closed),
    });
    return {
      sendDatagram: (bytes) => up.push(() => session.sendDatagram(bytes)),
      sendOnStream: (bytes) => up.push(() => session.sendOnStream(bytes)),
      close: session.close,
    };
  };

const HANDLERS = ["onopen", "onmessage", "onerror", "onclose"] as const;

/** Wraps as much of a WebSocket as the client uses. */
export function slowSocket(Socket: WebSocketClass, conditions: () => Conditions): WebSocketClass {
  return class SlowSocket {
    static readonly slowSession: Slowed["slowSession"] = (open) => slowSession(open, conditions);
    onopen?: (event: unknown) => void;
    onmessage?: (event: unknown) => void;
    onerror?: (event: unknown) => void;
    onclose?: (event: unknown) => void;
    readonly #socket: WebSocket;
    readonly #up = new Lane(conditions);

    constructor(url: string) {
      this.#socket = new Socket(url) as WebSocket;
      // A close waits its turn too: the message before it says why.
      const down = new Lane(conditions);
      for (const name of HANDLERS) {
        this.#socket[name] = (event: unknown) => down.push(() => this[name]?.(event));
      }
    }

    get readyState(): number {
      return this.#socket.readyState;
    }

    set binaryType(type: BinaryType) {
      this.#socket.binaryType = type;
    }

    send(bytes: Uint8Array): void {
      const copy = bytes.slice();
      this.#up.push(() => this.readyState === 1 && this.#socket.send(copy));
    }

    close(): void {
      this.#up.push(() => this.#socket.close());
    }
  };
}
