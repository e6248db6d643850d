import { setTimeout as sleep } from "node:timers/promises";
import { Tally } from "../../src/cli/load/tally.ts";
import { percent, type Row } from "../benchmark.ts";
import { cpuMs } from "../proc.ts";
import { type ArenaCrowd, FRAME_MS } from "./arena-crowd.ts";

/** For the joins to pass, and for a few pongs to place each room's clock. */
const SETTLE_MS = 2000;

/** Watches the crowd's `timed` clients, and the share of a core that each process takes. */
export async function observe(
  crowd: ArenaCrowd,
  seconds: number,
  processes: Record<string, { pid: number }>,
  timed: number,
): Promise<Row> {
  await sleep(SETTLE_MS);
  const watched = Object.entries({ ...processes, generator: process });
  const before = watched.map(([, { pid }]) => cpuMs(pid));
  const startMs = performance.now();
  const lostBefore = crowd.lost;
  crowd.tally = new Tally();
  await sleep(1000 * seconds);
  const { frameDelays, framesOnTime } = crowd.tally;
  const dropped = lostBefore + crowd.lost;
  const tookMs = performance.now() - startMs;
  const used = watched.map(([, { pid }], i) => (cpuMs(pid) - (before[i] as number)) / tookMs);
  const shares = watched.map(([name], i) => [`${name} CPU`, percent(used[i] as number, 0)]);
  // Frames that never came are not on time either. The last one may be on its way.
  const onTime = framesOnTime / Math.max(timed * (tookMs / FRAME_MS - 1), frameDelays.count);
  return {
    "on time": percent(onTime, 2),
    median: `${frameDelays.quantile(0.5).toFixed(1)} ms`,
    "99th": `${frameDelays.quantile(0.99).toFixed(1)} ms`,
    dropped,
    ...Object.fromEntries(shares),
  };
}
