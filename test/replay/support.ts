import { identityOf } from "../../src/protocol/identity.ts";
import { encodeSnapshot } from "../../src/protocol/snapshot.ts";
import { prepare } from "../../src/sim/game.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { writeReplay } from "../../src/storage/replay/write.ts";
import { probe, probeRules, probeWith } from "../support/games.ts";

/** A replay of one player who steers and taps, with a snapshot at each end. */
export async function clip(count, { game = probe, hashEvery = 1, ...changes } = {}) {
  await prepare(game);
  const simulation = new Simulation(game).setup(checkpointOf("clip"));
  const snapshot = encodeSnapshot(game, simulation);
  const frames = Array.from({ length: count }, (_, i) => {
    const record = emptyRecord();
    if (i === 0) record.joins.push({ slot: 0, id: 1, json: "{}" });
    if (i % 10 === 9) record.inputs.push({ slot: 0, patch: [(i % 256) - 128, undefined, 1] });
    simulation.step(record);
    return { record, hash: simulation.frame % hashEvery ? null : simulation.hash() };
  });
  return writeReplay({
    identity: identityOf(game),
    tickRate: game.tickRate,
    payload: "",
    seed: "clip",
    snapshot,
    frames,
    lastSnapshot: encodeSnapshot(game, simulation),
    ...changes,
  });
}

/** The probe game, with something more done on one frame. */
export const changedOn = (frame, change) =>
  probeWith({
    step(state, ctx) {
      probeRules.step(state, ctx);
      if (ctx.frame === frame) change(state);
    },
  });
