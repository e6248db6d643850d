import { quietly } from "../../base/error.ts";
import type { FrameRecord } from "../../sim/record.ts";
import { Simulation } from "../../sim/simulation.ts";

/**
 * The record as a room would commit it after `from`: without the commands that the game refuses.
 * They are tried on a copy, and a throw is left for the real step to meet.
 */
export function withoutRefused(from: Simulation, record: FrameRecord): FrameRecord {
  if (!record.commands.length) return record;
  const trial = new Simulation(from.game).copyFrom(from);
  quietly(() => trial.step(record));
  const { culprit, refusal } = trial;
  quietly(() => trial.dispose());
  if (refusal === undefined) return record;
  return withoutRefused(from, {
    ...record,
    commands: record.commands.filter((it) => it !== culprit),
  });
}
