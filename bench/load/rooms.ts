import { setTimeout as sleep } from "node:timers/promises";
import type { Row } from "../benchmark.ts";
import { Crowd } from "./crowd.ts";
import { canStore, type Host, type HostName, residentMb, startHost } from "./hosts.ts";
import type { Script } from "./script.ts";
import { observe } from "./window.ts";

async function withHost(
  name: HostName,
  script: Script,
  measure: (host: Host, crowd: Crowd) => Promise<Row[]>,
): Promise<Row[]> {
  const host = await startHost(name);
  const crowd = new Crowd(script);
  const label = (await canStore(name)) ? name : `${name}, in memory`;
  try {
    return (await measure(host, crowd)).map((row) => ({ host: label, ...row }));
  } finally {
    crowd.leave();
    await host.stop();
  }
}

async function fillTo(rooms: number, host: Host, crowd: Crowd): Promise<void> {
  while (crowd.rooms < rooms) crowd.time(await crowd.fill(host.url, `room ${crowd.rooms}`));
}

/** Adds rooms, step by step, until the host no longer keeps time. */
export const capacity = (name: HostName, script: Script, steps: number[], seconds: number) =>
  withHost(name, script, async (host, crowd) => {
    const rows: Row[] = [];
    for (const rooms of steps) {
      await fillTo(rooms, host, crowd);
      const { holds, row } = await observe(crowd, seconds, { host });
      rows.push({ rooms, ...row, memory: `${residentMb(host.pid).toFixed(0)} MB` });
      if (!holds) break;
    }
    return rows;
  });

/** Resident memory beyond the idle host's, for each room: the mean of each minute's readings. */
export const memory = (name: HostName, script: Script, rooms: number, minutes: number) =>
  withHost(name, script, async (host, crowd) => {
    await sleep(2000);
    const idleMb = residentMb(host.pid);
    await fillTo(rooms, host, crowd);
    const row: Row = { rooms, idle: idleMb.toFixed(0) };
    for (let minute = 1; minute <= minutes; minute++) {
      let meanMb = 0;
      for (let second = 0; second < 60; second++) {
        await sleep(1000);
        meanMb += residentMb(host.pid) / 60;
        crowd.latenessMs = [];
      }
      row[`${minute} min`] = ((meanMb - idleMb) / rooms).toFixed(2);
    }
    return [{ ...row, dropped: crowd.failures.length }];
  });
