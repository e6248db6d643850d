import { setTimeout as sleep } from "node:timers/promises";
import { Tally } from "../../src/cli/load/tally.ts";
import { percent, type Row } from "../benchmark.ts";
import { cpuMs } from "../proc.ts";
import { type ArenaCrowd, FRAME_MS } from "./arena-crowd.ts";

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

/** Of what `timed` clients should have had in `tookMs`. Frames that never came are not on time either. */
export const shareOnTime = (
  { framesOnTime, frameDelays }: Tally,
  timed: number,
  tookMs: number,
): number =>
  framesOnTime / Math.max(timed * (tookMs / FRAME_MS - MAX_BATCH_FRAMES), frameDelays.count);

/** Watches the crowd's `timed` clients, and the share of a core that each process takes. */
export async function observe(
  crowd: ArenaCrowd,
  seconds: number,
  processes: Record<string, { pid: number }>,
  timed = crowd.groups.size,
): Promise<Window> {
  await sleep(SETTLE_MS);
  const watched = Object.entries({ ...processes, generator: process });
  const before = watched.map(([, { pid }]) => cpuMs(pid));
  const startMs = performance.now();
  const lostBefore = crowd.lost;
  crowd.tally = new Tally();
  await sleep(1000 * seconds);
  const { frameDelays } = crowd.tally;
  const dropped = lostBefore + crowd.lost;
  const tookMs = performance.now() - startMs;
  const used = watched.map(([, { pid }], i) => (cpuMs(pid) - (before[i] as number)) / tookMs);
  const shares = watched.map(([name], i) => [`${name} CPU`, percent(used[i] as number, 0)]);
  const onTime = shareOnTime(crowd.tally, timed, tookMs);
  const row = {
    "on time": percent(onTime, 2),
    median: `${frameDelays.quantile(0.5).toFixed(1)} ms`,
    "99th": `${frameDelays.quantile(0.99).toFixed(1)} ms`,
    dropped,
    ...Object.fromEntries(shares),
  };
  return { holds: onTime >= 0.99 && !dropped, cpu: used[0] as number, row };
}
