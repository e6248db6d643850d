import { malformed } from "../../base/bytes.ts";
import { regionOf } from "../../matchmaking/region.ts";
import { Moved } from "../../protocol/closing.ts";
import { decodeToQueue, TICKET } from "../../protocol/lobby.ts";
import { decodeUpstream, HELLO } from "../../protocol/upstream.ts";
import { ROUTE, socketUrl } from "../../protocol/url.ts";
import type { Caller } from "../../server/admission/access.ts";
import { refusalOf, writeLog } from "../../server/log/log.ts";
import type { ServerOptions } from "../../server/options.ts";
import type { Accept } from "../../stream/transport.ts";
import type { Member } from "./database.ts";
import type { Entrance, Owned } from "./owned.ts";
import type { Peers } from "./peers.ts";
import type { Router } from "./router.ts";
import type { QueueTarget, Target } from "./targets.ts";
import { WaitingSocket } from "./waiting-socket.ts";

interface Parts {
  readonly options: ServerOptions<undefined>;
  /** This process's, which stands for that of a player who names none. */
  readonly region: string | undefined;
  readonly router: Router;
  readonly owned: Owned;
  readonly peers: Peers;
}

/** What a socket's first message says of where it goes. */
interface Destination {
  readonly target: Target;
  readonly version: number | null;
  /** The address at which the page could reach this owner by itself. */
  urlAt?(owner: Member): string | undefined;
}

/** Takes each page's socket to its owner: here, through a socket to there, or by sending the page there. */
export class SocketRouter {
  /** The sockets that this process passes on, or has yet to. */
  readonly passing = new Set<WaitingSocket>();
  readonly #parts: Parts;
  #isClosed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  toRoom(id: string, caller: Caller<undefined>): Accept {
    const { searchParams } = new URL(caller.request.url);
    return this.#accept(id, caller, (first) => {
      const message = decodeUpstream(first, 0);
      const hello = message.type === HELLO ? message.hello : undefined;
      // A browser would not take the cookies along, and `authorize` has nothing else to go by.
      const needsCookies =
        this.#parts.options.authorize && !hello?.token && caller.request.headers.has("cookie");
      const urlAt = ({ publicUrl }: Member): string | undefined => {
        if (!publicUrl || searchParams.has(ROUTE) || needsCookies) return undefined;
        const url = new URL(socketUrl(publicUrl, id));
        for (const [name, value] of searchParams) url.searchParams.append(name, value);
        url.searchParams.set(ROUTE, "here");
        return url.href;
      };
      return { target: { kind: "room", id }, version: hello?.version ?? null, urlAt };
    });
  }

  toQueue(directory: Omit<QueueTarget, "version">, caller: Caller<undefined>): Accept {
    return this.#accept("", caller, (first) => {
      const message = decodeToQueue(first);
      if (message.type !== TICKET) return malformed("a ticket comes first");
      const { version } = message.ticket;
      return { target: { ...directory, version }, version };
    });
  }

  /** Sends every page that it passes on, and each that still comes, to find another process. */
  close(): void {
    this.#isClosed = true;
    for (const socket of this.passing) socket.refuse(new Moved());
  }

  /** @throws `bad_option` for a region that does not exist. */
  #accept(
    roomId: string,
    caller: Caller<undefined>,
    read: (first: Uint8Array | string) => Destination,
  ): Accept {
    const { options } = this.#parts;
    const region = regionOf(caller.request) || (this.#parts.region ?? "");
    return (socket) => {
      const waiting = new WaitingSocket(socket);
      this.passing.add(waiting);
      waiting.first
        .then((first) => this.#route(waiting, caller, region, read(first)))
        .catch((thrown) => {
          this.passing.delete(waiting);
          if (waiting.isClosed) return;
          const error = refusalOf(options, roomId, thrown);
          const { code, message } = error;
          writeLog(options, { level: "info", event: "socket_closed", roomId, code, message });
          waiting.refuse(error);
        });
      return {
        received: waiting.received,
        closed: () => {
          this.passing.delete(waiting);
          waiting.closed();
        },
      };
    };
  }

  #route(
    waiting: WaitingSocket,
    caller: Caller<undefined>,
    region: string,
    { target, version, urlAt }: Destination,
  ): Promise<void> {
    const { router, owned, peers } = this.#parts;
    if (this.#isClosed) throw new Moved();
    const enter = (entrance: Entrance): void => {
      try {
        const { socket, waitedMs, isClosed } = waiting;
        if (isClosed) entrance.cancel();
        else waiting.handTo(entrance.accept(socket, { caller, region, waitedMs }));
      } catch (thrown) {
        entrance.cancel();
        throw thrown;
      }
    };
    return router.deliver({
      target,
      wish: { version, region: (target.kind === "queue" && target.region) || region },
      prefersHere: new URL(caller.request.url).searchParams.get(ROUTE) === "here",
      isAbandoned: () => waiting.isClosed,
      here: async () => {
        enter(await owned.enter(target));
        this.passing.delete(waiting);
      },
      async there(owner) {
        const entrance = await peers.enter(owner, target);
        const url = urlAt?.(owner);
        if (!url) return enter(entrance);
        // Only once the owner has answered: a page that is sent to a dead one asks to be forwarded for good.
        entrance.cancel();
        waiting.refuse(new Moved(url));
      },
    });
  }
}
