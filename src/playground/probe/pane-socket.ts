import type { Link } from "../../base/link/link.ts";
import { Pipe } from "../../base/link/pipe.ts";
import type { RealTime } from "../../page/real-time.ts";

export interface SocketHost {
  readonly time: RealTime;
  readonly link: Link;
  readonly NativeSocket: typeof WebSocket;
  soon(run: () => void): void;
}

type Handler = ((event: unknown) => void) | undefined;

/** As much of a WebSocket as the client uses, over the same simulated link as `simulate` has. */
export class PaneSocket {
  onopen: Handler;
  onmessage: Handler;
  onerror: Handler;
  onclose: Handler;
  binaryType = "arraybuffer";
  readyState = 0;
  readonly url: string;
  readonly closed: Promise<void>;
  readonly #host: SocketHost;
  readonly #up: Pipe;
  readonly #down: Pipe;
  #socket: WebSocket | undefined;
  #markClosed!: () => void;

  constructor(url: string, host: SocketHost) {
    this.url = url;
    this.#host = host;
    this.#up = new Pipe(host.link, false);
    this.#down = new Pipe(host.link, true);
    this.closed = new Promise((resolve) => {
      this.#markClosed = resolve;
    });
    this.#cross(this.#up, 0, () => this.#open());
  }

  send(bytes: Uint8Array): void {
    const sent = bytes.slice();
    this.#cross(this.#up, sent.length, () => {
      if (this.#socket?.readyState === 1) this.#socket.send(sent);
    });
  }

  close(): void {
    this.#cross(this.#up, 0, () => (this.#socket ? this.#socket.close() : this.cut()));
  }

  /** Both ends see the socket close, and what was in flight is lost. */
  cut(): void {
    this.#up.broken = this.#down.broken = true;
    this.#socket?.close();
    this.#end();
  }

  #open(): void {
    const { time, link, NativeSocket } = this.#host;
    if (this.readyState === 3 || time.nowMs < link.refusedUntilMs) {
      this.cut();
      return;
    }
    const socket = new NativeSocket(this.url);
    socket.binaryType = "arraybuffer";
    socket.onopen = (event) =>
      this.#cross(this.#down, 0, () => {
        this.readyState = 1;
        this.onopen?.(event);
      });
    socket.onmessage = (event) => {
      this.#cross(this.#down, event.data.byteLength ?? 0, () => this.onmessage?.(event));
      // Timers are the first to starve in a busy page.
      time.catchUp();
    };
    socket.onclose = () => this.#cross(this.#down, 0, () => this.#end());
    this.#socket = socket;
  }

  #end(): void {
    if (this.readyState === 3) return;
    this.readyState = 3;
    this.#markClosed();
    this.onclose?.({});
  }

  #cross(pipe: Pipe, bytes: number, deliver: () => void): void {
    // No event may run inside `send`: the client would be called back in the middle of its own call.
    this.#host.soon(() => pipe.send(bytes, deliver));
  }
}
