import { messageOf, RollroomError } from "../../base/error.ts";
import type { LogEntry } from "./entries.ts";

export interface LogOptions {
  log?(entry: LogEntry): void;
}

/** Messages quote what came from outside: a field's name, a parser's complaint, a game's throw. */
const MAX_TEXT_LENGTH = 1000;
const MAX_STACK_LENGTH = 4000;

/** Keeps both ends, since a message ends with its remedy and a stack with its callers. */
export function clip(text: string, length = MAX_TEXT_LENGTH): string {
  if (text.length <= length) return text;
  const half = length / 2;
  return `${text.slice(0, half)}… (${text.length - length} more) …${text.slice(-half)}`;
}

const clipped = (entry: LogEntry): LogEntry =>
  Object.fromEntries(
    Object.entries(entry)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [
        name,
        typeof value === "string"
          ? clip(value, name === "stack" ? MAX_STACK_LENGTH : undefined)
          : value,
      ]),
  ) as LogEntry;

/** A logger that throws or rejects must not take a room with it. */
export function writeLog({ log }: LogOptions, entry: LogEntry): void {
  const failed = (thrown: unknown): void =>
    console.error(`The log option threw: ${messageOf(thrown)}`);
  try {
    if (log) Promise.resolve(log(clipped(entry))).catch(failed);
    else console[entry.level](JSON.stringify(clipped(entry)));
  } catch (thrown) {
    failed(thrown);
  }
}

/** For what no code expected. */
export function logFailure(options: LogOptions, roomId: string, thrown: unknown): void {
  writeLog(options, { level: "error", event: "server_error", roomId, message: messageOf(thrown) });
}

/** What a caller is told of a throw. The cause of one that no code expected is for the log alone. */
export function refusalOf(options: LogOptions, roomId: string, thrown: unknown): RollroomError {
  if (thrown instanceof RollroomError) return thrown;
  logFailure(options, roomId, thrown);
  return new RollroomError("server_error", "The server failed. Its log has the cause.");
}
