import type { Game } from "../../sim/game-types.ts";
import { Simulation } from "../../sim/simulation.ts";
import { begin, idle } from "../../testing/sync/runs.ts";
import type { Match } from "../../testing/sync/trial.ts";

/** The round trip whose rollback is timed. */
const ROLLBACK_MS = 100;
/** Timing stops after this long. */
const BUDGET_MS = 1000;

const median = (values: readonly number[]): number =>
  Float64Array.from(values).sort()[values.length >> 1] as number;

const show = (ms: number): string => `${Number(ms.toPrecision(2))} ms`;

function timed(work: () => void): number {
  const startMs = performance.now();
  work();
  return performance.now() - startMs;
}

/** Plays a match again, and gives the medians of a confirmed frame and of a rollback. */
export function costOf(game: Game, match: Match): string | undefined {
  if (!match.frames.length) return undefined;
  const records = match.frames.map(({ record }) => record);
  const depth = Math.min(Math.ceil((ROLLBACK_MS * game.tickRate) / 1000), records.length);
  const { simulation } = begin(idle(game, match), match);
  const predicted = new Simulation(game);
  const [frames, rollbacks]: [number[], number[]] = [[], []];
  const endMs = performance.now() + BUDGET_MS;
  for (const [at, record] of records.entries()) {
    const ahead = records.slice(at, at + depth);
    if (ahead.length < depth || (at && performance.now() > endMs)) break;
    rollbacks.push(
      timed(() => {
        predicted.copyFrom(simulation);
        for (const guess of ahead) predicted.step(guess);
      }),
    );
    frames.push(
      timed(() => {
        simulation.step(record);
        simulation.hash();
      }),
    );
  }
  simulation.dispose();
  predicted.dispose();
  const tick = show(1000 / game.tickRate);
  return `a frame takes ${show(median(frames))} of its ${tick}, and a rollback of ${depth} takes ${show(median(rollbacks))}`;
}
