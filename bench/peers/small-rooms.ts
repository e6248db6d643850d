// What a room costs when its game costs nothing. bench/peers/README.md has the method.
import { type Benchmark, count, printTable } from "../benchmark.ts";
import { type Contenders, runRooms } from "./measure.ts";
import { setUp } from "./processes.ts";
import { format } from "./results.ts";
import { TURNS_PER_SECOND } from "./workload.ts";

const PLAYERS = 4;

const PAIRS: Record<string, Contenders> = {
  "no input": { rooms: ["small-rooms", "stillRooms"], bare: ["small-rooms", "stillBare"] },
  [`${TURNS_PER_SECOND} inputs a second`]: {
    rooms: ["small-rooms", "rooms"],
    bare: ["small-rooms", "bare"],
  },
};

export default {
  summary: "The CPU of four-player rooms of a trivial game, and of a bare ws server, on Node.",
  options: {
    rooms: { value: "N", help: "how many (10)" },
    seconds: { value: "N", help: "to measure, after 4N to warm up (5)" },
  },
  async run(options) {
    const rooms = count(options, "rooms", 10, 100);
    const forMs = 1000 * count(options, "seconds", 5, 600);
    await setUp();
    const rows = [];
    for (const [players, pair] of Object.entries(PAIRS)) {
      const runs = await runRooms(pair, 0, forMs, PLAYERS * rooms);
      const [ours = NaN, bare = NaN] = runs.map(([, { cpu }]) => cpu);
      rows.push({
        players,
        Rollroom: format(ours),
        "bare ws": format(bare),
        ratio: format(ours / bare),
      });
    }
    printTable(`CPU of ${rooms} rooms, ms a second`, rows);
  },
} satisfies Benchmark;
