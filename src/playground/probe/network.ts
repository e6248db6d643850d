import { same } from "../../base/equal.ts";
import { Link } from "../../base/link/link.ts";
import { RealTime } from "../../page/real-time.ts";
import type { Token } from "../../page/web-socket.ts";
import { errorOf } from "../../protocol/http-error.ts";
import { Generator } from "../../sim/math/random.ts";
import { type LinkOptions, parseLink } from "../../testing/links/links.ts";
import { PaneSocket, type SocketHost } from "./pane-socket.ts";

const ROOM_PATH = /\/rooms\/([^/?#]+)/;
const SOCKET_PATH = /\/rooms\/[^/?#]+\/socket\/?(\?|$)/;

/** The page's way to its room: it decides which room that is, and how good the link. */
export class Network implements SocketHost {
  readonly time = new RealTime();
  readonly #startMs = performance.now();
  readonly link = new Link(this.time, new Generator(), {});
  readonly NativeSocket = WebSocket;
  /** What the page joined with. */
  token: Token | undefined;
  readonly #fetch = fetch.bind(window);
  #linkOptions: LinkOptions | undefined;
  readonly #chooseRoom: (named: string) => Promise<string>;
  #choosing: Promise<unknown> | undefined;
  /** The room that the page named first, and the one that it was sent to. */
  #redirect: { from: string; to: string } | undefined;
  #socket: PaneSocket | undefined;

  constructor(chooseRoom: (named: string) => Promise<string>) {
    this.#chooseRoom = chooseRoom;
    // Other sockets, such as a dev server's, are left alone.
    globalThis.WebSocket = new Proxy(WebSocket, {
      construct: (target, args: [string], newTarget) => {
        if (!SOCKET_PATH.test(`${args[0]}`)) return Reflect.construct(target, args, newTarget);
        this.#socket = new PaneSocket(`${args[0]}`, this);
        return this.#socket;
      },
    });
    globalThis.fetch = (input, init) =>
      this.#fetch(input instanceof Request ? input : this.#redirected(`${input}`), init);
  }

  get roomId(): string {
    return this.#socket?.roomId ?? "";
  }

  setLink(link: LinkOptions): void {
    this.time.catchUp();
    if (!same(link, this.#linkOptions)) this.link.set(parseLink(link));
    this.#linkOptions = link;
  }

  /** Only the first room is redirected. A later one, such as a rematch, is the page's own choice. */
  async route(url: string): Promise<{ url: string; roomId: string }> {
    const from = ROOM_PATH.exec(url)?.[1] as string;
    this.#choosing ??= this.#chooseRoom(decodeURIComponent(from)).then((to) => {
      this.#redirect = { from, to: encodeURIComponent(to) };
    });
    await this.#choosing;
    const routed = this.#redirected(url);
    return { url: routed, roomId: decodeURIComponent(ROOM_PATH.exec(routed)?.[1] as string) };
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

  /** A request to the server that has the room: a POST if there is a body. */
  async ask(path: string, token: string | undefined, body?: object): Promise<Uint8Array> {
    const server = (this.#socket?.url ?? "").replace(/^ws/, "http").replace(/\/rooms\/.*/, "");
    const bearer = token ?? (typeof this.token === "function" ? await this.token() : this.token);
    const response = await this.#fetch(server + path, {
      headers: bearer ? { Authorization: `Bearer ${bearer}` } : {},
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    if (!response.ok) throw await errorOf(response);
    return new Uint8Array(await response.arrayBuffer());
  }

  #redirected(url: string): string {
    const { from, to } = this.#redirect ?? {};
    return url.replace(ROOM_PATH, (path, id) => (id === from ? `/rooms/${to}` : path));
  }
}
