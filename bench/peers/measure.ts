import { setTimeout as sleep } from "node:timers/promises";
import { quantile } from "../benchmark.ts";
import type { Address } from "./contender.ts";
import { startChild } from "./processes.ts";
import { PLAYERS } from "./workload.ts";

export type Contenders = Readonly<Record<string, Address>>;

const WARM_UP_MS = 700;
const BATCH_MS = 10;
const MIN_BATCHES = 3;
/** A room runs its code 60 times a second, so V8 goes on compiling it for a long while. */
const SERVER_WARM_UP_SHARE = 4;
const JOINS = 3;
/** Up to this size, a few rooms and their players leave most of two cores idle. */
const SIDE_BY_SIDE_ENTITIES = 1000;

/**
 * The trials take turns at running a batch, until each has had `forMs`. Other work on the machine
 * only ever adds time, so each one's figure is its fastest batch.
 */
export async function runTrials(
  contenders: Contenders,
  entities: number,
  forMs: number,
): Promise<Record<string, number>> {
  const runs = [];
  for (const [label, address] of Object.entries(contenders)) {
    const child = startChild();
    await child.call("prepare", address, entities);
    await child.call("batch", Math.min(WARM_UP_MS, forMs));
    runs.push({ label, child, batches: [] as number[], spentMs: 0 });
  }
  for (let left = runs; left.length; ) {
    for (const run of left) {
      const startMs = performance.now();
      run.batches.push(await run.child.call("batch", BATCH_MS));
      run.spentMs += performance.now() - startMs;
    }
    left = left.filter((run) => run.spentMs < forMs || run.batches.length < MIN_BATCHES);
  }
  for (const { child } of runs) await child.stop();
  return Object.fromEntries(runs.map(({ label, batches }) => [label, Math.min(...batches)]));
}

/** A server in one process, and its players in another. */
async function withRoom<T>(
  address: Address,
  entities: number,
  players: number,
  use: (server: ReturnType<typeof startChild>, url: string) => Promise<T>,
): Promise<T> {
  const [server, bots] = [startChild(), startChild()];
  const url = await server.call("serve", address, entities);
  await bots.call("play", address, url, entities, players);
  const result = await use(server, url);
  await bots.stop();
  await server.stop();
  return result;
}

/** What a server uses in a second. Bytes are for one client. */
function runRoom(address: Address, entities: number, players: number, forMs: number) {
  return withRoom(address, entities, players, async (server) => {
    await sleep(SERVER_WARM_UP_SHARE * forMs);
    const before = await server.call("read");
    await sleep(forMs);
    const after = await server.call("read");
    const rate = (key: keyof typeof after): number =>
      (after[key] - before[key]) / (after.seconds - before.seconds);
    return {
      down: rate("down") / players,
      up: rate("up") / players,
      cpu: rate("cpuMs"),
      frames: rate("frames"),
    };
  });
}

/** Light rooms run at the same time, so that whatever else the machine does falls on all of them. */
export async function runRooms(
  contenders: Contenders,
  entities: number,
  forMs: number,
  players = PLAYERS,
) {
  const runs = [];
  for (const [label, address] of Object.entries(contenders)) {
    const run = runRoom(address, entities, players, forMs).then((it) => [label, it] as const);
    runs.push(entities <= SIDE_BY_SIDE_ENTITIES ? run : await run);
  }
  return Promise.all(runs);
}

/** The median time that a new process takes to join a match under way. */
export function runJoins(address: Address, entities: number): Promise<number> {
  return withRoom(address, entities, PLAYERS - JOINS, async (_, url) => {
    const times = [];
    for (let i = 0; i < JOINS; i++) {
      const joiner = startChild();
      times.push(await joiner.call("join", address, url, entities));
      await joiner.stop();
    }
    return quantile(times, 0.5);
  });
}
