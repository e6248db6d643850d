// A real Postgres in a temporary folder, and a way to it that can be cut.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import pg from "pg";
import { freePort, until } from "../support/processes.ts";

const DEBIAN = "/usr/lib/postgresql";

function programOf(name) {
  const ofDebian = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((it) => `${DEBIAN}/${it}/bin`) : [];
  const found = [...process.env.PATH.split(delimiter), ...ofDebian].find((folder) =>
    existsSync(join(folder, name)),
  );
  if (!found) throw new Error(`These tests need Postgres. Install it, with ${name} on the PATH.`);
  return join(found, name);
}

/** Postgres refuses to run as root. */
function account() {
  if (process.getuid?.() !== 0) return {};
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

export async function query(url, text, values?) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

export const dump = (url, path) =>
  execFileSync(programOf("pg_dump"), ["--no-owner", "--no-privileges", "--file", path, url]);

export const restore = (url, path) =>
  execFileSync(programOf("psql"), ["-X", "-q", "-v", "ON_ERROR_STOP=1", "--file", path, url]);

export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "rollroom-postgres-"));
  const as = { ...account(), cwd: folder };
  if (as.uid) chownSync(folder, as.uid, as.gid);
  const init = ["--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale", "--no-sync"];
  execFileSync(programOf("initdb"), [...init, "--pgdata", folder], as);
  const port = await freePort();
  const url = `postgres://test@127.0.0.1:${port}/postgres`;
  let child;
  let exited;
  const server = {
    url,
    get pid() {
      return child.pid;
    },
    async start() {
      const settings = ["-h", "127.0.0.1", "-p", port, "-k", "", "-N", "300"];
      child = spawn(programOf("postgres"), ["-D", folder, ...settings], { ...as, stdio: "ignore" });
      exited = once(child, "exit");
      await until(() => query(url, "SELECT 1").catch(() => {}));
    },
    /** With no checkpoint, so that the next start recovers from the log. */
    async crash() {
      child.kill("SIGQUIT");
      await exited;
    },
    async stop() {
      await server.crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

/** An empty database in the Postgres that all of these tests share, unless another is named. */
export async function newDatabase(serverUrl = process.env.TEST_POSTGRES_URL, settings = "") {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await query(serverUrl, `CREATE DATABASE ${name} ${settings}`);
  return serverUrl.replace(/\w+$/, name);
}

/** While `cut`, bytes wait in it, as on a network that drops packets. */
export async function startProxy(url) {
  const target = new URL(url);
  const sockets = new Set();
  let isCut = false;
  const server = createServer((near) => {
    const far = connect(target.port, target.hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay());
      from.on("data", (data) => to.write(data)).on("error", () => {});
      from.on("close", () => sockets.delete(from) && to.end());
      if (isCut) from.pause();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: url.replace(`:${target.port}`, `:${server.address().port}`),
    cut(is = true) {
      isCut = is;
      for (const socket of sockets) is ? socket.pause() : socket.resume();
    },
    /** The connections that are open go silent for good, and new ones work. */
    silence() {
      for (const socket of sockets) socket.pause();
    },
    /** Breaks the connections that are open, and takes new ones. */
    reset() {
      for (const socket of sockets) socket.destroy();
    },
    close() {
      this.reset();
      server.close();
    },
  };
}

/** For vitest, before all files. */
export async function setup() {
  const { url, stop } = await startPostgres();
  process.env.TEST_POSTGRES_URL = url;
  return stop;
}
