/** Every code that a {@link RollroomError} can carry. docs/errors.md gives each one's fix. */
export type ErrorCode =
  // A mistake in the caller's code.
  | "bad_game"
  | "bad_option"
  | "bad_input"
  | "bad_command"
  | "bad_event"
  | "bad_hint"
  | "bad_data"
  | "bad_payload"
  | "bad_state"
  | "bad_room_id"
  | "bad_url"
  | "bad_request"
  | "bad_replay"
  | "state_frozen"
  // The room's answer to a client or a request.
  | "protocol_mismatch"
  | "game_mismatch"
  | "version_mismatch"
  | "input_mismatch"
  | "level_mismatch"
  | "unauthorized"
  | "origin_refused"
  | "room_not_found"
  | "room_exists"
  | "room_full"
  | "room_closed"
  | "room_ended"
  | "room_deleted"
  | "room_incompatible"
  | "room_corrupt"
  | "replay_unavailable"
  | "seat_expired"
  | "seat_replaced"
  | "kicked"
  | "banned"
  | "player_not_found"
  | "idle"
  | "queue_not_found"
  | "no_match"
  | "match_cancelled"
  | "bad_message"
  | "rate_limited"
  | "refused"
  | "game_error"
  // Trouble that passes: a seated client reconnects.
  | "unreachable"
  | "timeout"
  | "too_slow"
  | "restarting"
  | "server_full"
  | "server_error"
  // The client gave up.
  | "wasm_blocked"
  | "desync"
  | "connection_lost"
  | "aborted"
  | "closed";

/**
 * Every failure that Rollroom reports. Branch on `code`; show `message` to a developer.
 *
 * @example
 * if (error instanceof RollroomError && error.code === "room_full") showLobby();
 */
export class RollroomError extends Error {
  override readonly name = "RollroomError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function fail(code: ErrorCode, message: string): never {
  throw new RollroomError(code, message);
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Ignores what `use` throws. Each caller says why that is safe. */
export function quietly(use: () => void): void {
  try {
    use();
  } catch {}
}

/** @internal */
export const hasCode = (thrown: unknown, codes: readonly ErrorCode[]): boolean =>
  thrown instanceof RollroomError && codes.includes(thrown.code);

/** How V8, SpiderMonkey, JavaScriptCore and immer's `Map` and `Set` refuse a write to what is frozen. */
export const isRefusedWrite = (thrown: unknown): boolean =>
  /read.?only|extensible|writable|delete prop|deleted|frozen|Immer/.test(messageOf(thrown));
