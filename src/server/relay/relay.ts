import { malformed } from "../../base/bytes.ts";
import { RollroomError } from "../../base/error.ts";
import { BEAT, beatAsBytes, encodeBeat } from "../../protocol/beat.ts";
import { encodePong } from "../../protocol/downstream.ts";
import { HEARTBEAT_MS } from "../../protocol/limits.ts";
import {
  DIAGNOSIS,
  HELLO,
  type Hello,
  LEAVE,
  PING,
  REPAIR,
  SNAPSHOT_REQUEST,
} from "../../protocol/upstream.ts";
import { noFigures } from "../../room/figures.ts";
import { Peer } from "../../stream/peer.ts";
import type { Socket, SocketHandlers } from "../../stream/transport.ts";
import { refusing } from "../http/web-socket.ts";
import type { Readings } from "../log/readings.ts";
import { proxyPlayer } from "./player-proxy.ts";
import { SharedStream } from "./shared-stream.ts";
import { type Upstream, type UpstreamEvents, upstreamLost } from "./upstream.ts";

const now = (): number => performance.now();

interface Client {
  readonly peer: Peer;
  readonly socket: Socket;
  readonly roomId: string;
  readonly request: Request;
  /** A player's way to the room. */
  proxy?: SocketHandlers;
  /** A spectator's. */
  shared?: SharedStream;
}

/** Sorts sockets by their hello: players pass through, and spectators join their room's shared stream. */
export class Relay {
  readonly #upstream: Upstream;
  readonly #maxSockets: number;
  readonly #clients = new Set<Client>();
  readonly #shared = new Map<string, SharedStream>();
  readonly #figures = noFigures();
  readonly #heartbeat = setInterval(() => this.#tick(), HEARTBEAT_MS);
  #closed = false;

  constructor(upstream: Upstream, maxSockets: number) {
    this.#upstream = upstream;
    this.#maxSockets = maxSockets;
  }

  /** docs/operating.md lists these for users. */
  get readings(): Readings {
    const players = [...this.#clients].filter(({ proxy, peer }) => proxy && peer.hello);
    const spectators = [...this.#clients].filter(({ shared }) => shared);
    const rooms = new Set([...players, ...spectators].map(({ roomId }) => roomId));
    return {
      rooms: ["Rooms that the relay has clients of.", rooms.size],
      players: ["Players who pass through.", players.length],
      spectators: ["Spectators who are connected.", spectators.length],
      snapshots_sent_total: ["Snapshots sent to spectators.", this.#figures.snapshotsSent],
      upstream_up: [
        "1 if the last try to reach the upstream worked.",
        +this.#upstream.reachability.isUp,
      ],
    };
  }

  /** A socket with a `queueUrl` is for that queue upstream, and has no room yet. */
  connect(socket: Socket, roomId: string, request: Request, queueUrl?: string): SocketHandlers {
    if (this.#closed)
      return refusing(new RollroomError("restarting", "The relay is restarting."))(socket);
    if (this.#clients.size >= this.#maxSockets) {
      const why = `The relay has its ${this.#maxSockets} sockets. Try again, or raise maxSockets.`;
      return refusing(new RollroomError("server_full", why))(socket);
    }
    const client: Client = {
      peer: new Peer(socket, 0, this.#figures, now()),
      socket,
      roomId,
      request,
    };
    this.#clients.add(client);
    if (queueUrl) {
      client.proxy = proxyPlayer(socket, [], (events) =>
        this.#upstream.open(queueUrl, request, events),
      );
    }
    return {
      received: (data) => {
        try {
          if (client.proxy) client.proxy.received(beatAsBytes(data));
          else if (!client.peer.closed) this.#receive(client, data);
        } catch (thrown) {
          this.#dismiss(client, thrown);
        }
      },
      closed: () => this.#dismiss(client),
    };
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#heartbeat);
    const error = new RollroomError("restarting", "The relay is restarting.");
    for (const client of this.#clients) this.#dismiss(client, error);
  }

  #receive(client: Client, data: Uint8Array | string): void {
    const { peer, shared } = client;
    const message = peer.read(data, now());
    if (message.type === HELLO && message.hello.role === "player") {
      client.proxy = proxyPlayer(
        client.socket,
        [new Uint8Array(data as Uint8Array)],
        this.#dial(client),
      );
    } else if (message.type === HELLO) {
      this.#watch(client, message.hello).catch((thrown) => this.#dismiss(client, thrown));
    } else if (message.type === PING) {
      shared?.stream.acknowledge(peer, message.receivedFrame);
      peer.send(encodePong(0));
    } else if (message.type === REPAIR || message.type === SNAPSHOT_REQUEST) {
      shared?.stream.sendSnapshot(peer, now());
    } else if (message.type === BEAT) {
      peer.send(encodeBeat());
    } else if (message.type === LEAVE) {
      this.#dismiss(client);
    } else if (message.type !== DIAGNOSIS) {
      malformed("an input from a spectator");
    }
    shared?.stream.restIfAsleep(peer, now());
  }

  async #watch(
    client: Client,
    { token, simulation, name, version, fingerprint, noCreate }: Hello,
  ): Promise<void> {
    const { peer, roomId, request } = client;
    await this.#upstream.authorizeWatch(roomId, request, token, !noCreate);
    if (peer.closed) return;
    // The room judges the first hello of each build of the page, and so all that are like it.
    const key = JSON.stringify([roomId, simulation, name, version, fingerprint]);
    const known = this.#shared.get(key);
    client.shared = known && !known.closed ? known : new SharedStream();
    this.#shared.set(key, client.shared);
    peer.admitted = true;
    client.shared.add(peer, this.#dial(client));
  }

  #dial({ roomId, request }: Client): (events: UpstreamEvents) => Socket {
    return (events) => this.#upstream.connect(roomId, request, events);
  }

  #dismiss(client: Client, thrown?: unknown): void {
    if (!this.#clients.delete(client)) return;
    client.peer.close(
      !thrown || thrown instanceof RollroomError ? (thrown as RollroomError) : upstreamLost(),
    );
    client.proxy?.closed();
    client.shared?.remove(client.peer);
  }

  #tick(): void {
    const nowMs = now();
    for (const client of this.#clients) {
      const { peer, proxy } = client;
      if (peer.closed) this.#dismiss(client);
      else if (!proxy && nowMs >= peer.deadlineMs) this.#dismiss(client, peer.timeout);
    }
    for (const [key, shared] of this.#shared) {
      if (shared.closed) this.#shared.delete(key);
      else shared.tick(nowMs);
    }
  }
}
