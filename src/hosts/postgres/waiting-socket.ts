import { fail, RollroomError } from "../../base/error.ts";
import { setTimer } from "../../base/timers.ts";
import { beatAsBytes } from "../../protocol/beat.ts";
import { HELLO_TIMEOUT_MS } from "../../stream/limits.ts";
import { refuse } from "../../stream/peer.ts";
import type { Socket, SocketHandlers } from "../../stream/transport.ts";

/** A page that waits only pings, twice a second. */
const MAX_WAITING_MESSAGES = 64;
const MAX_WAITING_BYTES = 128 << 10;

type Message = Uint8Array | string;

/** A page's socket, until its owner is found. Its first message says which version of the game it needs. */
export class WaitingSocket implements SocketHandlers {
  isClosed = false;
  readonly socket: Socket;
  /** Rejects if none comes in time. */
  readonly first: Promise<Message>;
  readonly #waiting: Message[] = [];
  #firstAtMs = 0;
  #bytes = 0;
  #gotFirst = (_?: Message): void => {};
  #handlers: SocketHandlers | undefined;

  constructor(socket: Socket) {
    this.socket = socket;
    this.first = new Promise<Message | undefined>((resolve) => {
      const cancelTimer = setTimer(HELLO_TIMEOUT_MS, () => resolve(undefined));
      this.#gotFirst = (message) => {
        cancelTimer();
        resolve(message);
      };
    }).then(
      (it) => it ?? fail("timeout", `The socket said no hello within ${HELLO_TIMEOUT_MS} ms.`),
    );
  }

  get waitedMs(): number {
    return performance.now() - this.#firstAtMs;
  }

  readonly received = (data: Message): void => {
    if (this.isClosed) return;
    const message = beatAsBytes(data);
    if (this.#handlers) this.#handlers.received(message);
    else this.#keep(message);
  };

  readonly closed = (): void => {
    this.isClosed = true;
    this.#gotFirst();
    this.#handlers?.closed();
  };

  /** From now on `handlers` get the messages, those that have waited first. */
  handTo(handlers: SocketHandlers): void {
    this.#handlers = handlers;
    for (const message of this.#waiting.splice(0)) handlers.received(message);
  }

  refuse(error: RollroomError): void {
    if (!this.isClosed) refuse(this.socket, error);
    this.closed();
  }

  #keep(message: Message): void {
    // A runtime may use the buffer again.
    const copy = typeof message === "string" ? message : new Uint8Array(message);
    this.#bytes += copy.length;
    if (this.#waiting.push(copy) === 1) {
      this.#firstAtMs = performance.now();
      this.#gotFirst(copy);
    } else if (this.#waiting.length > MAX_WAITING_MESSAGES || this.#bytes > MAX_WAITING_BYTES) {
      this.refuse(
        new RollroomError("rate_limited", "The client sent too much before its welcome."),
      );
    }
  }
}
