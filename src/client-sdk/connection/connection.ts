import { type Backoff, backoffMs } from "../../base/backoff.ts";
import type { Bytes } from "../../base/bytes.ts";
import { RollroomError } from "../../base/error.ts";
import { Beats, encodeBeat } from "../../protocol/beat.ts";
import { isPassing, Moved } from "../../protocol/closing.ts";
import { DEPLOY_WAIT_MS, isAheadOfDeploy } from "../../protocol/identity.ts";
import { HEARTBEAT_MS, QUIET_MS, RECONNECT_FOR_MS, SILENCE_MS } from "../../protocol/limits.ts";
import {
  encodeConfirm,
  encodeInput,
  encodePing,
  type InputMessage,
  type Progress,
} from "../../protocol/upstream.ts";
import type { ClientSocket, Route } from "../../stream/transport.ts";
import { Pings } from "./pings.ts";

/** All that a client asks of its platform. No method may call back before it returns. */
export interface ClientPort {
  /** Opens a socket, which reports to the client's `opened`, `receive` and `lost`. */
  connect(route: Route): void;
  send(bytes: Bytes): void;
  /** Closes the socket. Nothing more is reported of it. */
  disconnect(): void;
  /** What the socket has to add to the client's. */
  stats?(): ClientSocket["stats"];
  /** The user's code has brought the client's deadline forward. */
  deadlineMoved(): void;
  random(): number;
  /** For `view`, which users call with no time, and to see how long a tick took. */
  now(): number;
}

/** A first join waits longer than a reconnect: the room may have to be created far away. */
const JOIN_TIMEOUT_MS = 10_000;
/** Short, so that players are back within two seconds of their server. */
const BACKOFF: Backoff = { firstMs: 50, maxMs: 1000 };
/** In a row. A failover and the way to the new owner take two. */
const MAX_MOVES = 5;
const DEAD_ENDS = ["unreachable", "timeout", "origin_refused", "unauthorized"];
const RTT_SAMPLES = 5;

/** Keeps a socket to the room: heartbeats, noticing silence, and trying again with backoff. */
export class Connection {
  /** Sockets asked for so far. */
  attempt = 0;
  /** Whether the client has ever got in. Until then, only a deploy is waited for. */
  joined = false;
  rttMs = 0;
  bytesSent = 0;
  bytesReceived = 0;
  readonly #port: ClientPort;
  readonly #receivedFrame: () => number;
  readonly #heartbeatMs: number;
  #isOpen = false;
  #heardAtMs = 0;
  #pings = new Pings(0, 0);
  /** Set while the match sleeps, in place of pings. */
  #beats: Beats | undefined;
  /** Of this socket's last input or confirmation, from which the next counts its own. */
  #lastFrame = 0;
  /** Null while there is a socket. */
  #retryAtMs: number | null = 0;
  #route: Route = {};
  #moves = 0;
  #failures = 0;
  #failedAtMs = 0;
  #triedForMs = 0;
  #rtts: number[] = [];

  /** `receivedFrame` gives the newest frame that has come, for acknowledgements. */
  constructor(port: ClientPort, receivedFrame: () => number, maxSilenceMs = QUIET_MS) {
    // So that a heartbeat may come two periods late before the player counts as gone.
    this.#heartbeatMs = Math.min(HEARTBEAT_MS, maxSilenceMs / 3);
    this.#port = port;
    this.#receivedFrame = receivedFrame;
  }

  get deadlineMs(): number {
    return this.#retryAtMs ?? Math.min(this.#silentAtMs, this.#heartbeatAtMs);
  }

  get resting(): boolean {
    return !!this.#beats;
  }

