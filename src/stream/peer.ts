import { type Bytes, malformed } from "../base/bytes.ts";
import { fail, RollroomError } from "../base/error.ts";
import { TokenBucket } from "../base/token-bucket.ts";
import { BEAT, beatAsBytes } from "../protocol/beat.ts";
import { CLOSE_FINAL, CLOSE_NORMAL, CLOSE_PASSING, isPassing } from "../protocol/closing.ts";
import {
  type Answer,
  encodeAsleep,
  encodeError,
  encodePong,
  prefixFrames,
} from "../protocol/downstream.ts";
import { COMMAND_BYTES_PER_MS, RESTING_SILENCE_MS, SILENCE_MS } from "../protocol/limits.ts";
import {
  CONFIRM,
  decodeUpstream,
  HELLO,
  type Hello,
  INPUT,
  REPAIR,
  SNAPSHOT_REQUEST,
  type Upstream,
} from "../protocol/upstream.ts";
import {
  AUTHORIZE_TIMEOUT_MS,
  BURST_MS,
  HELLO_TIMEOUT_MS,
  SNAPSHOT_REQUESTS_PER_MINUTE,
  SPARE_MESSAGES_PER_SECOND,
} from "./limits.ts";
import type { KeptSocket, Socket } from "./transport.ts";

/** Counters that all the peers of a room or a relay add to. */
export interface Traffic {
  snapshotsSent: number;
  bytesSent: number;
  bytesReceived: number;
  messagesReceived: number;
}

/** Sends the error and closes. A close reason holds only 123 bytes, so the message goes first. */
export function refuse(socket: Socket, error: RollroomError): void {
  socket.send(encodeError(error));
  socket.close(isPassing(error.code) ? CLOSE_PASSING : CLOSE_FINAL, error.code);
}

/** One socket: what it may send, how long it may be silent, and what waits to be sent to it. */
export class Peer {
  hello: Hello | undefined;
  helloAtMs = 0;
  heardAtMs: number;
  /** The frame that the client last said it has, in an acknowledgement or a repair. */
  reportedFrame = 0;
  admitted = false;
  closed = false;
  /** It was told that the match sleeps, and only beats. */
  resting = false;
  /** Why this end closed the socket. */
  error: RollroomError | undefined;
  /** An EARLY message that goes within the next frames. */
  early: Bytes | undefined;
  readonly openedAtMs: number;
  readonly traffic: Traffic;
  readonly #socket: Socket;
  readonly #messages: TokenBucket;
  readonly #bytes: TokenBucket;
  readonly #snapshots = new TokenBucket(SNAPSHOT_REQUESTS_PER_MINUTE / 60_000, 60_000);
  /** Of the last input or confirmation, from which the next counts its own. */
  #lastFrame = 0;
  readonly #answers: Answer[] = [];
  /** A ping that waits for frames: the match's time at its arrival, and this peer's. */
  #ping: { readonly timeMs: number; readonly atMs: number } | undefined;
  /** Frames have ended its rest, and it has yet to show that it is still there. */
  #isInDoubt = false;

  constructor(socket: Socket, tickRate: number, traffic: Traffic, nowMs: number) {
    this.#socket = socket;
    this.traffic = traffic;
    this.#messages = new TokenBucket((tickRate + SPARE_MESSAGES_PER_SECOND) / 1000, BURST_MS);
    // The second term pays for inputs with every field set on every frame.
    this.#bytes = new TokenBucket(2 * COMMAND_BYTES_PER_MS + tickRate / 4, BURST_MS);
    this.openedAtMs = this.heardAtMs = nowMs;
  }

  /** When the socket is given up, unless something happens first. */
  get deadlineMs(): number {
    if (this.resting) return this.#socket.keep ? Infinity : this.heardAtMs + RESTING_SILENCE_MS;
    if (this.admitted) return this.heardAtMs + SILENCE_MS;
    return this.hello ? this.helloAtMs + AUTHORIZE_TIMEOUT_MS : this.heardAtMs + HELLO_TIMEOUT_MS;
  }

  get spectates(): boolean {
    return this.hello?.role === "spectator";
  }

  get unsentBytes(): number {
    return this.#socket.unsentBytes();
  }

  get timeout(): RollroomError {
    const why = this.admitted
      ? `Nothing was heard from the client for ${this.resting ? RESTING_SILENCE_MS : SILENCE_MS} ms.`
      : this.hello
        ? `The server's authorize did not answer within ${AUTHORIZE_TIMEOUT_MS} ms.`
        : `The socket said no hello within ${HELLO_TIMEOUT_MS} ms.`;
    return new RollroomError("timeout", why);
  }

