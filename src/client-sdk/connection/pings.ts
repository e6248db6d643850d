import { malformed } from "../../base/bytes.ts";

/**
 * The pings of one socket. The first message in each period is one, so they come at
 * the same rate whether the player is busy or still, and a busy player sends none on its own.
 */
export class Pings {
  /** When a ping must go on its own, unless a message goes first. */
  heartbeatAtMs: number;
  readonly #periodMs: number;
  #period = -1;
  /** When each unanswered ping was sent. The room answers in order. */
  readonly #sentAtMs: number[] = [];

  constructor(openedAtMs: number, periodMs: number) {
    this.#periodMs = periodMs;
    this.heartbeatAtMs = openedAtMs + periodMs;
  }

  /** A message that can be a ping is being sent. Returns whether it is one. */
  sending(nowMs: number, isHeartbeat = false): boolean {
    const period = Math.floor(nowMs / this.#periodMs);
    const pings = isHeartbeat || period > this.#period;
    this.#period = period;
    this.heartbeatAtMs = nowMs + this.#periodMs;
    if (pings) this.#sentAtMs.push(nowMs);
    return pings;
  }

  /** A pong has come. Returns when its ping was sent. @throws `bad_message` */
  answered(): number {
    return this.#sentAtMs.shift() ?? malformed("a pong with no ping");
  }
}
