import { malformed } from "../../base/bytes.ts";
import { RollroomError } from "../../base/error.ts";
import { encodePong } from "../../protocol/downstream.ts";
import { HEARTBEAT_MS } from "../../protocol/limits.ts";
import { DIAGNOSIS, HELLO, type Hello, LEAVE, PING, REPAIR } from "../../protocol/upstream.ts";
import { noFigures } from "../../room/figures.ts";
import type { Socket } from "../../room/port.ts";
import { Peer } from "../../stream/peer.ts";
import { now } from "../process/scheduler.ts";
import { refusing, type SocketHandlers } from "../upgrade.ts";
import { Channel } from "./channel.ts";
import { openPassage } from "./player-proxy.ts";
import { type Upstream, type UpstreamEvents, upstreamLost } from "./upstream.ts";

interface Visitor {
  readonly peer: Peer;
  readonly socket: Socket;
  readonly roomId: string;
  readonly request: Request;
  /** A player's way to the room. */
  passage?: SocketHandlers;
  /** A spectator's. */
  channel?: Channel;
}

/** Sorts sockets by their hello: players pass through, and spectators join their room's channel. */
export class Relay {
  readonly #upstream: Upstream;
  readonly #maxSockets: number;
  readonly #visitors = new Set<Visitor>();
  readonly #channels = new Map<string, Channel>();
  readonly #figures = noFigures();
  readonly #heartbeat = setInterval(() => this.#tick(), HEARTBEAT_MS);
  #closed = false;

  constructor(upstream: Upstream, maxSockets: number) {
    this.#upstream = upstream;
    this.#maxSockets = maxSockets;
  }

  connect(socket: Socket, roomId: string, request: Request): SocketHandlers {
    if (this.#closed)
      return refusing(new RollroomError("restarting", "The relay is restarting."))(socket);
    if (this.#visitors.size >= this.#maxSockets) {
      const why = `The relay has its ${this.#maxSockets} sockets. Try again, or raise maxSockets.`;
      return refusing(new RollroomError("server_full", why))(socket);
    }
    const visitor: Visitor = {
      peer: new Peer(socket, 0, this.#figures, now()),
      socket,
      roomId,
      request,
    };
    this.#visitors.add(visitor);
    return {
      received: (data) => {
        try {
          if (visitor.passage) visitor.passage.received(data);
          else if (!visitor.peer.closed) this.#receive(visitor, data);
        } catch (thrown) {
          this.#dismiss(visitor, thrown);
        }
      },
      closed: () => this.#dismiss(visitor),
    };
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#heartbeat);
    const error = new RollroomError("restarting", "The relay is restarting.");
    for (const visitor of this.#visitors) this.#dismiss(visitor, error);
  }

  #receive(visitor: Visitor, data: Uint8Array | string): void {
    const { peer, channel } = visitor;
    const message = peer.read(data, now());
    if (message.type === HELLO && message.hello.role === "player") {
      visitor.passage = openPassage(
        visitor.socket,
        new Uint8Array(data as Uint8Array),
        this.#dial(visitor),
      );
    } else if (message.type === HELLO) {
      this.#watch(visitor, message.hello).catch((thrown) => this.#dismiss(visitor, thrown));
    } else if (message.type === PING) {
      channel?.feed.viewers.get(peer)?.acknowledge(message.frame);
      peer.send(encodePong(message.sentMs, 0));
    } else if (message.type === REPAIR) {
      channel?.feed.repair(peer, now());
    } else if (message.type === LEAVE) {
      this.#dismiss(visitor);
    } else if (message.type !== DIAGNOSIS) {
      malformed("an input from a spectator");
    }
  }

  async #watch(
    visitor: Visitor,
    { token, simulation, name, version, fingerprint }: Hello,
  ): Promise<void> {
    const { peer, roomId, request } = visitor;
    await this.#upstream.authorizeWatch(roomId, request, token);
    if (peer.closed) return;
    // The room judges the first hello of each build of the page, and so all that are like it.
    const key = JSON.stringify([roomId, simulation, name, version, fingerprint]);
    const known = this.#channels.get(key);
    visitor.channel = known && !known.closed ? known : new Channel();
    this.#channels.set(key, visitor.channel);
    peer.admitted = true;
    visitor.channel.add(peer, this.#dial(visitor));
  }

  #dial({ roomId, request }: Visitor): (events: UpstreamEvents) => Socket {
    return (events) => this.#upstream.connect(roomId, request, events);
  }

  #dismiss(visitor: Visitor, thrown?: unknown): void {
    if (!this.#visitors.delete(visitor)) return;
    visitor.peer.close(
      !thrown || thrown instanceof RollroomError ? (thrown as RollroomError) : upstreamLost(),
    );
    visitor.passage?.closed();
    visitor.channel?.remove(visitor.peer);
  }

  #tick(): void {
    const nowMs = now();
    for (const visitor of this.#visitors) {
      const { peer, passage } = visitor;
      if (peer.closed) this.#dismiss(visitor);
      else if (!passage && nowMs >= peer.deadlineMs) this.#dismiss(visitor, peer.timeout);
    }
    for (const [key, channel] of this.#channels) {
      if (channel.closed) this.#channels.delete(key);
      else channel.tick(nowMs);
    }
  }
}
