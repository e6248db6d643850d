// The package as users get it, installed outside the checkout. These tests need an npm registry.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { nodeWithSqlite as newNode } from "../support/hosts.ts";
import { freePort, startProcess } from "../support/processes.ts";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
/** Those that need a peer which is not always installed are left to their own tests. */
const ENTRY_POINTS = Object.keys(manifest.exports)
  .filter((path) => !/package\.json|rapier/.test(path))
  .map((path) => `rollroom${path.slice(1)}`);
const PLAYED = "[[1,2,0],[2,2,0]]";

const root = mkdtempSync(join(tmpdir(), "rollroom-package-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

async function run(cwd, command, ...args) {
  const { stdout } = await promisify(execFile)(command, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout.trim();
}
const install = (cwd, ...what) => run(cwd, "npm", "install", "--no-audit", "--no-fund", ...what);

async function tarball() {
  await run(".", "npm", "pack", "--pack-destination", root);
  return join(root, `rollroom-${manifest.version}.tgz`);
}

/** Of the files as they are now, committed or not. */
async function gitUrl() {
  const repository = join(root, "repository");
  const listed = await run(".", "git", "ls-files", "-coz", "--exclude-standard");
  for (const path of listed.split("\0").filter(existsSync)) cpSync(path, join(repository, path));
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Test"]]) {
    await run(repository, "git", ...args);
  }
  return `git+${pathToFileURL(repository)}`;
}

describe.each([
  ["npm pack", "hono@5", tarball],
  ["a git URL", "hono@4", gitUrl],
])("from %s, beside %s", (source, hono, locate) => {
  const project = join(root, source);
  const inProject = (...parts) => join(project, "node_modules", ...parts);
  beforeAll(async () => {
    cpSync("test/package/project", project, { recursive: true });
    writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
    await install(project, await locate(), hono);
  }, 600_000);

  test("it brings none of its tools", () => {
    expect(existsSync(inProject("rollroom"))).toBe(true);
    const tools = ["wrangler", "miniflare", "workerd", "vitest", "bun", "deno", "typescript"];
    expect(tools.filter((name) => existsSync(inProject(name)))).toEqual([]);
  });

  test("it plays a match", async () => {
    expect(await run(project, process.execPath, "play.js")).toBe(PLAYED);
  });

  test("every entry point loads, and the command runs", async () => {
    const imports = ENTRY_POINTS.map((name) => `import "${name}";`).join("");
    await run(project, process.execPath, "--input-type=module", "--eval", imports);
    expect(await run(project, inProject(".bin", "rollroom"), "--version")).toBe(manifest.version);
  });

  if (locate !== tarball) return;

  test("its declarations compile on TypeScript 5, with no types of Node's", async () => {
    await install(project, "typescript@5.9");
    const lines = ENTRY_POINTS.map((name, i) => `export * as entry${i} from "${name}";`);
    writeFileSync(join(project, "all.ts"), lines.join("\n"));
    const flags = "--strict --noEmit --target es2022 --module nodenext all.ts".split(" ");
    expect(await run(project, inProject(".bin", "tsc"), ...flags)).toBe("");
  });

  // It does not start on Node 20.
  test.runIf(newNode)("a recent wrangler serves a match", { timeout: 600_000 }, async () => {
    await install(project, "wrangler@4.173");
    const [port, inspectorPort] = [await freePort(), await freePort()];
    const flags = ["--cwd", project, "--port", `${port}`, "--inspector-port", `${inspectorPort}`];
    const wrangler = await startProcess(
      [newNode, inProject("wrangler", "bin", "wrangler.js"), "dev", "--ip", "127.0.0.1", ...flags],
      { CLOUDFLARE_CF_FETCH_ENABLED: "false", WRANGLER_SEND_METRICS: "false" },
    );
    onTestFinished(() => wrangler.kill());
    expect(await run(project, newNode, "play.js", wrangler.url)).toBe(PLAYED);
  });
});
