// Quick match beside Colyseus's joinOrCreate. bench/peers/README.md has the method.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { RUNTIMES, startProcess } from "../../../test/support/processes.ts";
import { type Benchmark, count, printTable, quantile, type Row } from "../../benchmark.ts";
import { BUILT, setUp } from "../processes.ts";
import type { Arrival, Crowd } from "./child.ts";
import { MAX_PLAYERS } from "./matchmaker.ts";

const CHILD = `${BUILT}/lobby/child.js`;
const LIBRARIES = ["rollroom", "colyseus"];
const OPEN_ROOMS = [100, 1000, 10_000];

async function run<T>(
  [command = "", ...flags]: string[],
  ...args: (string | number)[]
): Promise<T> {
  const all = [...flags, CHILD, ...args.map(String)];
  return JSON.parse((await promisify(execFile)(command, all, { timeout: 180_000 })).stdout);
}

async function crowd(library: string, runtime: "bun" | "node", players: number, overMs: number) {
  const server = await startProcess([...RUNTIMES[runtime], CHILD, library, "serve"], {}, false);
  try {
    const { url, pid } = server;
    return await run<Crowd>(RUNTIMES.node, library, "crowd", url, pid, players, overMs);
  } finally {
    await server.kill("SIGKILL");
  }
}

/** Times are the median of the runs, and counts are the worst. */
function summarize(crowds: Crowd[]): Row {
  const runs = crowds.map(({ arrivals }) => arrivals);
  const cpu = (of: (crowd: Crowd) => number): string => quantile(crowds.map(of), 0.5).toFixed(0);
  const median = (of: (arrivals: Arrival[]) => number): string =>
    quantile(runs.map(of), 0.5).toFixed(1);
  const wait = (share: number): string =>
    median((arrivals) =>
      quantile(
        arrivals.map(({ waitedMs }) => waitedMs),
        share,
      ),
    );
  const roomsIn = (arrivals: Arrival[]): number =>
    new Set(arrivals.flatMap(({ roomId }) => roomId ?? [])).size;
  return {
    seated: Math.min(...runs.map((arrivals) => arrivals.filter(({ roomId }) => roomId).length)),
    rooms: Math.max(...runs.map(roomsIn)),
    "p10 wait, ms": wait(0.1),
    "median wait, ms": wait(0.5),
    "p99 wait, ms": wait(0.99),
    "last seated at, ms": median((arrivals) => Math.max(...arrivals.map((it) => it.seatedAtMs))),
    "server CPU, ms": cpu(({ serverCpuMs }) => serverCpuMs),
    "players' CPU, ms": cpu(({ playersCpuMs }) => playersCpuMs),
  };
}

export default {
  summary: "A crowd finds matches, and one match among many open rooms, beside Colyseus.",
  options: {
    players: { value: "N", help: "in the crowd (1000)" },
    runs: { value: "N", help: "of each crowd (3)" },
  },
  async run(options) {
    const players = count(options, "players", 1000, 1000);
    const runs = count(options, "runs", 3, 20);
    await setUp();
    for (const seconds of [10, 1]) {
      const results = new Map<string, Crowd[]>();
      // In turns, so that other work on the machine falls on all alike.
      for (let i = 0; i < runs; i++) {
        for (const [library, runtime] of [
          ["rollroom", "bun"],
          ["colyseus", "bun"],
          ["colyseus", "node"],
        ] as const) {
          const server = `${library} on ${runtime}`;
          const result = await crowd(library, runtime, players, 1000 * seconds);
          results.set(server, [...(results.get(server) ?? []), result]);
        }
      }
      printTable(
        `${players} players in ${seconds} s, who need ${Math.ceil(players / MAX_PLAYERS)} rooms`,
        [...results].map(([server, all]) => ({ server, ...summarize(all) })),
      );
    }
    const rows: Row[] = [];
    for (const library of LIBRARIES) {
      const row: Row = { "open rooms": library };
      // The space keeps a number from being a numeric key, which would come first.
      for (const rooms of OPEN_ROOMS) {
        row[`${rooms} `] = (await run<number>(RUNTIMES.bun, library, "cost", rooms)).toFixed(1);
      }
      rows.push(row);
    }
    printTable("One match on Bun, µs of CPU", rows);
  },
} satisfies Benchmark;
