// One round of pairing in a full queue. bench/README.md has the method.
import { MAX_TICKETS } from "../src/matchmaking/limits.ts";
import { REGIONS } from "../src/matchmaking/region.ts";
import type { Group } from "../src/matchmaking/ticket.ts";
import { WaitingList } from "../src/matchmaking/waiting-list.ts";
import { checkpointOf, Generator } from "../src/sim/math/random.ts";
import { type Benchmark, printTable, quantile } from "./benchmark.ts";

const ROUNDS = 21;
/** From a window in which no one is matched to one in which everyone is. */
const WINDOWS = [0, 10, 20, 30, 40, 50, 100, 400, 3000];
const PARTIES = { alone: [1], "1 to 4": [1, 2, 3, 4], "all of 3": [3] };

function roundMs(size: number, parties: number[], start: number, seed: number): number {
  const random = new Generator().restore(checkpointOf(seed));
  const list = new WaitingList();
  while (list.length < MAX_TICKETS) {
    const [rating, region] = [3000 * random.next(), random.pick(REGIONS.slice(0, 3))];
    const member = () => ({ rating, region, sinceMs: 0 });
    list.hold(Array.from({ length: random.pick(parties) }, member) as unknown as Group);
  }
  const before = process.cpuUsage();
  list.takeMatches(size, { start, perSecond: 0 }, 0);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function slowestMs(size: number, parties: number[]): string {
  const medians = WINDOWS.map((window) =>
    quantile(
      Array.from({ length: ROUNDS }, (_, seed) => roundMs(size, parties, window, seed)),
      0.5,
    ),
  );
  return Math.max(...medians).toFixed(1);
}

export default {
  summary: "One round of pairing in a rated queue that is full.",
  options: {},
  async run() {
    const rows = Object.entries(PARTIES).map(([name, parties]) => ({
      parties: name,
      "matches of 4": slowestMs(4, parties),
      "matches of 80": slowestMs(80, parties),
    }));
    printTable(`A round for ${MAX_TICKETS} players at the slowest window, ms of CPU`, rows);
  },
} satisfies Benchmark;
