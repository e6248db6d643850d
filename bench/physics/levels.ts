import { anyGame } from "../../src/sim/game.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { quantile, type Row } from "../benchmark.ts";
import { type HillsOptions, hills } from "./hills.ts";
import { advance, begin, bytesOf } from "./restores.ts";
import type { Engine } from "./scene.ts";

const DEPTH = 8;
/** By then every body is on the ground. None may sleep. */
const LANDED_FRAME = 120;
const FRAMES = 60;

type Level = [name: string, options: HillsOptions & { cells: number }];
type Times = Record<"step" | "frame" | "rollback", number>;

const SMALL: Level = ["20 m, in squares of 2 m", { cells: 10, size: 20 }];
const LARGE: Level[] = [2, 1, 0.5, 0.125].map((square) => [
  `${Math.round(174 * square)} m, in squares of ${square} m`,
  { cells: 174, size: 174 * square },
]);
const IN_WORLD: Level = [
  "348 m, as an ordinary collider",
  { cells: 174, size: 348, inWorld: true },
];

function cpuMsOf(times: number, run: () => unknown): number {
  const before = process.cpuUsage();
  for (let i = 0; i < times; i++) run();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / times;
}

/** Milliseconds of CPU, each over the same second of play. */
function timeRound(landed: Simulation): Times {
  const [confirmed, predicted] = [new Simulation(landed.game), new Simulation(landed.game)];
  advance(confirmed.copyFrom(landed), 1);
  const step = cpuMsOf(FRAMES, () => advance(confirmed, 1));
  advance(confirmed.copyFrom(landed), 1);
  const frame = cpuMsOf(FRAMES, () => advance(confirmed, 1).hash());
  const rollback = cpuMsOf(FRAMES / 6, () => advance(predicted.copyFrom(confirmed), DEPTH));
  confirmed.dispose();
  predicted.dispose();
  return { step, frame, rollback };
}

/** The levels take turns, so that whatever slows the machine slows all. Ratios are to the first. */
async function compare(engine: Engine, levels: Level[], rounds: number): Promise<Row[]> {
  const runs = [];
  for (const [name, options] of levels) {
    const landed = advance(await begin(anyGame(hills(engine, options)), 1), LANDED_FRAME);
    runs.push({ name, options, landed, times: [] as Times[] });
  }
  // The first third warms up, since the compiler's threads count as CPU time too.
  for (let round = -rounds / 2; round < rounds; round++) {
    for (const { landed, times } of runs) {
      const timed = timeRound(landed);
      if (round >= 0) times.push(timed);
    }
  }
  const median = (times: Times[] = [], key: keyof Times): number =>
    quantile(
      times.map((it) => it[key]),
      0.5,
    );
  const first = runs[0]?.times;
  return runs.map(({ name, options, landed, times }) => {
    const figure = (key: keyof Times): string => {
      const ms = median(times, key);
      return `${ms.toFixed(2)} ms, ${(ms / median(first, key)).toFixed(2)}×`;
    };
    return {
      level: name,
      triangles: (2 * options.cells * options.cells).toLocaleString("en"),
      snapshot: `${Math.round(bytesOf(landed).length / 1000).toLocaleString("en")} kB`,
      "step alone": figure("step"),
      frame: figure("frame"),
      rollback: figure("rollback"),
    };
  });
}

export async function timeLevels(engine: Engine): Promise<Row[]> {
  const rows = await compare(engine, [SMALL, ...LARGE], 30);
  // Apart, or the others would pay for collecting its garbage.
  return [...rows, ...(await compare(engine, [SMALL, IN_WORLD], 4)).slice(1)];
}