  get #heartbeatAtMs(): number {
    return this.#isOpen ? (this.#beats?.dueAtMs ?? this.#pings.heartbeatAtMs) : Infinity;
  }

  get #silentAtMs(): number {
    if (this.#beats) return this.#beats.silentAtMs;
    return this.#heardAtMs + (this.joined ? SILENCE_MS : JOIN_TIMEOUT_MS);
  }

  /** Returns false if the socket has been silent for too long. */
  tick(nowMs: number): boolean {
    if (this.#retryAtMs === null) {
      if (nowMs >= this.#silentAtMs) return false;
    } else if (nowMs >= this.#retryAtMs) {
      this.#retryAtMs = null;
      this.#heardAtMs = nowMs;
      this.attempt++;
      this.#port.connect(this.#route);
    }
    if (this.#beats?.isDue(nowMs)) this.#write(encodeBeat());
    if (nowMs >= this.#heartbeatAtMs) {
      this.#pings.sending(nowMs, true);
      this.send(encodePing(this.#receivedFrame()));
    }
    return true;
  }

  opened(nowMs: number): void {
    this.#isOpen = true;
    this.#heardAtMs = nowMs;
    this.#pings = new Pings(nowMs, this.#heartbeatMs);
    this.#lastFrame = 0;
  }

  heard(bytes: number, nowMs: number): void {
    this.bytesReceived += bytes;
    this.#heardAtMs = nowMs;
    this.#beats?.heard();
  }

  /** Beats until frames come, or there is something to send. */
  rest(nowMs: number): void {
    this.#beats ??= new Beats(nowMs);
  }

  /** The room waits to hear at once that the client is still there. */
  endRest(): void {
    if (!this.#beats) return;
    this.#beats = undefined;
    this.#heardAtMs = this.#pings.heartbeatAtMs = this.#port.now();
    this.deadlineMoved();
  }

  deadlineMoved(): void {
    this.#port.deadlineMoved();
  }

  /** The client is in the room. */
  established(nowMs: number): void {
    this.joined = true;
    this.#failures = this.#moves = 0;
    this.#rtts = [];
    this.#pings.heartbeatAtMs = nowMs;
  }

  /** A pong has come. Returns when its ping was sent. */
  ponged(): number {
    return this.#pings.answered();
  }

  measured(rttMs: number): void {
    this.#rtts = [rttMs, ...this.#rtts].slice(0, RTT_SAMPLES);
    this.rttMs = Float64Array.from(this.#rtts).sort()[(this.#rtts.length - 1) >> 1] as number;
  }

  send(bytes: Bytes): void {
    this.endRest();
    this.#write(bytes);
  }

  sendInput(input: InputMessage): void {
    this.send(encodeInput({ ...input, ...this.#progressTo(input.frame) }, this.#lastFrame));
    this.#lastFrame = input.frame;
  }

  /** The player has no more input up to `frame`. */
  sendConfirm(frame: number): void {
    this.send(encodeConfirm(this.#progressTo(frame), this.#lastFrame));
    this.#lastFrame = frame;
  }

  close(): void {
    this.#beats = undefined;
    this.#isOpen = false;
    this.#port.disconnect();
  }

  /** Drops the socket and plans the next. Returns the final error if there is to be none. */
  fail(error: RollroomError, nowMs: number): RollroomError | undefined {
    this.close();
    const { url, forwards } = this.#route;
    const isMoved = error instanceof Moved;
    // The process that the page was sent to may be out of its reach, or not know its origin or cookies.
    const isDeadEnd = !!(url && this.#moves && DEAD_ENDS.includes(error.code));
    this.#route = { url: isMoved ? error.url : "", forwards: forwards || isDeadEnd };
    if ((isMoved || isDeadEnd) && this.#moves++ < MAX_MOVES) {
      this.#retryAtMs = nowMs;
      return undefined;
    }
    const isEarly = isAheadOfDeploy(error);
    // A first join that has failed before is waiting for a deploy, which may restart the server.
    if (!(isEarly || ((this.joined || this.#failures) && isPassing(error.code)))) return error;
    // Time that the machine spent asleep was not spent trying.
    const tookMs = Math.min(nowMs - this.#failedAtMs, SILENCE_MS + BACKOFF.maxMs);
    this.#triedForMs = this.#failures && this.#triedForMs + tookMs;
    this.#failedAtMs = nowMs;
    if (isEarly || !this.joined) {
      if (this.#triedForMs > DEPLOY_WAIT_MS) return error;
    } else if (this.#triedForMs > RECONNECT_FOR_MS) {
      return new RollroomError("connection_lost", `Gave up reconnecting. ${error.message}`);
    }
    this.#retryAtMs = nowMs + backoffMs(BACKOFF, this.#failures++, () => this.#port.random());
    return undefined;
  }

  #write(bytes: Bytes): void {
    if (!this.#isOpen) return;
    this.bytesSent += bytes.length;
    this.#port.send(bytes);
  }

  #progressTo(frame: number): Progress {
    // The tick may have predicted since it read the clock, and that is no part of a round trip.
    const pings = this.#pings.sending(this.#port.now());
    return { frame, receivedFrame: this.#receivedFrame(), pings };
  }
}
