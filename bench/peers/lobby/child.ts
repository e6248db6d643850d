// One side of one measurement, in a process of its own: child.js LIBRARY JOB ARGUMENTS.
import { setTimeout as sleep } from "node:timers/promises";
import type { Matchmaker } from "./matchmaker.ts";

export interface Arrival {
  /** From when the player was due, so a generator that falls behind does not flatter the server. */
  readonly waitedMs: number;
  readonly seatedAtMs: number;
  /** Undefined if the player was refused. */
  readonly roomId?: string;
}

const WARM_UP_PLAYERS = 64;
const MATCHES = 2000;
const MATCHING_MS = 3000;

const [library, job, ...args] = process.argv.slice(2);
const matchmaker: Matchmaker = (await import(new URL(`${library}.js`, import.meta.url).href))
  .default;

async function crowd(url: string, players: number, overMs: number): Promise<Arrival[]> {
  // They fill whole rooms, which leaves the queue as empty as it began.
  for (let i = 0; i < WARM_UP_PLAYERS; i++) await matchmaker.join(url);
  const startMs = performance.now();
  const arrive = async (dueMs: number): Promise<Arrival> => {
    await sleep(dueMs);
    const roomId = await matchmaker.join(url).catch(() => undefined);
    const seatedAtMs = performance.now() - startMs;
    return { waitedMs: seatedAtMs - dueMs, seatedAtMs, ...(roomId && { roomId }) };
  };
  return Promise.all(Array.from({ length: players }, (_, i) => arrive((i * overMs) / players)));
}

/** Microseconds for one match: the second of two rounds, the first being the warm-up. */
async function cost(rooms: number): Promise<number> {
  const match = await matchmaker.withOpenRooms(rooms);
  let us = NaN;
  for (let round = 0; round < 2; round++) {
    const startMs = performance.now();
    let count = 0;
    for (; count < MATCHES && performance.now() - startMs < MATCHING_MS; count++) await match();
    us = (1000 * (performance.now() - startMs)) / count;
  }
  return us;
}

if (job === "serve") {
  console.log(`listening ${await matchmaker.serve()}`);
} else {
  const [first, players, overMs] = args as [string, string?, string?];
  const result = await (job === "cost"
    ? cost(+first)
    : crowd(first, Number(players), Number(overMs)));
  process.stdout.write(JSON.stringify(result), () => process.exit());
}
