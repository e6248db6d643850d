import { setTimeout as sleep } from "node:timers/promises";
import { percent, type Row } from "../benchmark.ts";
import { cpuMs } from "../proc.ts";
import { ArenaCrowd } from "./arena-crowd.ts";
import { type HostName, startHost } from "./hosts.ts";
import type { Script } from "./script.ts";

const WARM_UP_MS = 5000;

/**
 * What it costs to write open batches, which is what bounds the loss to `kill -9`. Two hosts run
 * side by side under the same load, so that whatever else the machine does falls on both.
 */
export async function durability(
  name: HostName,
  script: Script,
  rooms: number,
  seconds: number,
): Promise<Row> {
  const hosts = [await startHost(name), await startHost(name, { closedBatchesOnly: true })];
  const crowds = hosts.map(() => new ArenaCrowd(script));
  try {
    for (let room = 0; room < rooms; room++) {
      await Promise.all(hosts.map(({ url }, i) => crowds[i]?.fill(url, `room ${room}`)));
    }
    await sleep(WARM_UP_MS);
    const before = hosts.map(({ pid }) => cpuMs(pid));
    await sleep(1000 * seconds);
    const [kept = 0, bare = 0] = hosts.map(({ pid }, i) => cpuMs(pid) - (before[i] as number));
    const share = (ms: number): string => percent(ms / 1000 / seconds);
    return {
      host: name,
      rooms,
      with: share(kept),
      without: share(bare),
      more: percent(kept / bare - 1),
    };
  } finally {
    for (const crowd of crowds) crowd.leave();
    await Promise.all(hosts.map((host) => host.stop()));
  }
}
