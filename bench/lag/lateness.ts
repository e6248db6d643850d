import { defineGame, input } from "rollroom";
import { type LinkOptions, simulate } from "rollroom/testing";
import { Trace } from "../../src/testing/links/trace.ts";
import { mean, percent, type Row } from "../benchmark.ts";

const PLAYERS = 8;
/** Players start this far apart, so that each meets a trace at another point and phase. */
const STAGGER_MS = 1237;
const MIN_DURATION_MS = 240_000;

/** When an input arrives has nothing to do with the rules, so there are hardly any. */
const gameAt = (tickRate: number) =>
  defineGame({
    name: "lag",
    version: 1,
    tickRate,
    maxPlayers: PLAYERS,
    input: { aim: input.angle() },
    setup: () => ({ sum: 0 }),
    step(state, ctx) {
      for (const { input } of ctx.players) state.sum += input.aim;
    },
  });

/** Every input counts, from each player's first. */
export async function lateness(name: string, link: LinkOptions, tickRate: number): Promise<Row> {
  const trace = link.trace === undefined ? undefined : new Trace(link.trace);
  const { players, problems } = await simulate(gameAt(tickRate), {
    players: Array.from({ length: PLAYERS }, (_, i) => ({
      joinAfterMs: i * STAGGER_MS,
      playHz: 20,
    })),
    link,
    durationMs: Math.max(MIN_DURATION_MS, trace?.durationMs ?? 0),
  });
  if (problems.length) throw new Error(problems.join("\n"));
  const total = (figure: "inputs" | "lateInputs" | "droppedInputs"): number =>
    players.reduce((sum, { stats }) => sum + stats[figure], 0);
  const sent = total("inputs") + total("droppedInputs");
  // Jitter is drawn evenly for each way, so the two add up to `jitterMs` at the median.
  const rttMs = trace?.medianMs ?? (link.rttMs ?? 0) + (link.jitterMs ?? 0);
  return {
    link: name,
    Hz: tickRate,
    "median round trip": `${rttMs} ms, ${((rttMs * tickRate) / 1000).toFixed(1)} frames`,
    inputs: sent,
    "late or dropped": percent((total("lateInputs") + total("droppedInputs")) / sent, 2),
    "mean depth": mean(players.map(({ stats }) => stats.meanPredictionFrames)).toFixed(1),
  };
}
