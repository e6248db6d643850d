// What `init --host bun` writes, as its compose file would run it: its own Caddyfile, server and
// health check, with real processes in the place of containers.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { joinRoom } from "rollroom/client";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import game from "../../starter/common/src/game.ts";
import { rollroom } from "../support/cli.ts";
import { freePort, RUNTIMES, scratchFolder, startProcess, until } from "../support/processes.ts";
import { edit } from "../support/project.ts";
import { newDatabase } from "./postgres.ts";
import { LONG_LEASE } from "./support.ts";

const [bun] = RUNTIMES.bun;

/** Around the project's Caddyfile, so that Caddy opens one port, on loopback, and asks for no certificate. */
const LOOPBACK_ONLY = `{
	admin off
	auto_https off
	default_bind 127.0.0.1
}
import Caddyfile
`;

async function newProject() {
  const scratch = scratchFolder();
  onTestFinished(scratch.remove);
  const folder = join(scratch.path, "my-game");
  expect((await rollroom(["init", folder, "--host", "bun"])).code).toBe(0);
  for (const name of ["node_modules", "dist"]) mkdirSync(join(folder, name));
  symlinkSync(resolve(), join(folder, "node_modules/rollroom"));
  writeFileSync(join(folder, "dist/index.html"), "the page");
  edit(folder, "src/server.ts", "url: DATABASE_URL", `$&, leaseMs: ${LONG_LEASE.leaseMs}`);
  return folder;
}

async function startCaddy(cwd, ports) {
  const DOMAIN = `http://127.0.0.1:${await freePort()}`;
  const UPSTREAMS = ports.map((port) => `127.0.0.1:${port}`).join(" ");
  const env = { PATH: process.env.PATH, HOME: cwd, DOMAIN, UPSTREAMS };
  writeFileSync(join(cwd, "Caddyfile.test"), LOOPBACK_ONLY);
  const caddy = spawn("caddy", ["run", "--config", "Caddyfile.test"], { cwd, env });
  let log = "";
  caddy.stderr.on("data", (text) => (log += text));
  await once(caddy, "spawn");
  const closed = once(caddy, "close");
  onTestFinished(async () => void (caddy.kill("SIGKILL") && (await closed)));
  await until(() => log.includes("serving initial configuration") || caddy.exitCode !== null);
  expect(caddy.exitCode, log).toBeNull();
  return { url: DOMAIN, log: () => log };
}

test("behind the starter's Caddyfile, a match and all requests go through a rolling restart", async () => {
  const folder = await newProject();
  const compose = readFileSync(join(folder, "compose.yaml"), "utf8");
  const [, PROXIES] = /PROXIES: (\d)/.exec(compose);
  const healthCheck = JSON.parse(/test: (\["CMD", "bun".*)/.exec(compose)[1]).slice(2);
  const isHealthy = (port) =>
    promisify(execFile)(
      bun,
      healthCheck.map((it) => it.replace("8787", port)),
    ).then(
      () => true,
      () => false,
    );
  const services = [...compose.matchAll(/^ {2}(game-\d+):/gm)].map(([, name]) => `${name}:8787`);
  expect(compose).toContain(`UPSTREAMS: ${services.join(" ")}\n`);

  const DATABASE_URL = await newDatabase();
  async function start(PORT) {
    const env = { PORT, DATABASE_URL, PROXIES, HOST: "127.0.0.1" };
    const server = await startProcess([bun, "--cwd", folder, "src/server.ts"], env);
    onTestFinished(async () => void (await server.kill()));
    expect(await isHealthy(PORT)).toBe(true);
    return server;
  }
  const ports = await Promise.all(services.map(() => freePort()));
  const old = await Promise.all(ports.map(start));
  const { url, log } = await startCaddy(folder, ports);

  const enter = () => joinRoom(game, { url, roomId: "world", WebSocket });
  const rooms = [await enter(), await enter()];
  const upsets = [];
  for (const room of rooms) {
    onTestFinished(() => room.leave());
    for (const name of ["reset", "desync"]) room.on(name, () => upsets.push(name));
    room.on("confirmed", ({ frame }) => room.setInput({ x: Math.sin(frame / 20) }));
  }
  const answers = new Set();
  let isDeploying = true;
  const asking = (async () => {
    for (let i = 0; isDeploying && i < 2000; i++) {
      const asks = [
        fetch(url),
        fetch(`${url}/rooms/world`),
        fetch(`${url}/rooms`, { method: "POST" }),
      ];
      for (const [kind, response] of (await Promise.all(asks)).entries()) {
        const text = await response.text();
        answers.add(`${kind} ${response.status}${response.ok ? "" : text}`);
      }
      await new Promise((wake) => setTimeout(wake, 100));
    }
  })();

  const fresh = [];
  for (const [i, server] of old.entries()) {
    const exited = server.kill("SIGTERM");
    await until(async () => !(await isHealthy(ports[i])));
    expect(await exited).toBe(0);
    fresh.push(await start(ports[i]));
  }
  isDeploying = false;
  await asking;

  expect([...answers].sort()).toEqual(["0 200", "1 200", "2 201"]);
  expect(log()).toMatch(/health_checker.*"status_code":503/);
  const { frame } = await (await fetch(`${url}/rooms/world`)).json();
  await until(() => rooms.every(({ confirmed }) => confirmed.frame > frame + 10));
  expect(upsets).toEqual([]);
  for (const [i, { playerId, confirmed, stats }] of rooms.entries()) {
    expect([playerId, confirmed.epoch, stats.reconnects > 0]).toEqual([i + 1, 1, true]);
  }

  // A crash gives no warning, so this request finds its process gone, and must be tried again.
  await Promise.all(fresh.map((it) => it.kill()));
  const page = fetch(url);
  await start(ports[0]);
  expect(await (await page).text()).toBe("the page");
});
