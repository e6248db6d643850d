import type { Bytes } from "../../base/bytes.ts";
import { Channel, type ChannelOptions } from "./channel.ts";
import type { Clock, OpenSession } from "./session.ts";

export interface DriverOptions extends ChannelOptions {
  /** Asked about all that arrives, before it is read. */
  admits?(bytes: number, nowMs: number): boolean;
}

/** Runs a channel by a clock, until it is closed. */
export class ChannelDriver {
  readonly channel: Channel;
  closed = false;
  readonly #clock: Clock;
  readonly #admits: DriverOptions["admits"];
  /** Counts sessions, so that one which was replaced is not heard. */
  #sessions = 0;
  #timerAtMs = Infinity;
  #cancelTimer: (() => void) | undefined;

  constructor(clock: Clock, options: DriverOptions) {
    this.#clock = clock;
    this.#admits = options.admits;
    this.channel = new Channel({
      ...options,
      deliver: (bytes) => this.closed || options.deliver(bytes),
    });
  }

  send(bytes: Bytes): void {
    this.#run((nowMs) => this.channel.send(bytes, nowMs));
  }

  fromSocket(bytes: Uint8Array): void {
    this.#read(bytes, () => this.channel.fromSocket(bytes));
  }

  attach(open: OpenSession): void {
    const { channel } = this;
    const mine = ++this.#sessions;
    const current = (): boolean => mine === this.#sessions;
    const session = open({
      datagram: (bytes) => current() && this.#read(bytes, (ms) => channel.fromDatagram(bytes, ms)),
      streamed: (chunk) => current() && this.#read(chunk, (ms) => channel.fromStream(chunk, ms)),
      closed: () => current() && this.#run(() => channel.detach()),
    });
    this.#run((nowMs) => channel.attach(session, nowMs));
  }

  /** All that was sent is on the socket, or known to have arrived, when this returns. */
  close(): void {
    this.closed = true;
    this.#cancelTimer?.();
    this.channel.detach();
  }

  #read(bytes: Uint8Array, read: (nowMs: number) => void): void {
    this.#run((nowMs) => {
      if (this.#admits?.(bytes.length, nowMs) === false) return;
      read(nowMs);
      // In a hidden tab timers all but stop, and arrivals are the clock.
      this.channel.tick(this.#clock.now());
    });
  }

  #run(work: (nowMs: number) => void): void {
    if (this.closed) return;
    work(this.#clock.now());
    const { deadlineMs } = this.channel;
    // Most deadlines move later before they come, so a timer is replaced only by an earlier one.
    if (deadlineMs >= this.#timerAtMs) return;
    this.#cancelTimer?.();
    this.#timerAtMs = deadlineMs;
    this.#cancelTimer = this.#clock.setTimer(
      () => {
        this.#timerAtMs = Infinity;
        this.#run((nowMs) => this.channel.tick(nowMs));
      },
      Math.max(1, Math.ceil(deadlineMs - this.#clock.now())),
    );
  }
}
