import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findEngine } from "../../../src/cli/engines/find.ts";
import { runOnEngine } from "../../../src/cli/engines/run.ts";

const FOLDER = "test/rapier/golden";
const NAMES = ["rubble2d", "rubble3d", "hills2d", "hills3d"];

export function testPhysicsReplays(...engines) {
  const read = (name) => [...readFileSync(`${FOLDER}/${name}.replay`)];
  const input = Object.fromEntries(NAMES.map((name) => [name, read(name)]));
  test.each(engines)("2D and 3D physics replay exactly on %s", async (engine) => {
    const job = { entry: `${FOLDER}/job.ts`, modules: [`${FOLDER}/games.ts`], input };
    const results = await runOnEngine(findEngine(engine), job);
    const exact = { ok: true, mismatch: null, skippedFrames: 0 };
    expect(results).toMatchObject(NAMES.map(() => exact));
    for (const { frames } of results) expect(frames).toBeGreaterThan(250);
  });
}
