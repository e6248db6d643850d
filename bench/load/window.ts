import { setTimeout as sleep } from "node:timers/promises";
import { percent, quantile, type Row } from "../benchmark.ts";
import { cpuMs } from "../proc.ts";
import { type Crowd, FRAME_MS } from "./crowd.ts";

/** For the joins to pass, and for a few pongs to place each room's clock. */
const SETTLE_MS = 2000;
/** The last frames of a window may still be waiting for their batch. */
const MAX_BATCH_FRAMES = 3;

export interface Window {
  /** 99% of frames came within one frame of their time, and no one was dropped. */
  readonly holds: boolean;
  /** The share of a core that the first process took. */
  readonly cpu: number;
  readonly row: Row;
}

/** Watches the crowd's timed visitors, and the share of a core that each process takes. */
export async function observe(
  crowd: Crowd,
  seconds: number,
  processes: Record<string, { pid: number }>,
): Promise<Window> {
  await sleep(SETTLE_MS);
  const watched = Object.entries({ ...processes, generator: process });
  const before = watched.map(([, { pid }]) => cpuMs(pid));
  const startMs = performance.now();
  crowd.latenessMs = [];
  await sleep(1000 * seconds);
  const { latenessMs, failures } = crowd;
  const tookMs = performance.now() - startMs;
  const used = watched.map(([, { pid }], i) => (cpuMs(pid) - (before[i] as number)) / tookMs);
  const shares = watched.map(([name], i) => [`${name} CPU`, percent(used[i] as number, 0)]);
  // Frames that never came are not on time either.
  const timed = crowd.visitors.filter(({ onFrame }) => onFrame).length;
  const due = timed * (tookMs / FRAME_MS - MAX_BATCH_FRAMES);
  const onTime =
    latenessMs.filter((ms) => ms <= FRAME_MS).length / Math.max(due, latenessMs.length);
  const row = {
    "on time": percent(onTime, 2),
    median: `${quantile(latenessMs, 0.5).toFixed(1)} ms`,
    "99th": `${quantile(latenessMs, 0.99).toFixed(1)} ms`,
    dropped: failures.length,
    ...Object.fromEntries(shares),
  };
  if (failures.length) console.error(`A socket was dropped: ${failures[0]}`);
  return { holds: onTime >= 0.99 && !failures.length, cpu: used[0] as number, row };
}
