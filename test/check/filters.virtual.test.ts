import { expect, test } from "vitest";
import { syncTest } from "../../src/testing/index.ts";
import { openProbeWith } from "../support/games.ts";

const run = (rules, changes = {}) => syncTest(openProbeWith(changes, rules), { frames: 100 });
const refuse = () => {
  throw new Error("no entry");
};

test.each([
  [
    /visibleTo changed the room's state/,
    { visibleTo: (state) => Object.assign(state, { noise: 0 }) },
  ],
  [
    /visibleTo threw for a spectator: .*null/,
    { visibleTo: (state, player) => ({ ...state, me: player.id }) },
  ],
  [
    /visibleTo threw for player \d+: no entry/,
    { visibleTo: (s, player) => (player ? refuse() : s) },
  ],
  [/effectVisibleTo threw for a spectator: no entry/, { effectVisibleTo: refuse }],
  [
    /effectVisibleTo changed .* or an effect/,
    { effectVisibleTo: (_, __, { data }) => !!data.id++ },
  ],
  [/payloadVisibleTo threw for a spectator: no entry/, { payloadVisibleTo: refuse }],
])("the sync test runs the filters: %s", async (message, rules) => {
  expect((await run(rules)).failure?.message).toMatch(message);
});

test("it notes a view that the game cannot step, and passes one that it can", async () => {
  const thrown = expect.stringMatching(/could not predict/);
  const blind = await run({ visibleTo: (state) => ({ ...state, players: new Map() }) });
  expect([blind.ok, blind.notes]).toEqual([true, expect.arrayContaining([thrown])]);
  const open = await run({});
  expect([open.ok, open.notes]).toEqual([true, expect.not.arrayContaining([thrown])]);
});
