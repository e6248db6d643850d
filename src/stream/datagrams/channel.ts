import type { Bytes } from "../../base/bytes.ts";
import {
  ACK_DELAY_MS,
  FIRST_HOLD_OFF_MS,
  HEAVY_LOSS,
  MAX_DATAGRAM_BYTES,
  MAX_HOLD_OFF_MS,
  PATH_SILENCE_MS,
  PROBE_MS,
  SESSION_SILENCE_MS,
  STEADY_MS,
  UNACKNOWLEDGED_MS,
} from "./limits.ts";
import { Path } from "./path.ts";
import { Repeater } from "./repeater.ts";
import { Sequencer } from "./sequencer.ts";
import type { Session } from "./session.ts";
import {
  decodeDatagram,
  decodeResume,
  encodeDatagram,
  encodeResume,
  encodeStreamed,
  HEADER_BYTES,
  MESSAGE_HEADER_BYTES,
  StreamDecoder,
} from "./wire.ts";

const ROOM_BYTES = MAX_DATAGRAM_BYTES - HEADER_BYTES;

export interface ChannelOptions {
  /** The longest time between a message's early copies. */
  readonly repeatMs: number;
  /** Bounds one message on the stream, and all that waits for an earlier message. */
  readonly maxHeldBytes: number;
  sendOnSocket(bytes: Bytes): void;
  /** It may call `send` and `detach`. */
  deliver(bytes: Uint8Array): void;
  /** A session is over. It `worked` if datagrams ever crossed it both ways. */
  detached?(worked: boolean): void;
}

interface Attached {
  readonly session: Session;
  readonly stream: StreamDecoder;
  readonly sinceMs: number;
}

/**
 * One end of an ordered, exactly-once stream of messages, with no I/O. It starts on a WebSocket,
 * moves to a session's datagrams while those get through, and moves back when they stop. Each end
 * decides that for what it sends, and reads all three ways at all times, so a move needs no
 * handshake and loses nothing.
 */
export class Channel {
  readonly #options: ChannelOptions;
  readonly #path = new Path();
  readonly #repeater: Repeater;
  readonly #sequencer: Sequencer;
  #attached: Attached | undefined;
  /** Undefined while messages go on the socket. */
  #upgradedAtMs: number | undefined;
  #holdOffMs = 0;
  #holdOffUntilMs = 0;
  /** When a datagram must go even if it has no message: an acknowledgement, or a probe. */
  #speakAtMs = 0;
  #sent = 0;
  #acknowledged = 0;
  /** Nothing can be delivered before the last large message, so what follows it takes the stream. */
  #streamUntil = 0;
  /** The numbers that the next messages on the socket will be taken to have. */
  #socketOut = 0;
  #socketIn = 0;

  constructor(options: ChannelOptions) {
    this.#options = options;
    this.#repeater = new Repeater(options.repeatMs);
    this.#sequencer = new Sequencer(options.maxHeldBytes, options.deliver);
  }

  /** Whether what this end sends goes by the session. */
  get upgraded(): boolean {
    return this.#upgradedAtMs !== undefined;
  }

