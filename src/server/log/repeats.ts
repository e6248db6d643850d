import type { LogEntry } from "./entries.ts";
import { type LogOptions, writeLog } from "./log.ts";

/** So many entries of one kind are written in a period. The rest are counted. */
export const MAX_REPEATS = 50;
export const REPEAT_PERIOD_MS = 10_000;

/** A stranger can cause these at will. What tells of a room's life is never left out. */
const canRepeat = ({ level, event }: LogEntry): boolean =>
  level !== "info" || event === "socket_closed" || event === "upstream_returned";

/** A server's `log`, with the repeats of one event and code replaced by an entry that counts them. */
export function countingRepeats(options: LogOptions): (entry: LogEntry) => void {
  const kinds = new Map<string, { first: LogEntry; count: number }>();
  let periodEndsMs = 0;

  function endPeriod(): void {
    for (const { first, count } of kinds.values()) {
      if (count <= MAX_REPEATS) continue;
      const details = { of: first.event, code: first.code, count: count - MAX_REPEATS };
      writeLog(options, { level: first.level, event: "repeated", roomId: "", ...details });
    }
    kinds.clear();
    periodEndsMs = 0;
  }

  return (entry) => {
    // On Cloudflare a timer ends with the request that set it, so the next entry ends a period too.
    if (performance.now() >= periodEndsMs) endPeriod();
    if (!canRepeat(entry)) return writeLog(options, entry);
    periodEndsMs ||= performance.now() + REPEAT_PERIOD_MS;
    const key = `${entry.event} ${entry.code}`;
    const kind = kinds.get(key) ?? { first: entry, count: 0 };
    kinds.set(key, kind);
    if (++kind.count <= MAX_REPEATS) return writeLog(options, entry);
    if (kind.count > MAX_REPEATS + 1) return;
    const period = periodEndsMs;
    const timer = setTimeout(
      () => period === periodEndsMs && endPeriod(),
      period - performance.now(),
    );
    // A count that is owed does not keep a process alive, on the runtimes that can say so.
    Object(timer).unref?.();
  };
}
