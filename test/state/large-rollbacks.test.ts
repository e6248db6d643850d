import { expect, test } from "vitest";
import { encodeSnapshot } from "../../src/protocol/snapshot.ts";
import { defineGame, input, slab, table } from "../../src/sim/index.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { Timeline } from "../../src/sim/timeline.ts";
import { sameBytes } from "./support.ts";

const ANTS = 100_000;
const store = slab({ ants: table(ANTS + 1000, { x: "f32", vx: "f32", friend: "handle" }) });

/** The input moves every ant, and decides which die and how many are born. */
const game = defineGame({
  name: "ants",
  version: 1,
  tickRate: 60,
  maxPlayers: 1,
  input: { wind: input.int(0, 9) },
  store,
  setup({ random }) {
    const state = store.create();
    for (let i = 0; i < ANTS; i++) state.ants.spawn({ vx: random.next() });
    return state;
  },
  step({ ants }, { players, random }) {
    const { wind } = players[0].input;
    const { x, vx } = ants.columns;
    for (let i = 0, { count } = ants; i < count; i++) x[i] += vx[i] * wind;
    const anyAnt = () => ants.handleAt(random.int(0, ants.count - 1));
    for (let i = 0; i < wind; i++) ants.despawn(anyAnt());
    for (let i = 0; i < wind + 1; i++) ants.spawn({ vx: random.next(), friend: anyAnt() });
  },
});

test("rollbacks of 5 to 12 frames at 100,000 entities are byte-identical to an unbroken run", () => {
  const [unbroken, confirmed] = [0, 1].map(() => new Simulation(game).setup(checkpointOf(1)));
  const join = { ...emptyRecord(), joins: [{ slot: 0, id: 1, json: "{}" }] };
  for (const simulation of [unbroken, confirmed]) simulation.step(join);
  const timeline = new Timeline(confirmed, { rewind() {}, guess: emptyRecord, stepped() {} });
  const matches = (simulation) =>
    sameBytes(encodeSnapshot(game, simulation), encodeSnapshot(game, unbroken));

  for (let frames = 5; frames <= 12; frames++) {
    const turn = { ...emptyRecord(), inputs: [{ slot: 0, patch: [frames - 4] }] };
    unbroken.step(turn);
    for (let i = 1; i < frames; i++) unbroken.step(emptyRecord());

    expect(matches(timeline.predict(unbroken.frame))).toBe(false);
    timeline.commit(turn);
    const predicted = timeline.predict(unbroken.frame);
    expect(timeline.rollbacks).toBe(frames - 4);
    expect(matches(predicted)).toBe(true);
    expect(predicted.hash()).toBe(unbroken.hash());

    while (confirmed.frame < unbroken.frame) timeline.commit(emptyRecord());
    expect(matches(confirmed)).toBe(true);
  }
  expect(unbroken.state.ants.count).toBeGreaterThan(ANTS);
});
