import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { LISTEN_OPTIONS } from "../../src/hosts/process/server.ts";
import { serverOptionRules } from "../../src/server/options.ts";
import { probe } from "../support/games.ts";

const found = (path, pattern) =>
  [...readFileSync(path, "utf8").matchAll(pattern)].map(([, name]) => name).sort();
/** Each name in backticks in the first cell of a row. */
const FIRST_CELL = /(?<=^\| [^|\n]*)`([a-z]\w*)(?:\([^`]*\))?`/gm;

test("the errors page has a row for every code, and for no other", () => {
  const codes = found("src/base/error.ts", /^\s+\| "(\w+)"/gm);
  expect(codes).toContain("room_full");
  const [tables] = readFileSync("docs/errors.md", "utf8").split("## Limits");
  expect([...tables.matchAll(FIRST_CELL)].map(([, name]) => name).sort()).toEqual(codes);
});

test("the hosting page has a row for every server option", () => {
  const rows = found("docs/hosting.md", FIRST_CELL);
  const options = Object.keys({ ...serverOptionRules(probe), ...LISTEN_OPTIONS });
  expect(options).toEqual(expect.arrayContaining(["authorize", "graceMs", "port"]));
  expect(options.filter((name) => !rows.includes(name))).toEqual([]);
});

test("every event that a server logs has a type", () => {
  const logged = readdirSync("src", { recursive: true })
    .filter((path) => path.endsWith(".ts") && !/^(cli|vite|playground)/.test(path))
    .flatMap((path) => found(`src/${path}`, /"(?:info|warn|error)",\s+(?:event: )?"(\w+)"/g));
  const typed = found("src/server/log/entries.ts", /^ {2}(\w+):/gm);
  expect(logged).toContain("joined");
  expect(logged.filter((event) => !typed.includes(event))).toEqual([]);
});
