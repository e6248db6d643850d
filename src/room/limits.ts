// Bounds that only the room enforces. docs/limits.md lists these for users.

/** Sockets that are not admitted yet. One more pushes out the oldest, which a player never is. */
export const MAX_STRANGERS = 256;

/** A longer gap between two looks at the clock is a stall or a clock jump, and is skipped. */
export const MAX_CATCH_UP_MS = 250;

/** A player who gives no input has played once they have stayed this long. */
export const PLAYED_AFTER_MS = 2000;

/** The first and the longest wait before `onEnd` is tried again. */
export const END_RETRY_MS = 1000;
export const MAX_END_RETRY_MS = 3_600_000;

export const MAX_EVENT_BYTES = 32 << 10;
/** Server events that a room stores: those to come, and past ones for their keys. */
export const MAX_EVENTS = 1024;

export const MAX_HINT_BYTES = 4 << 10;
export const HINTS_PER_SECOND = 20;

/** How long a queue's seat is held. Below `AUTHORIZE_TIMEOUT_MS`, which bounds a socket's wait. */
export const RESERVATION_MS = 8000;
export const REMATCH_HOLD_MS = 60_000;
