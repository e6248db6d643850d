// A small game for each way to keep a state, with something of every kind in it.
import { encodeSnapshot } from "../../src/protocol/snapshot.ts";
import { prepare } from "../../src/sim/game.ts";
import { custom, defineGame, plain, singleton, slab, table } from "../../src/sim/index.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { probeRules, probeWith, rewinding } from "../support/games.ts";

const ants = slab({
  ants: table(16, { x: "f32", heading: "f64", life: "u8" }),
  nest: singleton({ born: "u32" }),
});

function stepAnts(state, { frame }) {
  state.ants.spawn({ heading: frame / 3, life: 1 + (frame % 4) });
  state.nest.born++;
  for (const ant of state.ants) if (--ant.life === 0) state.ants.despawn(ant.handle);
}

class Ledger {
  open = true;
  note = null;
  scores = new Map();
  cells = new Uint8Array(4);
}

const ledger = custom({
  type: Ledger,
  create: () => new Ledger(),
  serialize(stream, it) {
    it.open = stream.bool(it.open);
    it.note = stream.optional(it.note, stream.string);
    it.scores = stream.map(it.scores, stream.u32, stream.f64);
    stream.inPlace(it.cells);
  },
});

function stepLedger(state, { frame }) {
  state.note = `é${frame}`;
  state.scores.set(frame % 3, frame / 7);
}

class Flag {
  waves = 0;
}

const { name, version, tickRate, maxPlayers, input } = probeRules;
const gameOf = (store, setup, step) =>
  defineGame({ name, version, tickRate, maxPlayers, input, store, setup, step });

export const GAMES = {
  plain: probeWith({
    setup: (ctx) => ({
      ...probeRules.setup(ctx),
      more: [new Set(["a😀", 12n]), new Float32Array(3), Object.create(null), -0],
    }),
  }),
  slab: gameOf(ants, () => ants.create(), stepAnts),
  custom: gameOf(ledger, () => ledger.create(), stepLedger),
  "classes and parts": gameOf(
    plain({ classes: { Flag }, parts: { ants, ledger } }),
    () => ({ flag: new Flag(), ants: ants.create(), ledger: ledger.create() }),
    (state, ctx) => {
      state.flag.waves++;
      stepAnts(state.ants, ctx);
      stepLedger(state.ledger, ctx);
    },
  ),
  "lag compensation": probeWith(rewinding),
};

for (const game of Object.values(GAMES)) await prepare(game);

/** A match of two players, after so many frames. */
export function played(game, frames) {
  const simulation = new Simulation(game).setup(checkpointOf(1));
  const joins = [1, 2].map((id) => ({ id, slot: id - 1, json: '{"name":"Zoë"}' }));
  simulation.step({ ...emptyRecord(), joins });
  while (simulation.frame < frames) {
    const inputs = [{ slot: 0, patch: [simulation.frame, undefined, 1] }];
    const seen = game.rewind && [{ slot: 0, stamp: [40] }];
    simulation.step({ ...emptyRecord(), inputs, seen });
  }
  return simulation;
}

export const snapshotAfter = (game, frames) => encodeSnapshot(game, played(game, frames));
