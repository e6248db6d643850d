// Bounds on a queue's directory. docs/errors.md has those that users meet.

/** Sockets of one directory, whether they wait or are on their way to a room. */
export const MAX_TICKETS = 4000;
/** So that one stranger cannot fill a queue. A school behind one address stays well below it. */
export const MAX_TICKETS_PER_ADDRESS = 1000;
export const MAX_QUEUES = 64;
/** Rooms that one directory knows. */
export const MAX_QUEUE_ROOMS = 20_000;
/** A forgotten tab must not keep a directory awake. */
export const MAX_WAIT_MS = 600_000;
/** Time for a player who was given a room to say how it went. The seat's hold is long over by then. */
export const PLACED_TIMEOUT_MS = 30_000;
/** Messages that a ticket's socket may send, with ten seconds' worth saved up. */
export const TICKET_MESSAGES_PER_SECOND = 2;

/** Rooms that may turn a player down before they are given a new one. */
export const MAX_REFUSALS = 8;
/** New rooms that may fail to answer before the player is told. */
export const MAX_FAILED_ROOMS = 3;
/** A room that takes longer to answer is taken to have failed. */
export const INQUIRY_TIMEOUT_MS = 5000;
export const INQUIRY_BACKOFF = { firstMs: 1000, maxMs: 32_000 };
/** A room that failed is asked again this often, and then forgotten. */
export const INQUIRY_RETRIES = 6;

/** A page shows a report up to this old without asking its room again. */
export const LIST_CACHE_MS = 1000;
/** How long a page waits for its rooms. With the time above, no row is two seconds old. */
export const LIST_WAIT_MS = 900;
/** Pages that wait for their rooms at one time. */
export const MAX_WAITING_PAGES = 1000;
/** For a queue's `payload` function. It is a part of an inquiry's time. */
export const PAYLOAD_TIMEOUT_MS = 2000;
