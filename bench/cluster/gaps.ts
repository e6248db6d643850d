import { setTimeout as sleep } from "node:timers/promises";
import type { LightClient } from "../../src/cli/load/light-client.ts";
import { LoopMonitor } from "../../src/cli/loop-monitor.ts";
import { startPostgres } from "../../test/cluster/postgres.ts";
import { until } from "../../test/support/processes.ts";
import { percent, type Row } from "../benchmark.ts";
import { FRAME_MS } from "../load/arena-crowd.ts";
import type { Host } from "../load/hosts.ts";
import { meter } from "../proc.ts";
import { Load, OWNER_REGION, type Settings, startMember } from "./setups.ts";

/** A trial waits a random part of this more, so that the signal meets any moment between two writes. */
const PLAY_MS = 700;

interface Processes {
  readonly owner: Host;
  readonly other: Host;
  readonly databasePid: number;
}

/** Signals a process that has every room, and waits until all of its players are back. */
async function trial(
  settings: Settings,
  { owner, other, databasePid }: Processes,
  signal: string,
  rooms: number,
) {
  const setup = { hosts: [owner, other], urls: [`${other.url}?region=${OWNER_REGION}`] };
  const load = new Load(setup, settings, { timed: true });
  try {
    await load.fillTo(rooms);
    await sleep(PLAY_MS * (1 + Math.random()));
    const { tally, members } = load;
    const own = new LoopMonitor();
    const meters = [other.pid, databasePid].map((pid) => meter(pid));
    const startMs = performance.now();
    process.kill(owner.pid, signal);
    await until(() => tally.gaps.count + tally.drops.count >= members.length && !load.away.size);
    const tookMs = performance.now() - startMs;
    const cpuMs = meters.map((read) => `${(read() * tookMs).toFixed(0)} ms`);
    own.stop();
    const { stalled } = own.read();
    const logOf = (roomId: string) => {
      const line = other.lines.find(
        (it) => it.includes('"restored"') && it.includes(`"${roomId}"`),
      );
      return line && JSON.parse(line);
    };
    await until(() => [...load.groups.keys()].every(logOf));
    const losses = [...load.groups].map(([roomId, group]) => {
      const seen = [...group.members].map((it) => (it as LightClient).interruptedFrame);
      return Math.max(0, Math.max(...seen) - logOf(roomId).frame);
    });
    return {
      "median gap": `${tally.gaps.quantile(0.5).toFixed(0)} ms`,
      "longest gap": `${tally.gaps.quantile(1).toFixed(0)} ms`,
      "most play lost": `${(Math.max(...losses) * FRAME_MS).toFixed(0)} ms`,
      "rooms reset": [...load.groups.keys()].filter((id) => logOf(id).epoch > 1).length,
      "seats lost": tally.drops.count,
      "CPU of the other": `${cpuMs[0]}`,
      "of Postgres": `${cpuMs[1]}`,
      "generator stalled": percent(stalled),
    };
  } finally {
    load.leave();
    await owner.stop();
  }
}

/** A row for each trial. The players know only the other process's address, as if it were a balancer's. */
export async function gaps(settings: Settings, rooms: number, rounds: number): Promise<Row[]> {
  const { url, pid: databasePid, stop } = await startPostgres();
  const other = await startMember(settings, url, { direct: true });
  const rows: Row[] = [];
  try {
    for (const signal of ["SIGKILL", "SIGTERM"]) {
      for (let round = 0; round < rounds; round++) {
        const direct = round % 2 === 0;
        const owner = await startMember(settings, url, { direct, region: OWNER_REGION });
        const figures = await trial(settings, { owner, other, databasePid }, signal, rooms);
        rows.push({ signal, players: direct ? "direct" : "forwarded", ...figures });
      }
    }
  } finally {
    await other.stop();
    await stop();
  }
  return rows;
}
