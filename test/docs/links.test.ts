import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { llmsText } from "../../scripts/llms.js";
import { scratchFolder } from "../support/processes.ts";
import { writeFiles } from "./blocks.ts";
import { brokenLinks, exists, targetsOf } from "./links.ts";

const files = execFileSync("git", ["ls-files", "-coz", "--exclude-standard"], { encoding: "utf8" })
  .split("\0")
  .filter(existsSync);
const pages = files.filter((path) => path.endsWith(".md"));
const manual = pages.filter((path) => path.startsWith("docs/"));
const shipped = ["README.md", "CHANGELOG.md", ...manual];
const mentions = (paths, pattern) =>
  paths.flatMap((path) =>
    (readFileSync(path, "utf8").match(pattern) ?? []).map((target) => ({ path, target })),
  );

test("every link and anchor leads somewhere", () => {
  expect(pages.flatMap(targetsOf).length).toBeGreaterThan(200);
  expect(brokenLinks(pages)).toEqual([]);
});

test("a link to a missing file or heading would be found", () => {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  const text = "# A room's `life`\n[a](#a-rooms-life) [b](#toml) [c](b.md)\n```\n# toml\n```\n";
  writeFiles(folder.path, [["a.md", text]]);
  expect(brokenLinks([join(folder.path, "a.md")])).toEqual([
    expect.stringMatching(/#toml$/),
    expect.stringMatching(/b\.md$/),
  ]);
});

test("the manual links only to what the package has, and names only files that exist", () => {
  const packed = ["README.md", "LICENSE", ...manifest.files];
  const isPacked = (target) => packed.includes(target.split(/[/#]/)[0]);
  expect(shipped.flatMap(targetsOf).filter((target) => !isPacked(target))).toEqual([]);

  const named = mentions(
    shipped,
    /(?<=`)(bench|examples|test|src(?!\/\w+\.[\w.]*ts`))\/[\w./-]+(?=`)/g,
  );
  expect(named.length).toBeGreaterThan(30);
  expect(named.filter(({ target }) => !exists(target))).toEqual([]);
});

test("comments, messages and tests name only pages that exist", () => {
  const code = files.filter((path) => /\.(tsx?|js|html|toml|ya?ml|sh)$|^starter\//.test(path));
  const named = mentions(code, /\b(docs|bench|src|test)\/[\w/-]+\.md(#[\w-]+)?/g);
  expect(named.length).toBeGreaterThan(20);
  expect(named.filter(({ target }) => !exists(target))).toEqual([]);
});

test("llms.txt, and so the README's table, has each page once, with a summary", () => {
  const entries = [...llmsText().matchAll(/^- \[[^#\]]+\]\((.+?)\): \S.{30,}[.:]$/gm)];
  expect(entries.map(([, path]) => path).sort()).toEqual(["CHANGELOG.md", ...manual].sort());
});
