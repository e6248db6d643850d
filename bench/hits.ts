import { links } from "../src/testing/index.ts";
import { rangeGame, shoot } from "../test/support/shooting-range.ts";
import { type Benchmark, count, percent, printTable, type Row, readText } from "./benchmark.ts";
import { rewindCosts } from "./rewind-cost.ts";

const ROUND_TRIPS_MS = [30, 100, 200, 250];
/** A name, whether it is in state mode, the tick rate, and the send rate. */
const SETUPS = [
  ["inputs, 60 Hz", false, 60, 60],
  ["inputs, 30 Hz", false, 30, 30],
  ["state, 60 Hz", true, 60, 60],
  ["state, 30 Hz", true, 30, 30],
  ["state, 60 Hz, 20 sends", true, 60, 20],
] as const;

export default {
  summary: "How many shots that are aimed at what the page draws hit, in virtual time.",
  options: {
    seconds: { value: "COUNT", help: "Of shooting, for each figure. Default: 60." },
    cost: { help: "Measures only what it adds to a rollback and a snapshot." },
    traces: { value: "FILE,FILE", help: "Recordings of round trips, for the shooter's link." },
  },
  async run(options) {
    if (options.cost) return printTable("At 60 Hz, with a maxMs of 500", await rewindCosts());
    const forMs = 1000 * count(options, "seconds", 60, 3600);
    const shooterLinks = [
      ...ROUND_TRIPS_MS.map((rttMs) => [`${rttMs} ms`, { rttMs }] as const),
      ["wifi", links.wifi] as const,
      ...(options.traces?.split(",") ?? []).map(
        (path) => [path.trim().split(/[/\\]/).at(-1), { trace: readText(path.trim()) }] as const,
      ),
    ];
    const beside = (random: { pick(items: number[]): number }): number => random.pick([-1.4, 1.4]);
    const tables: Record<string, Row[]> = { within: [], beside: [], cancelled: [], without: [] };
    for (const [setup, hidden, tickRate, sendRateHz] of SETUPS) {
      const rows = Object.values(tables).map((table) => table[table.push({ setup }) - 1] as Row);
      for (const [name, link] of shooterLinks) {
        const measure = async (compensates: boolean, more = {}) => {
          const game = rangeGame({ tickRate, hidden, compensates });
          const result = await shoot(game, { link, forMs, room: { sendRateHz }, ...more });
          if (result.problems.length) throw new Error(result.problems.join("\n"));
          return result;
        };
        const within = await measure(true);
        const off = await measure(true, { offset: beside });
        const without = await measure(false, { forMs: forMs / 4 });
        const shares = [
          within.hits / within.shots,
          off.hits / off.shots,
          within.cancelled / within.played,
          without.hits / without.shots,
        ];
        for (const [i, row] of rows.entries()) row[`${name}`] = percent(shares[i] as number);
      }
    }
    const titles = [
      "Hits, of shots aimed within 0.9 radii of the drawn centre",
      "Hits, of shots aimed 1.4 radii off it",
      "Hit effects that were predicted and then cancelled",
      "Hits without lag compensation, of shots aimed within 0.9 radii",
    ];
    for (const [i, rows] of Object.values(tables).entries()) printTable(titles[i] as string, rows);
  },
} satisfies Benchmark;
