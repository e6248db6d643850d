// State mode beside Colyseus, on the game of the peer benchmark. docs/performance.md has the method.
import { type Benchmark, count, printTable } from "../benchmark.ts";
import { type Contenders, runRoom } from "./measure.ts";
import { setUp } from "./processes.ts";
import { COLYSEUS, format, PLAIN, SLAB } from "./results.ts";
import { PLAYERS } from "./workload.ts";

const SIZES = [100, 1000, 10_000];

const ROOMS: Contenders = {
  [COLYSEUS]: ["colyseus", "sockets"],
  [SLAB]: ["rollroom-state-mode", "slab"],
  [PLAIN]: ["rollroom-state-mode", "plain"],
  [`${SLAB}, ${PLAYERS} views`]: ["rollroom-state-mode", "filtered"],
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
      const rows = [];
      let peerDown: number | undefined;
      for (const [room, address] of Object.entries(ROOMS)) {
        const { down, up, cpu, frames } = await runRoom(address, entities, forMs);
        peerDown ??= down;
        rows.push({
          room,
          "B/s down": format(down),
          [`÷ ${COLYSEUS}`]: format(down / peerDown),
          "B/s up": format(up),
          "CPU, ms/s": format(cpu),
          "frames/s": format(frames),
        });
      }
      printTable(`${format(entities)} entities`, rows);
    }
  },
} satisfies Benchmark;
