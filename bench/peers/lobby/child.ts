// One side of one measurement, in a process of its own: child.js LIBRARY JOB ARGUMENTS.
import { setTimeout as sleep } from "node:timers/promises";
import { cpuMs } from "../../proc.ts";
import type { Matchmaker } from "./matchmaker.ts";

export interface Arrival {
  /** From when the player was due, so a generator that falls behind does not flatter the server. */
  readonly waitedMs: number;
  readonly seatedAtMs: number;
  /** Undefined if the player was refused. */
  readonly roomId?: string;
}

export interface Crowd {
  readonly arrivals: Arrival[];
  /** From the first arrival until the last has a seat. */
  readonly serverCpuMs: number;
  readonly playersCpuMs: number;
}

const WARM_UP_PLAYERS = 64;
const MATCHES = 2000;
const MATCHING_MS = 3000;

const [library, job, ...args] = process.argv.slice(2);
const matchmaker: Matchmaker = (await import(new URL(`${library}.js`, import.meta.url).href))
  .default;

function ownCpuUs(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

async function crowd(url: string, pid: number, players: number, overMs: number): Promise<Crowd> {
  // They fill whole rooms, which leaves the queue as empty as it began.
  for (let i = 0; i < WARM_UP_PLAYERS; i++) await matchmaker.join(url);
  const [startMs, serverBeforeMs, ownBeforeUs] = [performance.now(), cpuMs(pid), ownCpuUs()];
  const arrive = async (dueMs: number): Promise<Arrival> => {
    await sleep(dueMs);
    const roomId = await matchmaker.join(url).catch(() => undefined);
    const seatedAtMs = performance.now() - startMs;
    return { waitedMs: seatedAtMs - dueMs, seatedAtMs, ...(roomId && { roomId }) };
  };
  const dueTimes = Array.from({ length: players }, (_, i) => (i * overMs) / players);
  return {
    arrivals: await Promise.all(dueTimes.map(arrive)),
    serverCpuMs: cpuMs(pid) - serverBeforeMs,
    playersCpuMs: (ownCpuUs() - ownBeforeUs) / 1000,
  };
}

/** Microseconds of CPU for one match: the second of two rounds, the first being the warm-up. */
async function cost(rooms: number): Promise<number> {
  const match = await matchmaker.withOpenRooms(rooms);
  let us = NaN;
  for (let round = 0; round < 2; round++) {
    const [startMs, beforeUs] = [performance.now(), ownCpuUs()];
    let count = 0;
    for (; count < MATCHES && performance.now() - startMs < MATCHING_MS; count++) await match();
    us = (ownCpuUs() - beforeUs) / count;
  }
  return us;
}

if (job === "serve") {
  console.log(`listening ${await matchmaker.serve()}`);
} else {
  const [first = "", pid, players, overMs] = args;
  const result = await (job === "cost"
    ? cost(+first)
    : crowd(first, Number(pid), Number(players), Number(overMs)));
  process.stdout.write(JSON.stringify(result), () => process.exit());
}
