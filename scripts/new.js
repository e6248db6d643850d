// Starts a project from this checkout: `rollroom init`, with the packed package put into the
// project, which so installs on any machine.
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

const { INIT_CWD: typedIn, npm_execpath: npm, npm_config_host: swallowed } = process.env;
const args = process.argv.slice(2);
const options = { host: { type: "string" } };
const [folder] = parseArgs({ args, options, strict: false }).positionals;
// Without the two dashes, npm takes --host for itself.
if (!npm || !folder || swallowed) {
  console.error("Usage: npm run new -- FOLDER [--host cloudflare|bun|deno]");
  process.exit(2);
}

const packed = mkdtempSync(join(tmpdir(), "rollroom-new-"));
process.on("exit", () => rmSync(packed, { recursive: true }));
// Packing builds first.
execFileSync(process.execPath, [npm, "pack", "--loglevel=error", "--pack-destination", packed], {
  encoding: "utf8",
});
const [tarball] = readdirSync(packed);

const init = [resolve("dist/cli/main.js"), "init", "--rollroom", `file:${tarball}`, ...args];
const { status } = spawnSync(process.execPath, init, { cwd: typedIn, stdio: "inherit" });
if (status !== 0) process.exit(status ?? 1);
copyFileSync(join(packed, tarball), resolve(typedIn, folder, tarball));
