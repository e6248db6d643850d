import { RollroomError } from "../../base/error.ts";
import { CLOSE_NORMAL } from "../../protocol/closing.ts";
import { SILENCE_MS } from "../../protocol/limits.ts";
import { encodeHello, encodePing, encodeRepair, type Hello } from "../../protocol/upstream.ts";
import { AUTHORIZE_TIMEOUT_MS } from "../../room/limits.ts";
import type { Socket } from "../../room/port.ts";
import type { Peer } from "../../stream/peer.ts";
import { now } from "../process/scheduler.ts";
import { Feed } from "./relayed-stream.ts";
import { type UpstreamEvents, upstreamLost } from "./upstream.ts";

type Connect = (events: UpstreamEvents) => Socket;

/** A feed and the upstream socket that fills it, opened in the name of one of its spectators. */
export class Channel {
  readonly feed = new Feed();
  closed = false;
  /** Spectators in whose name the socket could be opened, until the stream has begun. */
  readonly #sponsors = new Map<Peer, Connect>();
  #socket: Socket | undefined;
  #isOpen = false;
  #heardAtMs = 0;

  add(peer: Peer, connect: Connect): void {
    this.feed.add(peer, now());
    if (!this.feed.live) this.#sponsors.set(peer, connect);
    if (!this.#socket) this.#connect(peer, connect);
  }

  remove(peer: Peer): void {
    this.#sponsors.delete(peer);
    this.feed.viewers.delete(peer);
    if (!this.feed.viewers.size) this.close();
  }

  /** Once a heartbeat. */
  tick(nowMs: number): void {
    if (nowMs - this.#heardAtMs > (this.feed.live ? SILENCE_MS : AUTHORIZE_TIMEOUT_MS)) {
      this.close(upstreamLost());
    } else if (this.#isOpen) {
      this.#socket?.send(encodePing(0, this.feed.head));
      if (this.feed.shouldRenew(nowMs)) this.#socket?.send(encodeRepair(0));
    }
  }

  /** Spectators that are sent away reconnect, and the first of them opens a new channel. */
  close(error?: RollroomError): void {
    this.closed = true;
    this.#socket?.close(CLOSE_NORMAL, "");
    this.#socket = undefined;
    for (const peer of this.feed.viewers.keys()) peer.close(error);
  }

  #connect(sponsor: Peer, connect: Connect): void {
    this.#heardAtMs = now();
    this.#isOpen = false;
    const socket: Socket = connect({
      opened: () => {
        this.#isOpen = true;
        // With no frame of its own to go on from, so that the room sends a snapshot.
        socket.send(encodeHello({ ...(sponsor.hello as Hello), epoch: 0 }));
      },
      received: (data) => {
        if (this.#socket === socket) this.#receive(data, sponsor);
      },
      closed: (code) => {
        if (this.#socket === socket) this.close(code === CLOSE_NORMAL ? undefined : upstreamLost());
      },
    });
    this.#socket = socket;
  }

  #receive(data: Uint8Array | string, sponsor: Peer): void {
    this.#heardAtMs = now();
    try {
      if (typeof data === "string") throw upstreamLost();
      this.feed.receive(data, this.#heardAtMs);
      if (this.feed.live) this.#sponsors.clear();
    } catch (thrown) {
      const error = thrown instanceof RollroomError ? thrown : upstreamLost();
      this.#sponsors.delete(sponsor);
      const [next] = this.#sponsors;
      // A refusal of one spectator's hello says nothing of the next one's.
      if (
        next &&
        ["unauthorized", "origin_refused", "room_ended", "room_not_found"].includes(error.code)
      ) {
        sponsor.close(error);
        this.#socket?.close(CLOSE_NORMAL, "");
        this.#connect(...next);
      } else {
        this.close(error);
      }
    }
  }
}
