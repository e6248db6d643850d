import { expect, test } from "vitest";
import { findEngine } from "../../src/cli/engines/find.ts";
import { runOnEngine } from "../../src/cli/engines/run.ts";

export const runJob = (name, input) =>
  runOnEngine(findEngine(name), {
    entry: "test/check/fixtures/job.js",
    modules: ["test/check/fixtures/wasm-game.js"],
    input,
  });

/** `agents` has a part of each engine's user agent. */
export function testEngines(agents) {
  test.each(Object.entries(agents))("%s runs a game that loads Wasm", async (name, agent) => {
    const text = 'é "\n😀 '.repeat(20_000);
    expect(await runJob(name, { text })).toEqual({
      text,
      state: { sum: 42 },
      agent: expect.stringContaining(agent),
    });
  });

  test.each(Object.keys(agents))(
    "%s is exact in the powers that the check allows",
    async (name) => {
      const entry = "test/check/fixtures/powers.js";
      expect(await runOnEngine(findEngine(name), { entry })).toEqual([]);
    },
  );
}
