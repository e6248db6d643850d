import type { Bytes } from "../../base/bytes.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import { ACK_DELAY_MS, REPEAT_BURST_MS, REPEAT_BYTES_PER_MS, REPEAT_MS } from "./limits.ts";
import { MESSAGE_HEADER_BYTES } from "./wire.ts";

/** Two copies closer together than this would share their fate. */
const MIN_SPACING_MS = 4;
/** A message longer than this is sure of two copies, and a shorter one of three. */
const LONG_BYTES = 256;
/** Further copies ride in datagrams that go anyway, until they have cost about two packet headers. */
const RIDING_BYTES = 128;
const MAX_COPIES = 8;

interface Unacknowledged {
  readonly seq: number;
  readonly bytes: Bytes;
  /** The stream loses nothing, so its messages are kept only in case the session ends. */
  readonly streamed: boolean;
  readonly firstMs: number;
  lastMs: number;
  /** When it must go, in a datagram of its own if need be. */
  dueMs: number;
  copies: number;
  timeouts: number;
}

const sizeOf = ({ bytes }: Unacknowledged): number => bytes.length + MESSAGE_HEADER_BYTES;

/**
 * Keeps messages until they are acknowledged, and says which go in each datagram. The first copies
 * do not wait to hear of a loss, so a loss costs one send interval and not a round trip. After
 * those a message goes whenever its acknowledgement is overdue, at intervals that double.
 */
export class Repeater {
  bytes = 0;
  /** While it is set, a message gets two early copies and no more. */
  backsOff = false;
  readonly #repeatMs: number;
  readonly #budget = new TokenBucket(REPEAT_BYTES_PER_MS, REPEAT_BURST_MS);
  readonly #messages: Unacknowledged[] = [];
  #rttMs = 100;

  constructor(repeatMs: number) {
    this.#repeatMs = repeatMs;
  }

  get dueMs(): number {
    return this.#messages.reduce((soonest, { dueMs }) => Math.min(soonest, dueMs), Infinity);
  }

  /** Since when the other end has been waiting for a datagram. */
  get waitingSinceMs(): number {
    const [oldest] = this.#messages;
    return oldest && !oldest.streamed ? oldest.firstMs : Infinity;
  }

  /** How long an acknowledgement may take before it is overdue. */
  get #timeoutMs(): number {
    return 1.25 * this.#rttMs + ACK_DELAY_MS;
  }

  add(seq: number, bytes: Bytes, streamed: boolean, nowMs: number): void {
    const times = { firstMs: nowMs, lastMs: nowMs, dueMs: streamed ? Infinity : nowMs };
    this.#messages.push({ seq, bytes, streamed, ...times, copies: 0, timeouts: 0 });
    this.bytes += bytes.length;
  }

  /** The other end has delivered `count` messages. */
  acknowledge(count: number, nowMs: number): void {
    const done = this.#messages.splice(0, count - (this.#messages[0]?.seq ?? count));
    for (const { bytes } of done) this.bytes -= bytes.length;
    const newest = done.at(-1);
    if (newest && !newest.streamed) this.#rttMs += (nowMs - newest.firstMs - this.#rttMs) / 8;
  }

  /** Gives up all that is kept, for another way to carry. */
  drain(): { readonly seq: number; readonly bytes: Bytes }[] {
    this.bytes = 0;
    return this.#messages.splice(0);
  }

  /** The messages of one datagram: those that are due, oldest first, and then riders, newest first. */
  fill(roomBytes: number, nowMs: number): Unacknowledged[] {
    const due = this.#messages.filter(({ dueMs }) => dueMs <= nowMs);
    const riders = this.#messages.filter((it) => it.dueMs > nowMs && this.#mayRide(it, nowMs));
    const chosen: Unacknowledged[] = [];
    let left = roomBytes;
    for (const message of [...due, ...riders.reverse()]) {
      const size = sizeOf(message);
      if (size > left) continue;
      if (!message.copies || this.#budget.afford(size, nowMs)) {
        left -= size;
        chosen.push(message);
        this.#sent(message, nowMs);
      } else {
        message.dueMs = Math.max(message.dueMs, nowMs + REPEAT_MS);
      }
    }
    return chosen.sort((a, b) => a.seq - b.seq);
  }

  #sureCopies({ bytes }: Unacknowledged): number {
    return this.backsOff || bytes.length > LONG_BYTES ? 2 : 3;
  }

  #mayRide(message: Unacknowledged, nowMs: number): boolean {
    if (message.streamed || nowMs - message.lastMs < MIN_SPACING_MS) return false;
    // All that the other end holds is waiting for this one.
    if (message === this.#messages[0] && nowMs - message.firstMs >= this.#timeoutMs) return true;
    const cheapCopies = this.backsOff ? 0 : Math.min(MAX_COPIES, RIDING_BYTES / sizeOf(message));
    return message.copies < Math.max(this.#sureCopies(message), cheapCopies);
  }

  #sent(message: Unacknowledged, nowMs: number): void {
    const sureCopies = this.#sureCopies(message);
    if (message.copies >= sureCopies && message.dueMs <= nowMs) message.timeouts++;
    message.lastMs = nowMs;
    if (++message.copies < sureCopies) {
      message.dueMs = nowMs + this.#repeatMs;
    } else {
      const overdueMs = message.firstMs + this.#timeoutMs * 2 ** message.timeouts;
      message.dueMs = Math.max(overdueMs, nowMs + REPEAT_MS);
    }
  }
}
