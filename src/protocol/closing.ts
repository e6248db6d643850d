import { type ErrorCode, RollroomError } from "../base/error.ts";

/** Whether another try may go better. Every other error ends a client. */
export const isPassing = (code: ErrorCode): boolean =>
  ["unreachable", "timeout", "too_slow", "restarting", "server_full", "server_error"].includes(
    code,
  );

/** The room is in another process. A page tries again at once, even one that has yet to get in. */
export class Moved extends RollroomError {
  /** Of the room's socket in that process, or "" for the address that the page was given. */
  readonly url: string;

  constructor(url = "") {
    super("restarting", "The room is moving to another process.");
    this.url = url;
  }
}

/** WebSocket close codes. The close reason is the error's code; its message travels in ERROR. */
export const CLOSE_NORMAL = 1000;
export const CLOSE_FINAL = 4000;
export const CLOSE_PASSING = 4001;
