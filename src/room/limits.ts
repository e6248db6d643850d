// Bounds that only the room enforces. docs/errors.md has those that users meet.

/** A longer gap between two looks at the clock is a stall or a clock jump, and is skipped. */
export const MAX_CATCH_UP_MS = 250;

/** A room that sends its frames in batches makes each batch in one tick, if they are this close. */
export const MAX_TICK_GAP_MS = 50;

/** The pace of welcomes, by what each is sent. A tick has at least the allowance of `MIN_WELCOME_MS`. */
export const WELCOME_BYTES_PER_MS = 8000;
export const MIN_WELCOME_MS = 32;
/** A small one counts as this much, since state mode makes a snapshot for each player. */
export const MIN_WELCOME_BYTES = 32_000;

/** With a shared clock: the longest way to the room that the other players wait for. */
export const DEFAULT_MAX_LEAD_MS = 150;
/** The longest that a slower link is told to allow for itself. */
export const MAX_OWN_LEAD_MS = 2000;

/** A player who gives no input has played once they have stayed this long. */
export const PLAYED_AFTER_MS = 2000;

/** A match that wakes with no one there has this long to fall asleep again. Then it stops. */
export const RUN_ON_MS = 10_000;
/** After this many frames in a row with no one there and no server event, no deadline wakes it. */
export const MAX_UNATTENDED_FRAMES = 5000;
/** A timer keeps a room in memory, so a deadline that is further off is left to the alarm. */
export const SLEEP_TIMER_MS = 10_000;

/** The waits before `onEnd` or `onEffect` is tried again. */
export const DELIVERY_BACKOFF = { firstMs: 1000, maxMs: 3_600_000 };
/** How long the end of a match, or the join of a user who has left one, waits for the calls that are owed. */
export const OWED_CALLS_WAIT_MS = 3000;
/** What may wait for `onEffect` in one room. Past either, new effects are dropped. */
export const MAX_WAITING_EFFECTS = 10_000;
export const MAX_WAITING_EFFECT_BYTES = 4 << 20;
/** Players who have left, and whom `onEnd` and `onEffect` still hear of. */
export const MAX_FORMER_PLAYERS = 1024;

export const MAX_USER_ID_LENGTH = 256;
/** Of the text that a refused or kicked player is given. The rest is cut off. */
export const MAX_REASON_LENGTH = 1000;
export const MAX_BANS = 4096;
export const REMEMBERED_KICKS = 256;
/** A player whose commands make the game throw more often than this is closed. */
export const THROWS_PER_MINUTE = 10;
/** The same for commands that the game refuses, over ten seconds. Each costs a copy of the state. */
export const REFUSALS_PER_SECOND = 60;
/** Past a short burst, a room stores its state for requests no more often, and no faster, than this. */
export const REQUEST_WRITE_MS = 250;
export const REQUEST_WRITE_BYTES_PER_MS = 2000;

/** Of a snapshot whose state an admin may have as JSON. Every room of the process waits for that. */
export const MAX_SHOWN_STATE_BYTES = 2 << 20;

export const MAX_EVENT_BYTES = 32 << 10;
/** Server events that a room stores: those to come, and past ones for their keys. */
export const MAX_EVENTS = 1024;

export const MAX_HINT_BYTES = 4 << 10;
export const HINTS_PER_SECOND = 20;

/** The messages of all players together, and apart from them the server's. See `chatCost`. */
export const ROOM_CHAT_PER_SECOND = 40;
export const SERVER_CHAT_PER_SECOND = 20;
export const ROOM_CHAT_BURST_MS = 15_000;

/** How long a queue's seat is held. Below `AUTHORIZE_TIMEOUT_MS`, which bounds a socket's wait. */
export const RESERVATION_MS = 8000;
export const REMATCH_HOLD_MS = 60_000;
export const REMEMBERED_NO_SHOWS = 256;
