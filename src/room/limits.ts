// Bounds that only the room enforces. docs/limits.md lists these for users.

export const HELLO_TIMEOUT_MS = 5000;
export const AUTHORIZE_TIMEOUT_MS = 10_000;
/** Sockets that are not admitted yet. One more pushes out the oldest, which a player never is. */
export const MAX_STRANGERS = 256;

/** Messages a second, on top of one for each frame. */
export const SPARE_MESSAGES_PER_SECOND = 20;
/** How much of a socket's allowance may be saved up, for the burst that follows a stall. */
export const BURST_MS = 10_000;
export const SNAPSHOT_REQUESTS_PER_MINUTE = 12;

/** A client that has not acknowledged this much of the stream is dropped, and comes back afresh. */
export const MAX_LAG_MS = 6000;
/** The same for a client with this much unsent, on a host that shows its send buffer. */
export const MAX_LAG_BYTES = 1 << 20;
/** The limit while a snapshot is on its way, which has room for the largest. */
export const MAX_UNSENT_BYTES = 48 << 20;
/** The slowest link that gets the time to download a snapshot. */
export const SNAPSHOT_BYTES_PER_MS = 50;
/** The pace at which snapshots are compressed, which takes about a tenth of the room's time. */
export const PACKED_BYTES_PER_MS = 12 << 10;

/** How much of the stream is kept for clients that reconnect. */
export const LOG_MS = 10_000;
/** A longer gap between two looks at the clock is a stall or a clock jump, and is skipped. */
export const MAX_CATCH_UP_MS = 250;

/** The first and the longest wait before `onEnd` is tried again. */
export const END_RETRY_MS = 1000;
export const MAX_END_RETRY_MS = 3_600_000;

export const MAX_EVENT_BYTES = 32 << 10;
/** Server events that a room stores: those to come, and past ones for their keys. */
export const MAX_EVENTS = 1024;

export const MAX_HINT_BYTES = 4 << 10;
/** Hints that a room holds until they expire. One more pushes out the oldest. */
export const MAX_HINTS = 64;
/** It holds this many more for each second that its spectators are delayed. */
export const DELAYED_HINTS_PER_SECOND = 4;
export const HINTS_PER_SECOND = 20;
/** A client with this much unsent, or this far behind, gets no hints. */
export const HINT_LAG_BYTES = 16 << 10;
export const HINT_LAG_MS = 1500;
