import { expect, test } from "vitest";
import { prepare } from "../../src/sim/game.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { Timeline } from "../../src/sim/timeline.ts";
import { probe } from "../support/games.ts";

await prepare(probe);

/** Confirmed up to frame 1 and predicted up to 5, on the records in `known` or on empty ones. */
function predicting(known = new Map()) {
  const confirmed = new Simulation(probe).setup(checkpointOf(1));
  confirmed.step({ ...emptyRecord(), joins: [{ id: 1, slot: 0, json: "{}" }] });
  const guess = ({ frame }) => known.get(frame + 1) ?? emptyRecord();
  const timeline = new Timeline(confirmed, { guess, rewind() {}, stepped() {} });
  timeline.predict(5);
  return timeline;
}

const tap = { inputs: [{ slot: 0, patch: [undefined, undefined, 1] }] };

test.each([2, 3, 4, 5])("news of a tap on predicted frame %i shows at once", (frame) => {
  const known = new Map();
  const timeline = predicting(known);
  known.set(frame, { ...emptyRecord(), ...tap });
  timeline.revise(frame);
  expect([timeline.predict(5).state.players.get(1).taps, timeline.rollbacks]).toEqual([1, 1]);
});

test.each([
  tap,
  { commands: [{ slot: 0, index: 0, json: "7" }] },
  { events: [{ index: 0, json: "7" }] },
  { joins: [{ id: 2, slot: 1, json: "{}" }] },
  { leaves: [0] },
  { links: [0] },
])("a frame that differs from its guess only by %j is rolled back", (part) => {
  const record = { ...emptyRecord(), ...part };
  const [surprised, informed] = [predicting(), predicting(new Map([[2, record]]))];
  for (const timeline of [surprised, informed]) timeline.commit(record);
  expect(surprised.predict(5).state).toEqual(informed.predict(5).state);
  expect([surprised.rollbacks, informed.rollbacks]).toEqual([1, 0]);
});
