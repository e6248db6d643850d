// Plants each bug of bugs.ts in a scratch copy of the tree, and reports what catches it.
import { execFileSync, spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BUGS, planted, testFilesOf } from "./bugs.ts";

const USAGE = "Usage: npm run planted -- [--hinted] [PART OF A BUG'S NAME]...";
const SOAK_SEEDS = 200;
/** Only ends a run that hangs. */
const PATIENCE_MS = 20 * 60_000;

function copyTree(tree) {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  for (const file of execFileSync("git", listing, { encoding: "utf8" }).split("\0")) {
    if (existsSync(file) && file !== "node_modules") cpSync(file, join(tree, file));
  }
  symlinkSync(resolve("node_modules"), join(tree, "node_modules"), "junction");
}

function node(tree, args) {
  const { status, stdout, stderr, error } = spawnSync(process.execPath, args, {
    cwd: tree,
    encoding: "utf8",
    timeout: PATIENCE_MS,
    maxBuffer: 1 << 28,
  });
  if (error) throw error;
  return { ok: status === 0, output: stdout + stderr };
}

/** Bugs are planted in src, so this is only for tests that import the package by its name. */
function build(tree) {
  const { ok, output } = node(tree, ["scripts/build.js"]);
  if (!ok) throw new Error(`The build failed:\n${output}`);
}

/** The first test of `files` that fails; with no files, of all that run in virtual time. */
function failingTest(tree, files, title) {
  const report = join(tree, "report.json");
  rmSync(report, { force: true });
  const options = ["--maxWorkers=1", "--bail=1", "--reporter=json"];
  if (!files.length) options.push("--project=virtual");
  if (title) options.push(`--testNamePattern=${title}`);
  const { ok, output } = node(tree, [
    "node_modules/vitest/vitest.mjs",
    "run",
    ...options,
    `--outputFile=${report}`,
    ...files,
  ]);
  if (ok) return undefined;
  const results = existsSync(report) ? JSON.parse(readFileSync(report, "utf8")).testResults : [];
  for (const { name, assertionResults } of results) {
    const failed = assertionResults.find(({ status }) => status === "failed");
    const file = relative(tree, name);
    if (failed) return { file, title: failed.title, text: `${file}: ${failed.fullName}` };
  }
  // A patch that does not even load proves nothing about the tests.
  const messages = results.map(({ message }) => message).join("\n");
  throw new Error(`The run broke, though no test failed:\n${messages}${output}`);
}

function failingSeed(tree, from, count) {
  const range = ["--from", `${from}`, "--seeds", `${count}`];
  const { ok, output } = node(tree, [process.env.npm_execpath, "run", "soak", "--", ...range]);
  if (ok) return undefined;
  const seed = /^Seed (\d+) failed/m.exec(output)?.[1];
  if (!seed) throw new Error(`The soak broke, though no seed failed:\n${output}`);
  return { seed, text: `seed ${seed} of the soak` };
}

function catchOf(tree, bug, hintedOnly) {
  const path = join(tree, bug.file);
  const source = readFileSync(path, "utf8");
  const patched = planted(bug, source);
  if (!patched) throw new Error(`${bug.file} must hold "${bug.find}" once.`);
  writeFileSync(path, patched);
  try {
    const hinted = failingTest(tree, testFilesOf(bug), bug.title);
    if (hinted || hintedOnly) return hinted;
    return failingSeed(tree, 1, SOAK_SEEDS) ?? failingTest(tree, []);
  } finally {
    writeFileSync(path, source);
  }
}

/** What fails also without a bug, among the tests and seeds that caught one. */
function falseCatch(tree, catches) {
  const distinct = (key) => [...new Set(catches.flatMap((it) => it[key] ?? []))];
  const files = distinct("file");
  const titles = distinct("title").map((title) => title.replace(/[^\w ]/g, "."));
  const failed = files.length ? failingTest(tree, files, titles.join("|")) : undefined;
  return distinct("seed").reduce((found, seed) => found ?? failingSeed(tree, seed, 1), failed);
}

function plantAll(tree) {
  const { values, positionals } = parseArgs({
    options: { hinted: { type: "boolean" } },
    allowPositionals: true,
  });
  const isChosen = ({ name }) => positionals.some((part) => name.includes(part));
  const bugs = positionals.length ? BUGS.filter(isChosen) : BUGS;
  if (!bugs.length) throw new Error(`No bug has such a name.\n${USAGE}`);
  copyTree(tree);
  build(tree);
  const catches = [];
  for (const bug of bugs) {
    try {
      const caught = catchOf(tree, bug, values.hinted);
      if (caught) catches.push(caught);
      console.log(
        caught ? `caught    ${bug.name}\n    by ${caught.text}` : `SURVIVED  ${bug.name}`,
      );
    } catch (error) {
      console.log(`UNTRIED   ${bug.name}\n    ${error.message}`);
    }
  }
  const failed = falseCatch(tree, catches);
  if (failed)
    throw new Error(`This fails with no bug planted, so it proves nothing: ${failed.text}`);
  console.log(`${catches.length} of ${bugs.length} caught, in ${Math.round(process.uptime())} s`);
  return catches.length === bugs.length ? 0 : 1;
}

const tree = mkdtempSync(join(tmpdir(), "rollroom-planted-"));
try {
  process.exitCode = plantAll(tree);
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  rmSync(tree, { recursive: true, force: true });
}