  /** @throws if the message is junk, out of turn, or one too many. */
  read(data: Uint8Array | string, nowMs: number): Upstream {
    this.traffic.messagesReceived++;
    this.traffic.bytesReceived += data.length;
    const message = decodeUpstream(beatAsBytes(data), this.#lastFrame);
    if (!(this.#messages.spend(1, nowMs) && this.#bytes.spend(data.length, nowMs))) {
      fail("rate_limited", "The client sent more than a player can. See docs/errors.md#limits.");
    }
    const wantsSnapshot = message.type === REPAIR || message.type === SNAPSHOT_REQUEST;
    if (wantsSnapshot && !this.#snapshots.spend(1, nowMs)) {
      fail(
        "rate_limited",
        `The client asked for over ${SNAPSHOT_REQUESTS_PER_MINUTE} snapshots a minute.`,
      );
    }
    if ((message.type === HELLO) === !!this.hello) malformed("a hello comes first, and only once");
    if (message.type === HELLO) {
      this.hello = message.hello;
      this.helloAtMs = nowMs;
    }
    if (message.type === INPUT || message.type === CONFIRM) this.#lastFrame = message.frame;
    if (message.type === REPAIR) this.reportedFrame = message.frame;
    if ("receivedFrame" in message) this.reportedFrame = message.receivedFrame;
    if (message.type !== BEAT) this.#endRest();
    this.#isInDoubt = false;
    this.heardAtMs = nowMs;
    return message;
  }

  get mayRest(): boolean {
    return !(this.resting || this.#isInDoubt || this.closed);
  }

  /** Tells the client that no frame is coming. `timeMs` is the match's. */
  rest(timeMs: number, nowMs: number, kept?: Omit<KeptSocket, "lastFrame">): void {
    // The socket may outlive this peer, and its client would pair each later pong with the wrong ping.
    this.#sendWaitingPong(nowMs);
    this.resting = true;
    this.send(encodeAsleep(timeMs));
    if (kept) this.#socket.keep?.({ ...kept, lastFrame: this.#lastFrame });
  }

  /** Carries on from an earlier peer of the same socket. */
  restAgain({ lastFrame }: KeptSocket): void {
    this.resting = true;
    this.#lastFrame = lastFrame;
  }

  send(bytes: Bytes): void {
    if (this.closed) return;
    this.traffic.bytesSent += bytes.length;
    this.#socket.send(bytes);
  }

  /** Answers the oldest unanswered input, along with the next frames. */
  answer(answer: Answer): void {
    this.#answers.push(answer);
  }

  /**
   * Answers the ping that has just been read. `timeMs` is the match's. With `mayWait` the answer goes
   * with the next frames, which saves a message, or else ahead of the next answer.
   */
  pong(timeMs: number, mayWait: boolean): void {
    const atMs = this.heardAtMs;
    this.#sendWaitingPong(atMs);
    if (mayWait) this.#ping = { timeMs, atMs };
    else this.send(encodePong(timeMs));
  }

  /** `frames` is a FRAMES message, which other peers are sent too. */
  sendFrames(frames: Bytes, nowMs: number): void {
    if (this.resting) {
      this.#endRest();
      this.#isInDoubt = true;
      this.heardAtMs = nowMs;
    }
    const ping = this.#ping;
    if (!(this.#answers.length || this.early || ping)) {
      this.send(frames);
      return;
    }
    const pong = ping && { timeMs: ping.timeMs, heldMs: nowMs - ping.atMs };
    this.send(prefixFrames(frames, this.#answers, this.early, pong));
    this.#answers.length = 0;
    this.early = this.#ping = undefined;
  }

  close(error?: RollroomError): void {
    if (this.closed) return;
    this.closed = true;
    this.error = error;
    if (this.resting) this.#socket.keep?.(null);
    if (error) refuse(this.#socket, error);
    else this.#socket.close(CLOSE_NORMAL, "");
  }

  #sendWaitingPong(nowMs: number): void {
    if (this.#ping) this.send(encodePong(this.#ping.timeMs, nowMs - this.#ping.atMs));
    this.#ping = undefined;
  }

  #endRest(): void {
    if (this.resting) this.#socket.keep?.(null);
    this.resting = false;
  }
}
