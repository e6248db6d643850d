import { messageOf } from "../base/error.ts";
import type { LogEntry } from "../room/port.ts";

export interface LogOptions {
  log?(entry: LogEntry): void;
}

/** A logger that throws or rejects must not take a room with it. */
export function writeLog({ log }: LogOptions, entry: LogEntry): void {
  const failed = (thrown: unknown): void =>
    console.error(`The log option threw: ${messageOf(thrown)}`);
  try {
    if (log) Promise.resolve(log(entry)).catch(failed);
    else console[entry.level](JSON.stringify(entry));
  } catch (thrown) {
    failed(thrown);
  }
}
