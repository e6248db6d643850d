// A project that `rollroom init` wrote, as its developer has it: a terminal, an editor and a tab.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { promisify } from "node:util";
import { newPage } from "./browsers.ts";
import { freePort, until } from "./processes.ts";

// Vitest's value would make Vite's builds into development ones.
const { NODE_ENV, ...inherited } = process.env;
const env = {
  ...inherited,
  // For Bun and Deno, which a user has installed.
  PATH: [process.env.PATH, resolve("node_modules/.bin")].join(delimiter),
  // Other tests are reading dist/, which another build would empty.
  ALREADY_BUILT: resolve(),
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  DENO_NO_UPDATE_CHECK: "1",
  NO_COLOR: "1",
  WRANGLER_SEND_METRICS: "false",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_prefer_offline: "true",
};

/** Runs a line in a shell, and gives what it printed. */
export async function shell(cwd, line) {
  const { stdout } = await promisify(execFile)("sh", ["-ec", line], { cwd, env }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout;
}

/** Starts a line that serves on $PORT, and resolves once it says so. */
export async function serving(cwd, line) {
  const PORT = `${await freePort()}`;
  const child = spawn("sh", ["-ec", line], { cwd, env: { ...env, PORT }, detached: true });
  const closed = once(child, "close");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  await until(() => /Ready on|Local:/.test(log) || child.exitCode !== null);
  if (child.exitCode !== null) throw new Error(`${line} exited:\n${log}`);
  return {
    url: `http://127.0.0.1:${PORT}`,
    log: () => log,
    /** Resolves when all that it started have gone, since they share its output. */
    stop(signal = "SIGKILL") {
      if (child.exitCode === null && !child.signalCode) process.kill(-child.pid, signal);
      return closed;
    },
  };
}

/** Saves a file with one change. Gives the change's line, and a function that takes it back. */
export function edit(folder, path, from, to) {
  const file = join(folder, path);
  const before = readFileSync(file, "utf8");
  if (!before.includes(from)) throw new Error(`${path} has no ${from}`);
  writeFileSync(file, before.replace(from, to));
  const line = before.slice(0, before.indexOf(from)).split("\n").length;
  return { line, undo: () => writeFileSync(file, before) };
}

/** Opens a page that may reload at any moment. */
export async function openTab(browser, url) {
  const page = await newPage(browser);
  const read = (reader) => page.evaluate(reader).catch(() => undefined);
  const notice = () => read(() => document.querySelector("output").value);
  const overlay = () =>
    read(
      () =>
        document.querySelector("vite-error-overlay")?.shadowRoot.querySelector(".window")
          .textContent,
    );
  const loadedAt = () => read(() => performance.timeOrigin);
  const seated = () => until(async () => /^Player \d+ in/.test(await notice()) && notice());
  await page.goto(url, { timeout: 0 });
  return {
    page,
    read,
    notice,
    overlay,
    seated,
    /** Does something, and waits until the page has reloaded by itself and has a seat. */
    async reloadsAfter(action) {
      const before = await until(loadedAt);
      const result = await action();
      await until(async () => (await loadedAt()) > before, "a reload");
      await seated();
      return result;
    },
  };
}
