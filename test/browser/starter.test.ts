// A new user's first five minutes, from the packed package. These tests need an npm registry.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launch } from "../support/browsers.ts";
import { freePort, until } from "../support/processes.ts";

const root = mkdtempSync(join(tmpdir(), "rollroom-starter-"));
const folderOf = (host) => join(root, `my ${host} game`);
const env = {
  ...process.env,
  // For Bun and Deno, which a user has installed.
  PATH: [process.env.PATH, resolve("node_modules/.bin")].join(delimiter),
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  DENO_NO_UPDATE_CHECK: "1",
  WRANGLER_SEND_METRICS: "false",
};

async function npm(cwd, ...args) {
  const { stdout } = await promisify(execFile)("npm", args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout.trim();
}

let browser;
let tarball;
beforeAll(async () => {
  const packed = await npm(".", "pack", "--ignore-scripts", "--pack-destination", root);
  tarball = join(root, packed.split("\n").at(-1));
  const first = folderOf("cloudflare");
  await npm(
    root,
    "exec",
    "--yes",
    "--prefer-offline",
    "--package",
    tarball,
    "--",
    "rollroom",
    "init",
    first,
  );
  await npm(first, "install", "--no-audit", "--no-fund", "--prefer-offline");
  // The other hosts need only some of the same packages.
  for (const host of ["bun", "deno"]) {
    await npm(first, "exec", "--no", "--", "rollroom", "init", folderOf(host), "--host", host);
    symlinkSync(join(first, "node_modules"), join(folderOf(host), "node_modules"));
  }
  browser = await launch("chromium");
}, 400_000);
afterAll(async () => {
  await browser?.close();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
});

test("the starter's test, check and deploy pass", { timeout: 300_000 }, async () => {
  const folder = folderOf("cloudflare");
  expect(readFileSync(join(folder, "package.json"), "utf8")).toContain(`"file:${tarball}"`);
  expect(await npm(folder, "test")).toContain("2 passed");
  expect(await npm(folder, "run", "check", "--", "--engines", "workerd")).toContain("No fault");
  expect(await npm(folder, "run", "deploy", "--", "--dry-run")).toContain("ROOMS");
});

describe.each(["cloudflare", "bun", "deno"])("on %s", { timeout: 300_000 }, (host) => {
  const folder = folderOf(host);

  test("a save reloads the page, and the match goes on under the new rules", async () => {
    const PORT = `${await freePort()}`;
    const flags = host === "cloudflare" ? ["--", "--port", PORT, "--inspector-port", "0"] : [];
    const dev = spawn("npm", ["run", "dev", ...flags], {
      cwd: folder,
      env: { ...env, PORT },
      detached: true,
    });
    const exited = once(dev, "exit");
    const page = await browser.newPage();
    onTestFinished(async () => {
      await page.close();
      process.kill(-dev.pid, "SIGKILL");
      await exited;
    });
    let log = "";
    for (const stream of [dev.stdout, dev.stderr]) stream.on("data", (text) => (log += text));
    await until(() => log.includes("Ready on") || dev.exitCode !== null);

    const url = `http://127.0.0.1:${PORT}`;
    const status = async () => (await fetch(`${url}/rooms/lobby`)).json();
    const seated = (edition) =>
      page.waitForFunction(
        (wanted) =>
          globalThis.edition === wanted && document.body.textContent.includes("Player 1 "),
        { timeout: 90_000, polling: 100 },
        edition,
      );
    await page.goto(url);
    await seated(undefined);
    const { frame, players } = await until(async () => (await status()).frame > 150 && status());

    const file = join(folder, "src/game.ts");
    const source = readFileSync(file, "utf8");
    writeFileSync(file, `${source} this does not compile`);
    await until(() => log.includes("ERROR"));
    const faster = source.replace("SPEED = 240", "SPEED = 300");
    writeFileSync(file, `${faster}\nglobalThis.edition = 2;`);
    await seated(2);
    // The old page cannot even reconnect after this one.
    const jumping = faster.replace("input: {", "input: { jump: input.press(),");
    writeFileSync(file, `${jumping}\nglobalThis.edition = 3;`);
    await seated(3);
    const after = await status();
    expect(after.players.map(({ id }) => id)).toEqual(players.map(({ id }) => id));
    // Up to the last second of frames may not have been stored.
    expect(after.frame).toBeGreaterThan(frame - 90);
    expect(after.epoch).toBeGreaterThan(1);
  });
});
