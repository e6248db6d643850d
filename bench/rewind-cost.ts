// What lag compensation adds to a rollback and to a snapshot.
import { encodeSnapshot } from "../src/protocol/snapshot.ts";
import { anyGame, prepare } from "../src/sim/game.ts";
import { blend, defineGame, input, lagCompensation } from "../src/sim/index.ts";
import { checkpointOf } from "../src/sim/math/random.ts";
import { emptyRecord } from "../src/sim/record.ts";
import { Simulation } from "../src/sim/simulation.ts";
import { quantile, type Row } from "./benchmark.ts";

const ROLLBACK_FRAMES = 8;

async function measure(named: number, others: number, rewinds: boolean) {
  const spots = (length: number) =>
    Array.from({ length }, (_, id) => ({ id, x: id / 3, y: id / 7 }));
  const setup = () => ({ named: spots(named), others: spots(others) });
  const game = anyGame(
    defineGame({
      name: "rewind cost",
      version: 1,
      tickRate: 60,
      maxPlayers: 1,
      input: { fire: input.press() },
      view: blend<ReturnType<typeof setup>>({
        named: { each: { x: "linear", y: "linear" }, id: ({ id }) => id },
      }),
      rewind: rewinds ? lagCompensation({ inputs: ["fire"] }) : undefined,
      setup,
      step(state) {
        for (const spot of state.named) spot.x += 0.1;
      },
    }),
  );
  await prepare(game);
  const confirmed = new Simulation(game).setup(checkpointOf(1));
  const predicted = new Simulation(game);
  const timesMs = Array.from({ length: 400 }, () => {
    const startMs = performance.now();
    confirmed.step(emptyRecord());
    confirmed.hash();
    predicted.copyFrom(confirmed);
    for (let frame = 0; frame < ROLLBACK_FRAMES; frame++) predicted.step(emptyRecord());
    return performance.now() - startMs;
  });
  return { ms: quantile(timesMs, 0.5), bytes: encodeSnapshot(game, confirmed).length };
}

export async function rewindCosts(): Promise<Row[]> {
  const rows: Row[] = [];
  // The first is run twice, to warm the engine up.
  await measure(8, 0, true);
  for (const [named, others] of [
    [8, 0],
    [8, 1000],
    [100, 0],
    [1000, 0],
  ] as const) {
    const [without, within] = [
      await measure(named, others, false),
      await measure(named, others, true),
    ];
    rows.push({
      "entities in view": named,
      "other entities": others,
      "added to a rollback": `${(within.ms - without.ms).toFixed(2)} ms`,
      "added to a snapshot": `${((within.bytes - without.bytes) / 1000).toFixed(0)} kB`,
    });
  }
  return rows;
}
