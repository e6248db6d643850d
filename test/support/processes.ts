import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";

/** Inside the project, so that what is bundled into it finds the project's packages. */
const CACHE = resolve(".cache");

export function scratchFolder() {
  mkdirSync(CACHE, { recursive: true });
  const path = mkdtempSync(join(CACHE, "scratch-"));
  return { path, remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }) };
}

/** Below the range that the system hands out, so that a server can come back on the same one. */
export async function freePort() {
  for (;;) {
    const port = randomInt(15_000, 32_000);
    const free = await new Promise((answer) => {
      const server = createServer().once("error", () => answer(false));
      server.listen(port, "127.0.0.1", () => server.close(() => answer(true)));
    });
    if (free) return port;
  }
}

export async function bundleOf(entry) {
  const options = { bundle: true, format: "esm", platform: "node", packages: "external" };
  return (await build({ entryPoints: [entry], write: false, ...options })).outputFiles[0].contents;
}

export function writeScript(bundle, folder) {
  const path = join(folder, "script.mjs");
  writeFileSync(path, bundle);
  return path;
}

export const bundleScript = async (entry, folder) => writeScript(await bundleOf(entry), folder);

export const RUNTIMES = {
  node: [process.execPath],
  bun: [resolve("node_modules/.bin/bun")],
  deno: [resolve("node_modules/.bin/deno"), "run", "--allow-all", "--no-lock"],
};

/**
 * Starts a server, and resolves when it prints "listening URL", or what wrangler or Vite prints.
 * `lines` collects all that it prints.
 * If `detached`, it has a process group of its own, so that `kill` reaches its children too.
 */
export function startProcess([command, ...args], env = {}, detached = true) {
  const child = spawn(command, args, {
    detached,
    stdio: ["ignore", "pipe", "pipe"],
    env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1", ...env },
  });
  const lines = [];
  const exited = new Promise((done) => child.on("close", (code) => done(code)));
  const kill = (signal = detached ? "SIGKILL" : "SIGTERM") => {
    try {
      process.kill(detached ? -child.pid : child.pid, signal);
    } catch {
      // It has gone already.
    }
    return exited;
  };
  const orphaned = () => void kill();
  process.on("exit", orphaned);
  exited.then(() => process.off("exit", orphaned));

  return new Promise((ready, fail) => {
    child.on("error", fail);
    exited.then((code) => fail(new Error(`${command} exited with ${code}:\n${lines.join("\n")}`)));
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        lines.push(line);
        const url = /(?:^listening|Ready on|Local:) +(\S+)/.exec(line)?.[1];
        if (url) ready({ url: url.replace(/\/$/, ""), pid: child.pid, lines, kill });
      });
    }
  });
}

/** Waits for a condition, however slow the machine is. The test's timeout ends one that never holds. */
export async function until(condition, whatFor = `${condition}`) {
  for (let tries = 0; tries < 5000; tries++) {
    const value = await condition();
    if (value) return value;
    await new Promise((wake) => setTimeout(wake, 20));
  }
  throw new Error(`Gave up waiting for ${whatFor}`);
}
