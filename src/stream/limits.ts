// Bounds on one socket and on what is sent to it, in a room or a relay. docs/errors.md has those
// that users meet.

export const HELLO_TIMEOUT_MS = 5000;
export const AUTHORIZE_TIMEOUT_MS = 10_000;

/** Messages a second that a socket may send, on top of one for each frame. */
export const SPARE_MESSAGES_PER_SECOND = 20;
/** How much of a socket's rate limit may be saved up, for the burst that follows a stall. */
export const BURST_MS = 10_000;
export const SNAPSHOT_REQUESTS_PER_MINUTE = 12;

/** A client that has not acknowledged this much of the stream is dropped, and comes back afresh. */
export const MAX_LAG_MS = 6000;
/** So is a client with this much unsent, on a host that shows its send buffer. */
export const MAX_LAG_BYTES = 1 << 20;
/** The limit on unsent bytes while a snapshot is on its way, which has room for the largest. */
export const MAX_UNSENT_BYTES = 48 << 20;
/** The slowest link that gets the time to download a snapshot. */
export const SNAPSHOT_BYTES_PER_MS = 50;
/** The pace at which snapshots are compressed, which takes about a tenth of the room's time. */
export const PACKED_BYTES_PER_MS = 12 << 10;
/** Joiners share a snapshot for as long as it takes to earn its bytes at this pace, up to a limit. */
export const SHARED_SNAPSHOT_BYTES_PER_MS = 100;
export const MAX_SHARED_SNAPSHOT_MS = 1000;

/** How much of the stream is kept for clients that reconnect. */
export const HISTORY_MS = 10_000;

/** Hints that a stream holds until they expire. One more pushes out the oldest. */
export const MAX_HINTS = 64;
/** A stream holds this many more hints for each second that its spectators are delayed. */
export const DELAYED_HINTS_PER_SECOND = 4;
/** A client with this much unsent, or this far behind, gets no hints, and its chat waits. */
export const HINT_LAG_BYTES = 16 << 10;
export const HINT_LAG_MS = 1500;
