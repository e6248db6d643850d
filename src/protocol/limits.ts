// What both ends of a connection must agree on. docs/errors.md has those that users meet.

/** The largest message that a client may send. */
export const MAX_MESSAGE_BYTES = 64 << 10;
export const MAX_TOKEN_LENGTH = 8192;
export const MAX_COMMANDS_PER_FRAME = 8;
/** How many requests a page may make from its oldest unanswered one on. A room keeps as many receipts. */
export const MAX_PENDING_REQUESTS = 64;
/** The pace at which a client lets commands out. The room allows twice this for all messages. */
export const COMMAND_BYTES_PER_MS = 32;

/** How many paths a desync names. */
export const MAX_DIFFERENCES = 10;

/** How far past the room's frame an input may be addressed. */
export const MAX_AHEAD_MS = 4000;
/** An input that could not be applied for this long is dropped, and its sender told. */
export const MAX_INPUT_AGE_MS = 2000;
/** How much play may be sent and not yet applied. */
export const MAX_UNSETTLED_MS = 8000;

/** How much faster or slower than real time a client's clock may run, to reach its lead. */
export const CLOCK_BEND = 0.05;

/** Input delay beyond this costs more in feel than it saves in rollbacks. */
export const MAX_AUTO_DELAY_MS = 100;

/** A client pings this often, on its other messages if it can, and is never silent for longer. */
export const HEARTBEAT_MS = 500;
/** After this silence a player's held fields go neutral and `connected` turns false. A game may choose another. */
export const QUIET_MS = 2000;
/** After this silence either end gives up the socket. */
export const SILENCE_MS = 4000;
/** While its match sleeps, a client beats this often instead. Many proxies allow a minute of silence. */
export const BEAT_MS = 45_000;
/** The room then gives up a socket after this silence. A hidden tab's timer may be a minute late. */
export const RESTING_SILENCE_MS = 150_000;
/** How long a client keeps trying to reconnect. */
export const RECONNECT_FOR_MS = 300_000;

export const framesIn = (ms: number, tickRate: number): number => Math.ceil((ms * tickRate) / 1000);
