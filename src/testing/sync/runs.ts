// The ways to reach a frame that must all equal never having stopped.
import { decodeSnapshot } from "../../protocol/snapshot.ts";
import { parseConstants } from "../../sim/constants.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Game } from "../../sim/game-types.ts";
import type { Checkpoint } from "../../sim/math/random.ts";
import { emptyRecord, type FrameRecord } from "../../sim/record.ts";
import { Simulation } from "../../sim/simulation.ts";

const MAX_ROLLBACK_FRAMES = 8;
/** The late joiner is away for this long, then there for as long, and so on. */
const VISIT_FRAMES = 16;

/** What decides frame 0. */
export interface Start {
  readonly checkpoint: Checkpoint;
  /** As JSON. */
  readonly payload: string;
}

/** A simulation, and what its newest frame emitted. */
export interface Outcome {
  readonly simulation: Simulation;
  readonly emitted: readonly Emission[];
}

/** How a failure speaks of a run. */
export interface RunDescription {
  /** Completes "a run that". */
  readonly name: string;
  /** What usually makes this run differ. */
  readonly causes: string;
}

export interface Run extends RunDescription {
  /** All that it must free in the end. */
  readonly simulations: readonly Simulation[];
  /** Frame 0, if this run has one. */
  begin?(): Outcome;
  /** `before` is the snapshot of the frame before. Gives nothing for a frame that it sits out. */
  step(record: FrameRecord, before: Uint8Array): Outcome | undefined;
}

export const idle = (game: Game, { payload }: Start): Simulation =>
  new Simulation(game, parseConstants(game, payload));

export const begin = (simulation: Simulation, { checkpoint }: Start): Outcome => ({
  simulation: simulation.setup(checkpoint),
  emitted: [],
});

export const advance = (simulation: Simulation, record: FrameRecord): Outcome => ({
  simulation,
  emitted: simulation.step(record),
});

export function restored(game: Game, start: Start): Run {
  const simulation = idle(game, start);
  return {
    name: "was restored from a snapshot of the frame before",
    causes:
      "a field that the serializer or afterRestore forgets, a variable outside the state, a clock, or a comparison with a constant object by identity",
    simulations: [simulation],
    step: (record, before) => advance(simulation.restore(decodeSnapshot(game, before)), record),
  };
}

export function rolledBack(game: Game, start: Start): Run {
  const confirmed = idle(game, start);
  const predicted = new Simulation(game);
  const records: FrameRecord[] = [];
  return {
    name: "was set up again, rolled back and simulated again",
    causes:
      "a variable outside the state, a change to the level, a clock, or a copy that shares a part of the state",
    simulations: [confirmed, predicted],
    begin: () => begin(confirmed, start),
    step(record) {
      if (records.length === MAX_ROLLBACK_FRAMES) {
        for (const settled of records.splice(0)) confirmed.step(settled);
      }
      // A wrong guess first, which must leave no trace.
      predicted.copyFrom(confirmed).step(emptyRecord());
      predicted.copyFrom(confirmed);
      for (const earlier of records) predicted.step(earlier);
      records.push(record);
      return advance(predicted, record);
    },
  };
}

/** `game` is from another load of its module, as on another machine. */
export function reloaded(game: Game, start: Start): Run {
  const simulation = idle(game, start);
  return {
    name: "used a freshly loaded copy of the module",
    causes:
      "Math or a clock that is captured or called as a module loads, also in a package, or a module variable",
    simulations: [simulation],
    begin: () => begin(simulation, start),
    step: (record) => advance(simulation, record),
  };
}

/** `game` is from another load of its module, which sees neither `setup` nor half of the frames. */
export function joinedLate(game: Game, start: Start): Run {
  const simulation = idle(game, start);
  let frames = 0;
  return {
    name: "joined late, with a freshly loaded copy of the module",
    causes: "something that setup or an earlier frame left outside the state",
    simulations: [simulation],
    step(record, before) {
      const phase = frames++ % (2 * VISIT_FRAMES);
      if (phase < VISIT_FRAMES) return undefined;
      if (phase === VISIT_FRAMES) simulation.restore(decodeSnapshot(game, before));
      return advance(simulation, record);
    },
  };
}
