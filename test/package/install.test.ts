// The package as users get it, installed outside the checkout. These tests need an npm registry.
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { brokenLinks, targetsOf } from "../docs/links.ts";
import { install, run } from "./npm.ts";
import { startWrangler } from "./wrangler.ts";

const { root, tarball } = inject("packed");
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const ENTRY_POINTS = Object.keys(manifest.exports)
  .filter((path) => path !== "./package.json")
  .map((path) => `rollroom${path.slice(1)}`);
const PLAYED = "[[1,2,0],[2,2,0]]";
const LOCKED_HONO = `hono@${manifest.devDependencies.hono}`;
/** Exact, so that a release elsewhere cannot fail these tests. Raise them by hand. */
const RECENT = ["hono@5.0.5", "wrangler@4.173.1"];
const newNode = parseInt(process.versions.node, 10) >= 24 ? process.execPath : process.env.NEW_NODE;

async function newProject(name, ...packages) {
  const project = join(root, name);
  cpSync("test/package/project", project, { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  await install(project, ...packages);
  return project;
}

describe.for([
  ["the locked toolchain", process.execPath, [LOCKED_HONO]],
  ["Node 24 and recent Hono and wrangler", newNode, RECENT],
])("packed, on %s", { timeout: 600_000 }, ([name, node, packages]) => {
  if (!node) return test.skip("needs Node 24: set NEW_NODE");
  const isLocked = packages.includes(LOCKED_HONO);
  let project;
  const inProject = (...parts) => join(project, "node_modules", ...parts);
  beforeAll(async () => {
    project = await newProject(name, tarball, ...packages);
  }, 600_000);

  test("it plays a match on Node", async () => {
    expect(await run(project, node, "play.js")).toBe(PLAYED);
  });

  test("it plays a match on wrangler", async () => {
    const wrangler = await startWrangler(project, node, isLocked ? "." : project);
    onTestFinished(() => wrangler.kill());
    expect(await run(project, node, "play.js", wrangler.url)).toBe(PLAYED);
  });

  test("every entry point loads on a server, and reads no browser global", async () => {
    expect(await run(project, node, "load.js", ...ENTRY_POINTS)).toBe("[]");
    const careless = "data:text/javascript,typeof document";
    expect(await run(project, node, "load.js", careless)).toBe('["document"]');
  });

  test("the command runs", async () => {
    const command = inProject(".bin", "rollroom");
    expect(await run(project, node, command, "--version")).toBe(manifest.version);
  });

  if (isLocked)
    test("it has the manual, with llms.txt, and their links work there", () => {
      const index = inProject("rollroom", "llms.txt");
      const pages = [index, inProject("rollroom", "README.md"), ...targetsOf(index)];
      expect(pages.length).toBeGreaterThan(20);
      expect(brokenLinks(pages)).toEqual([]);
    });

  if (isLocked)
    test("it brings none of its tools", () => {
      const tools = ["wrangler", "miniflare", "workerd", "vitest", "bun", "deno", "typescript"];
      expect(tools.filter((name) => existsSync(inProject(name)))).toEqual([]);
    });

  test("its declarations compile without skipLibCheck, and with no types of Node's", async () => {
    if (isLocked) await install(project, "typescript@5.9.3");
    const tsc = resolve(isLocked ? project : ".", "node_modules/typescript/bin/tsc");
    const lines = ENTRY_POINTS.map((name, i) => `export * as entry${i} from "${name}";`);
    writeFileSync(join(project, "all.ts"), lines.join("\n"));
    // TypeScript's own lib files are most of the work, and not ours to check.
    const flags =
      "--skipDefaultLibCheck --strict --declaration --outDir out --target es2022 --module nodenext";
    expect(await run(project, node, tsc, ...flags.split(" "), "all.ts", "library.ts")).toBe("");
  });
});

/** npm installs all of a git dependency's tools to build it. These are most of their size. */
const NOT_FOR_BUILDING =
  /^(bun|deno|wrangler|miniflare|vitest|puppeteer-core|publint|@(cloudflare|biomejs|microsoft|arethetypeswrong)\/.*)$/;

test("from a git URL, it builds itself and plays a match", { timeout: 600_000 }, async () => {
  // Of the files as they are now, committed or not.
  const repository = join(root, "repository");
  const listed = await run(".", "git", "ls-files", "-coz", "--exclude-standard");
  for (const path of listed.split("\0").filter(existsSync)) cpSync(path, join(repository, path));
  const tools = Object.entries(manifest.devDependencies);
  const devDependencies = Object.fromEntries(tools.filter(([it]) => !NOT_FOR_BUILDING.test(it)));
  writeFileSync(join(repository, "package.json"), JSON.stringify({ ...manifest, devDependencies }));
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Test"]]) {
    await run(repository, "git", ...args);
  }
  const project = await newProject("git", `git+${pathToFileURL(repository)}`, LOCKED_HONO);
  expect(await run(project, process.execPath, "play.js")).toBe(PLAYED);
});
