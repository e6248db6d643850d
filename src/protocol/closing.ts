import type { ErrorCode } from "../base/error.ts";

/** Whether another try may go better. Every other error ends a client. */
export const isPassing = (code: ErrorCode): boolean =>
  ["unreachable", "timeout", "too_slow", "restarting", "server_full", "server_error"].includes(
    code,
  );

/** WebSocket close codes. The close reason is the error's code; its message travels in ERROR. */
export const CLOSE_NORMAL = 1000;
export const CLOSE_FINAL = 4000;
export const CLOSE_PASSING = 4001;
