import type { Bytes } from "../base/bytes.ts";
import { RollroomError } from "../base/error.ts";
import type { Link } from "../base/link/link.ts";
import { Pipe } from "../base/link/pipe.ts";
import type { Processor } from "../base/virtual-time.ts";
import type { ClientSocket, SocketEvents, SocketHandlers } from "../stream/transport.ts";
import type { VirtualServer } from "./server.ts";

/** One WebSocket between a simulated client and the simulated server. */
export class VirtualSocket implements ClientSocket {
  readonly up: Pipe;
  readonly down: Pipe;
  /** As the server's `authorize` named them. */
  userId: string | undefined;
  /** The client may have yet to hear of it. */
  closedByServer = false;
  readonly #events: SocketEvents;
  readonly #client: Processor;
  #server: SocketHandlers | undefined;

  constructor(
    link: Link,
    server: Pick<VirtualServer, "accept">,
    client: Processor,
    events: SocketEvents,
  ) {
    this.up = new Pipe(link, false);
    this.down = new Pipe(link, true);
    this.#events = events;
    this.#client = client;
    if (link.time.nowMs < link.silentUntilMs) this.silence();
    this.up.send(0, () => {
      if (link.time.nowMs >= link.refusedUntilMs) {
        this.#server = server.accept(
          {
            send: (bytes) => this.#toClient(bytes.length, () => events.received(bytes)),
            close: () => {
              this.closedByServer = true;
              this.#toClient(0, this.#lose);
            },
            // As on workerd.
            unsentBytes: () => 0,
          },
          (userId) => {
            this.userId = userId;
          },
        );
      }
      this.#toClient(0, this.#server ? () => events.opened(undefined) : this.#lose);
    });
  }

  send(bytes: Bytes): void {
    this.up.send(bytes.length, () => this.#server?.received(bytes));
  }

  close(): void {
    this.up.send(0, () => this.#server?.closed());
  }

  /** Both ends see the socket close, and what was in flight is lost. */
  cut(time: Link["time"]): void {
    this.silence();
    time.after(0, () => {
      this.#server?.closed();
      this.#client.run(this.#lose);
    });
  }

  /** Nothing more crosses, and neither end is told. */
  silence(): void {
    this.up.broken = this.down.broken = true;
  }

  readonly #lose = (): void =>
    this.#events.lost(new RollroomError("unreachable", "The socket closed."));

  #toClient(bytes: number, deliver: () => void): void {
    this.down.send(bytes, () => this.#client.run(deliver));
  }
}