  /** Of datagrams, in the worse direction. */
  get loss(): number {
    return Math.max(this.#path.lossIn, this.#path.lossOut);
  }

  get unacknowledgedBytes(): number {
    return this.#repeater.bytes;
  }

  get deadlineMs(): number {
    if (!this.#attached) return Infinity;
    return Math.min(this.#speakAtMs, this.#repeater.dueMs, this.#fallBackAtMs);
  }

  get #fallBackAtMs(): number {
    if (!this.upgraded) return Infinity;
    const stuckAtMs = this.#repeater.waitingSinceMs + UNACKNOWLEDGED_MS;
    return Math.min(stuckAtMs, this.#path.echoedAtMs + PATH_SILENCE_MS);
  }

  send(bytes: Bytes, nowMs: number): void {
    const seq = this.#sent++;
    if (bytes.length + MESSAGE_HEADER_BYTES > ROOM_BYTES) this.#streamUntil = seq + 1;
    if (!this.upgraded) {
      this.#sendOnSocket(seq, bytes);
      return;
    }
    const streamed = this.#acknowledged < this.#streamUntil;
    this.#repeater.add(seq, bytes, streamed, nowMs);
    if (streamed) this.#attached?.session.sendOnStream(encodeStreamed({ seq, bytes }));
    this.tick(nowMs);
  }

  /** Takes the place of any session before it. */
  attach(session: Session, nowMs: number): void {
    this.detach();
    const stream = new StreamDecoder(this.#options.maxHeldBytes);
    this.#attached = { session, stream, sinceMs: nowMs };
    this.#path.echoedAtMs = -Infinity;
    this.#speakAtMs = nowMs;
  }

  /** Closes the session. All that it may not have delivered is on the socket when this returns. */
  detach(): void {
    const attached = this.#attached;
    if (!attached) return;
    this.#attached = undefined;
    this.#fallBack();
    attached.session.close();
    this.#options.detached?.(this.#path.echoedAtMs >= attached.sinceMs);
  }

  fromSocket(bytes: Uint8Array): void {
    const resumed = decodeResume(bytes);
    // A RESUME that skips what never came is passed on, for the protocol to refuse as junk.
    if (resumed !== undefined && resumed <= this.#sequencer.delivered) this.#socketIn = resumed;
    else this.#sequencer.add({ seq: this.#socketIn++, bytes });
  }

  fromStream(chunk: Uint8Array, nowMs: number): void {
    this.#acknowledgeSoon(nowMs);
    const messages = this.#attached?.stream.read(chunk);
    // The stream sends nothing twice. With the session gone, the socket brings what was refused.
    if (!messages?.every((message) => this.#sequencer.add(message))) this.detach();
  }

  fromDatagram(bytes: Uint8Array, nowMs: number): void {
    const datagram = this.#attached && decodeDatagram(bytes);
    if (!datagram || datagram.ack > this.#sent || !this.#path.hear(datagram, nowMs)) return;
    this.#acknowledged = Math.max(this.#acknowledged, datagram.ack);
    this.#repeater.acknowledge(this.#acknowledged, nowMs);
    this.#repeater.backsOff = this.#path.lossOut > HEAVY_LOSS;
    const echoes = this.#path.echoedAtMs === nowMs;
    if (echoes && nowMs >= this.#holdOffUntilMs) this.#upgradedAtMs ??= nowMs;
    if (datagram.messages.length) this.#acknowledgeSoon(nowMs);
    for (const message of datagram.messages) this.#sequencer.add(message);
  }

  tick(nowMs: number): void {
    if (!this.#attached) return;
    if (nowMs >= this.#fallBackAtMs) {
      const wasSteady = nowMs - (this.#upgradedAtMs as number) >= STEADY_MS;
      const doubledMs = Math.min(2 * this.#holdOffMs, MAX_HOLD_OFF_MS);
      this.#holdOffMs = Math.max(wasSteady ? 0 : doubledMs, FIRST_HOLD_OFF_MS);
      this.#holdOffUntilMs = nowMs + this.#holdOffMs;
      this.#fallBack();
    }
    const { session, sinceMs } = this.#attached;
    if (nowMs - Math.max(sinceMs, this.#path.echoedAtMs) >= SESSION_SILENCE_MS) this.detach();
    while (nowMs >= this.deadlineMs) {
      const messages = this.#repeater.fill(ROOM_BYTES, nowMs);
      if (!messages.length && nowMs < this.#speakAtMs) return;
      this.#speakAtMs = nowMs + PROBE_MS;
      const ack = this.#sequencer.delivered;
      session.sendDatagram(encodeDatagram({ ...this.#path.stamp(), ack, messages }));
    }
  }

  #acknowledgeSoon(nowMs: number): void {
    this.#speakAtMs = Math.min(this.#speakAtMs, nowMs + ACK_DELAY_MS);
  }

  #fallBack(): void {
    this.#upgradedAtMs = undefined;
    for (const { seq, bytes } of this.#repeater.drain()) this.#sendOnSocket(seq, bytes);
  }

  #sendOnSocket(seq: number, bytes: Bytes): void {
    if (seq !== this.#socketOut) this.#options.sendOnSocket(encodeResume(seq));
    this.#socketOut = seq + 1;
    this.#options.sendOnSocket(bytes);
  }
}
