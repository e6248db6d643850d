// Keep this file out of the virtual group, where it would "catch" every planted bug.
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BUGS, planted, testFilesOf } from "./bugs.ts";

test.each(BUGS)("can still be planted: $name", (bug) => {
  const source = readFileSync(bug.file, "utf8");
  expect(planted(bug, source), `${bug.file} must hold "${bug.find}" once`).toBeDefined();
  expect(testFilesOf(bug).filter((file) => !existsSync(file))).toEqual([]);
});
