import { Link } from "../../base/link/link.ts";
import { Pipe } from "../../base/link/pipe.ts";
import type { OpenSession } from "../../stream/datagrams/session.ts";
import { RealTime } from "../real-time.ts";
import type { WebSocketClass } from "../web-socket.ts";
import { type Conditions, STALL_EVERY_MS } from "./conditions.ts";

/** One direction of a socket. With a clock of its own, a send delivers nothing from the other. */
function slowed(conditions: () => Conditions): (deliver: () => void) => void {
  const time = new RealTime();
  const link = new Link(time, { next: Math.random }, {});
  const pipe = new Pipe(link, false);
  return (deliver) => {
    const { latencyMs, jitterMs, stallMs } = conditions();
    time.catchUp();
    link.set({ rttMs: latencyMs, jitterMs });
    link.stalledUntilMs = time.nowMs + stallMs - (performance.now() % STALL_EVERY_MS);
    pipe.send(0, deliver);
    // At once, so that a clear link adds nothing, and a hidden tab does not depend on its timers.
    time.catchUp();
  };
}

/** What the overlay's WebSocket class offers to `webTransport()`. */
export interface Slowed {
  slowSession(open: OpenSession): OpenSession;
}

const slowSession =
  (open: OpenSession, conditions: () => Conditions): OpenSession =>
  (events) => {
    const [up, down] = [slowed(conditions), slowed(conditions)];
    const session = open({
      datagram: (bytes) => down(() => events.datagram(bytes)),
      streamed: (chunk) => down(() => events.streamed(chunk)),
      closed: () => down(events.closed),
    });
    return {
      sendDatagram: (bytes) => up(() => session.sendDatagram(bytes)),
      sendOnStream: (bytes) => up(() => session.sendOnStream(bytes)),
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
    readonly #up = slowed(conditions);

    constructor(url: string) {
      this.#socket = new Socket(url) as WebSocket;
      // A close waits its turn too: the message before it says why.
      const down = slowed(conditions);
      for (const name of HANDLERS) {
        this.#socket[name] = (event: unknown) => down(() => this[name]?.(event));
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
      this.#up(() => this.readyState === 1 && this.#socket.send(copy));
    }

    close(): void {
      this.#up(() => this.#socket.close());
    }
  };
}
