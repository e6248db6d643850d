import { RollroomError } from "../../base/error.ts";
import { Beats, encodeBeat } from "../../protocol/beat.ts";
import { CLOSE_NORMAL } from "../../protocol/closing.ts";
import { SILENCE_MS } from "../../protocol/limits.ts";
import {
  encodeHello,
  encodePing,
  encodeSnapshotRequest,
  type Hello,
} from "../../protocol/upstream.ts";
import { AUTHORIZE_TIMEOUT_MS } from "../../stream/limits.ts";
import type { Peer } from "../../stream/peer.ts";
import type { Socket } from "../../stream/transport.ts";
import { RelayedStream } from "./relayed-stream.ts";
import { type UpstreamEvents, upstreamLost } from "./upstream.ts";

/** Such a refusal of one spectator's hello says nothing of the next one's. */
const REFUSALS_OF_ONE = [
  "unauthorized",
  "origin_refused",
  "banned",
  "kicked",
  "room_ended",
  "room_not_found",
];

type Dial = (events: UpstreamEvents) => Socket;

/** A relayed stream and the upstream socket that fills it, opened in the name of one of its spectators. */
export class SharedStream {
  readonly stream = new RelayedStream();
  closed = false;
  /** Spectators in whose name the socket could be opened, until the stream has begun. */
  readonly #sponsors = new Map<Peer, Dial>();
  #socket: Socket | undefined;
  #isOpen = false;
  #heardAtMs = 0;
  /** Set while the match sleeps. */
  #beats: Beats | undefined;

  add(peer: Peer, dial: Dial): void {
    this.stream.add(peer, performance.now());
    if (!this.stream.live) this.#sponsors.set(peer, dial);
    if (!this.#socket) this.#connect(peer, dial);
  }

  remove(peer: Peer): void {
    this.#sponsors.delete(peer);
    this.stream.remove(peer);
    if (!this.stream.spectators.size) this.close();
  }

  /** Once a heartbeat. */
  tick(nowMs: number): void {
    if (this.#beats) {
      if (nowMs >= this.#beats.silentAtMs) this.close(upstreamLost());
      else if (this.#beats.isDue(nowMs)) this.#socket?.send(encodeBeat());
    } else if (nowMs - this.#heardAtMs > (this.stream.live ? SILENCE_MS : AUTHORIZE_TIMEOUT_MS)) {
      this.close(upstreamLost());
    } else if (this.#isOpen) {
      this.#socket?.send(encodePing(this.stream.frame));
      if (this.stream.shouldRenew(nowMs)) this.#socket?.send(encodeSnapshotRequest());
    }
  }

  /** Spectators that are sent away reconnect, and the first of them opens a new stream. */
  close(error?: RollroomError): void {
    this.closed = true;
    this.#socket?.close(CLOSE_NORMAL, "");
    this.#socket = undefined;
    for (const peer of this.stream.spectators) peer.close(error);
  }

  #connect(sponsor: Peer, dial: Dial): void {
    this.#heardAtMs = performance.now();
    this.#isOpen = false;
    const socket: Socket = dial({
      opened: () => {
        this.#isOpen = true;
        // The sponsor lends its token and its build, but not its identity: the room closes the old
        // socket of a spectator who comes back. The relay holds no frame, payload or chat.
        const own = {
          secret: crypto.randomUUID(),
          epoch: 0,
          payloadId: undefined,
          heard: undefined,
          relays: true,
        };
        socket.send(encodeHello({ ...(sponsor.hello as Hello), ...own }));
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
    this.#heardAtMs = performance.now();
    try {
      if (typeof data === "string") throw upstreamLost();
      this.stream.receive(data, this.#heardAtMs);
      if (this.stream.live) this.#sponsors.clear();
      this.#beats = this.stream.asleep ? (this.#beats ?? new Beats(this.#heardAtMs)) : undefined;
      this.#beats?.heard();
    } catch (thrown) {
      const error = thrown instanceof RollroomError ? thrown : upstreamLost();
      this.#sponsors.delete(sponsor);
      const [next] = this.#sponsors;
      if (next && REFUSALS_OF_ONE.includes(error.code)) {
        sponsor.close(error);
        this.#socket?.close(CLOSE_NORMAL, "");
        this.#connect(...next);
      } else {
        this.close(error);
      }
    }
  }
}
