import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findEngine } from "../../../src/cli/engines/find.ts";
import { runOnEngine } from "../../../src/cli/engines/run.ts";

const FOLDER = "test/replay/golden";

export function testGoldenReplays(...engines) {
  const files = Object.fromEntries(
    readdirSync(FOLDER)
      .filter((file) => file.endsWith(".replay"))
      .map((file) => [file.replace(".replay", ""), readFileSync(`${FOLDER}/${file}`, "base64")]),
  );
  test.each(engines)("the golden replays verify on %s", async (engine) => {
    const job = { entry: `${FOLDER}/job.ts`, modules: [`${FOLDER}/games.ts`], input: files };
    const { results, changed } = await runOnEngine(findEngine(engine), job);
    expect(Object.keys(results).sort()).toEqual(["arena", "custom", "plain", "rewind", "slab"]);
    for (const [name, result] of Object.entries(results)) {
      const hint =
        name === "arena" ? "After a change of its rules: npm run golden" : `${name} is frozen`;
      expect(result, hint).toMatchObject({ mismatch: null, truncated: false, skippedFrames: 0 });
      expect(result.frames).toBeGreaterThan(2000);
    }
    expect(changed.mismatch.frame).toBe(123);
  });
}
