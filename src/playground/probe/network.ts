import { same } from "../../base/equal.ts";
import { Link } from "../../base/link/link.ts";
import { RealTime } from "../../page/real-time.ts";
import { Generator } from "../../sim/math/random.ts";
import { type LinkOptions, parseLink } from "../../testing/links/links.ts";
import { PaneSocket, type SocketHost } from "./pane-socket.ts";

const SOCKET_PATH = /\/rooms\/[^/?#]+\/socket\/?(\?|$)/;

/** The page's way to its room, over a simulated link. */
export class Network implements SocketHost {
  readonly time = new RealTime();
  readonly #startMs = performance.now();
  readonly link = new Link(this.time, new Generator(), {});
  readonly NativeSocket = WebSocket;
  #linkOptions: LinkOptions | undefined;
  #socket: PaneSocket | undefined;

  constructor() {
    // Other sockets, such as a dev server's, are left alone.
    globalThis.WebSocket = new Proxy(WebSocket, {
      construct: (target, args: [string], newTarget) => {
        if (!SOCKET_PATH.test(`${args[0]}`)) return Reflect.construct(target, args, newTarget);
        this.#socket = new PaneSocket(`${args[0]}`, this);
        return this.#socket;
      },
    });
  }

  setLink(link: LinkOptions): void {
    this.time.catchUp();
    if (!same(link, this.#linkOptions)) this.link.set(parseLink(link));
    this.#linkOptions = link;
  }

  /** Makes `run` an event at this moment of real time, after all that were made before it. */
  soon(run: () => void): void {
    this.time.at(performance.now() - this.#startMs, run);
  }

  stall(forMs: number): void {
    this.time.catchUp();
    this.link.stalledUntilMs = this.time.nowMs + forMs;
  }

  cut(forMs: number): void {
    this.time.catchUp();
    this.link.refusedUntilMs = this.time.nowMs + forMs;
    this.#socket?.cut();
  }

  /** Resolves once the goodbye that `leave` sends has crossed the link, or has had its time to. */
  async closeAfter(leave: () => void): Promise<void> {
    leave();
    await Promise.race([this.#socket?.closed, new Promise((wake) => setTimeout(wake, 1000))]);
  }
}
