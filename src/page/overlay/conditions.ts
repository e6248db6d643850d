/** What the overlay adds to the real network. Like TCP, it delays and never reorders or loses. */
export interface Conditions {
  /** Added to the round trip, half each way. Up to 1000. */
  readonly latencyMs: number;
  /** Each message takes up to this much longer. Up to 200. */
  readonly jitterMs: number;
  /** Every five seconds, nothing moves for this long. Up to 2000. */
  readonly stallMs: number;
}

export const STALL_EVERY_MS = 5000;
export const CLEAR: Conditions = { latencyMs: 0, jitterMs: 0, stallMs: 0 };
/** All three together stay below the silence after which a client gives up its socket. */
export const WORST: Conditions = { latencyMs: 1000, jitterMs: 200, stallMs: 2000 };
