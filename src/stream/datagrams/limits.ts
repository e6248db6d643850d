// The timings and bounds of the datagram layer. docs/internals.md says how it works.

/** Below what every browser and every path that QUIC accepts can carry. */
export const MAX_DATAGRAM_BYTES = 1000;

/** A repeat waits this long for a datagram that goes anyway: a little over a frame at 60 Hz. */
export const REPEAT_MS = 20;
/** A page's two come sooner, both within the 10 ms that the client's lead has to spare. */
export const INPUT_REPEAT_MS = 4;
/** The most that one end spends on repeats, and how much of that it may save up. */
export const REPEAT_BYTES_PER_MS = 64;
export const REPEAT_BURST_MS = 250;
/** Past this share of datagrams lost, the cause may be congestion, which repeats would feed. */
export const HEAVY_LOSS = 0.25;

/** An acknowledgement waits this long for a datagram that goes anyway. */
export const ACK_DELAY_MS = 40;
/** An end with nothing to say sends a datagram this often, to show that the path works. */
export const PROBE_MS = 200;
/** Messages go back to the socket after this long without an echo. */
export const PATH_SILENCE_MS = 800;
/** They also do if one of them has been repeated for this long. */
export const UNACKNOWLEDGED_MS = 1000;
/** They then stay there for a time that doubles, unless the path had worked for `STEADY_MS`. */
export const FIRST_HOLD_OFF_MS = 500;
export const MAX_HOLD_OFF_MS = 16_000;
export const STEADY_MS = 10_000;

/** A session is closed after this long without an echo. Its handshake counts. */
export const SESSION_SILENCE_MS = 5000;
/** The page then opens another, after a time that quadruples while none works. */
export const REDIAL = { firstMs: 2000, maxMs: 600_000 };

/** A page closes its session when the match sleeps, and opens another after this many messages of frames. */
export const AWAKE_MESSAGES = 10;

/** What a server keeps of a page's messages that have overtaken an earlier one. */
export const MAX_HELD_BYTES = 256 << 10;
/** All that a page may send by the three ways together, repeats and junk included. */
export const ARRIVALS_PER_SECOND = 1000;
export const ARRIVING_BYTES_PER_MS = 256;
