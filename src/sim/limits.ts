// Bounds on what a game may declare and hold. docs/errors.md has those that users meet.

export const MAX_TICK_RATE = 1000;
export const MAX_PLAYERS = 256;
/** A set of fields travels as the bits of one safe integer. */
export const MAX_INPUT_FIELDS = 48;

export const MAX_STATE_BYTES = 32 << 20;
/** A custom store's `serialize` recurses, and every engine must run out of depth at the same place. */
export const MAX_STREAM_DEPTH = 1000;
/** In one table. The rest of a safe integer is left for a handle's generation. */
export const MAX_SLAB_ROWS = 1 << 20;

/** How far off the deadline of `ctx.sleep` may be. */
export const MAX_SLEEP_DAYS = 366;

export const MAX_PAYLOAD_BYTES = 4 << 20;
export const MAX_RESULT_BYTES = 64 << 10;
export const MAX_LISTING_BYTES = 1 << 10;
export const MAX_PLAYER_DATA_BYTES = 4 << 10;
export const MAX_COMMAND_BYTES = 4 << 10;
/** Of the data of one of the game's `messages`. */
export const MAX_CHAT_BYTES = 2 << 10;
