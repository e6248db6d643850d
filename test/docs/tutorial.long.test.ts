import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { starterFiles } from "../../src/cli/init/starter.ts";
import { project, rollroom } from "../support/cli.ts";
import { scratchFolder } from "../support/processes.ts";
import { compile, writeFiles } from "./blocks.ts";
import { followTutorial } from "./tutorial.ts";

const folder = scratchFolder();
afterAll(folder.remove);
const sources = [...starterFiles("my-game", "cloudflare", "")].filter(([path]) =>
  path.startsWith("src/"),
);
const steps = [...followTutorial(sources)];
for (const [section, files] of steps) writeFiles(join(folder.path, section), files);
const [lastSection, finished] = steps.at(-1);

test("the starter compiles after each step of the tutorial", async () => {
  expect(steps.length).toBeGreaterThan(3);
  expect(await compile(folder.path)).toBe("");
});

describe("the finished game's own tests", async () => {
  for (const path of finished.keys()) {
    if (path.endsWith(".test.ts")) await import(join(folder.path, lastSection, path));
  }
});

test("check passes the finished game, and finds the clock that the reader puts in", async () => {
  const check = (source) =>
    rollroom(["check", project({ "game.ts": source }), "--engines", "none"]);
  const source = finished.get("src/game.ts");
  expect(await check(source)).toMatchObject({ code: 0 });
  const { code, output } = await check(source.replaceAll("ctx.frame", "Date.now()"));
  expect([code, output]).toEqual([1, expect.stringMatching(/game\.ts:\d+.*ctx\.frame/s)]);
});
