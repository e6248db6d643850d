// State mode beside Colyseus, on the game of the peer benchmark. bench/peers/README.md has the method.
import { type Benchmark, count, printTable } from "../benchmark.ts";
import { type Contenders, runRooms } from "./measure.ts";
import { setUp } from "./processes.ts";
import { COLYSEUS, format, PLAIN, SLAB } from "./results.ts";
import { PLAYERS } from "./workload.ts";

const SIZES = [100, 1000, 10_000];

/** The first of each group is what the others are compared with. */
const GROUPS: Record<string, Contenders> = {
  "nothing hidden": {
    [COLYSEUS]: ["colyseus", "sockets"],
    [SLAB]: ["rollroom-state-mode", "slab"],
    [PLAIN]: ["rollroom-state-mode", "plain"],
  },
  [`${PLAYERS} views of a tenth each`]: {
    [COLYSEUS]: ["colyseus", "filtered"],
    [SLAB]: ["rollroom-state-mode", "filteredSlab"],
    [PLAIN]: ["rollroom-state-mode", "filteredPlain"],
  },
};

export default {
  summary: "Bytes and room CPU of state mode and Colyseus, at one send rate and precision.",
  options: {
    entities: { value: "N", help: `one size, in place of ${SIZES.join(", ")}` },
    seconds: { value: "N", help: "to measure a room, after 4N to warm up (3)" },
  },
  async run(options) {
    const sizes = options.entities ? [count(options, "entities", 1, 100_000)] : SIZES;
    const forMs = 1000 * count(options, "seconds", 3, 600);
    await setUp();
    for (const entities of sizes) {
      for (const [group, rooms] of Object.entries(GROUPS)) {
        const runs = await runRooms(rooms, entities, forMs);
        const peer = runs[0]?.[1] ?? { down: NaN, cpu: NaN };
        const rows = runs.map(([room, { down, up, cpu, frames }]) => ({
          room,
          "B/s down": format(down),
          [`bytes ÷ ${COLYSEUS}`]: format(down / peer.down),
          "B/s up": format(up),
          "CPU, ms/s": format(cpu),
          [`CPU ÷ ${COLYSEUS}`]: format(cpu / peer.cpu),
          "frames/s": format(frames),
        }));
        printTable(`${format(entities)} entities, ${group}`, rows);
      }
    }
  },
} satisfies Benchmark;
