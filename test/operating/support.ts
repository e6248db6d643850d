import { execFileSync } from "node:child_process";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import WebSocket from "ws";
import { decodeDownstream, ERROR, FRAMES, WELCOME } from "../../src/protocol/downstream.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { encodeHello, encodePing } from "../../src/protocol/upstream.ts";
import { socketUrl } from "../../src/protocol/url.ts";
import { prepare } from "../../src/sim/game.ts";
import { join, nodeWithSqlite } from "../support/hosts.ts";
import {
  bundleScript,
  RUNTIMES,
  scratchFolder,
  startProcess,
  until,
} from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";
import { gameOf, TOKEN } from "./fixture/game.ts";

export const PROCESS_HOSTS = ["bun", "deno", "node"];
export const STORING_HOSTS = PROCESS_HOSTS.filter((host) => host !== "node" || nodeWithSqlite);
export const ROOT = { authorization: `Bearer ${TOKEN}` };
export const game = gameOf();

const bundle = scratchFolder();
let script;
beforeAll(async () => {
  await prepare(game);
  script = await bundleScript("test/operating/fixture/process.ts", bundle.path);
});
afterAll(bundle.remove);

/** As the manual starts it, so that a permission which it does not grant is missed here. */
const denoFor = ({ dataDir, alsoWrite = dataDir }) => [
  RUNTIMES.deno[0],
  ...["run", "--no-lock", "--no-prompt", "--allow-net", "--allow-read", "--allow-env"],
  ...(dataDir ? [`--allow-write=${dataDir},${alsoWrite}`] : []),
];

/** `before` is a command that runs the host. `alsoWrite` is a folder for backups. */
export function launch(host, { before = [], alsoWrite, port = 0, dataDir, ...options } = {}) {
  if (host === "workerd") {
    const define = { CONFIG: JSON.stringify(options) };
    return startWorkerd("test/operating/fixture/worker.ts", { port, dataDir, define });
  }
  const command = {
    bun: RUNTIMES.bun,
    deno: denoFor({ dataDir, alsoWrite }),
    node: dataDir ? [nodeWithSqlite] : RUNTIMES.node,
  }[host];
  const CONFIG = JSON.stringify({ port, dataDir, ...options });
  return startProcess([...before, ...command, script], { CONFIG });
}

/** A host that ends with the test. */
export async function start(host, options?) {
  const server = await launch(host, options);
  onTestFinished(() => server.kill());
  return server;
}

/** A folder that is removed after the test, and after the hosts that the test starts later. */
export function folder() {
  const { path, remove } = scratchFolder();
  onTestFinished(remove);
  return path;
}

/** The first column of the first row. Bun runs it, since this Node may have no SQLite. */
export const query = (dataDir, sql) =>
  `${execFileSync(
    RUNTIMES.bun[0],
    [
      "--print",
      `new (require("bun:sqlite").Database)(${JSON.stringify(`${dataDir}/rooms.sqlite`)}).query(${JSON.stringify(sql)}).values()[0]?.[0]`,
    ],
    { env: { NO_COLOR: "1" } },
  )}`.trim();

/** The answer's JSON; or for a refusal, its status, code and message. */
export async function ask({ url }, method, path, body?, headers = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const response = await fetch(url + path, { method, headers, body: text });
  const answer = response.status === 204 ? "deleted" : await response.json();
  return response.ok ? answer : `${response.status} ${answer.error.code}: ${answer.error.message}`;
}

export const create = (server, body = {}, headers?) => ask(server, "POST", "/rooms", body, headers);
export const status = (server, id) => ask(server, "GET", `/rooms/${id}`, undefined, ROOT);
export const remove = (server, id) => ask(server, "DELETE", `/rooms/${id}`, undefined, ROOT);
/** Calls a method of what `serve` returned. */
export const call = (server, method, ...args) => ask(server, "POST", `/call/${method}`, args);
export const enter = ({ url }, roomId, options = {}) => join(url, roomId, { game, ...options });

export const refusalOf = (promise) =>
  promise.then(
    () => "accepted",
    ({ code, message }) => `${code}: ${message}`,
  );

/** A socket that says hello and pings, and runs no game. It resolves once it is in, or refused. */
export async function visit({ url }, roomId, changes = {}, headers = {}) {
  const socket = new WebSocket(socketUrl(url, roomId), { headers });
  const visitor = { socket, frames: 0, welcome: undefined, error: undefined, closed: false };
  const secret = crypto.randomUUID();
  const fresh = { secret, instance: secret, attempt: 1, returning: false, epoch: 0, frame: 0 };
  const hello = { ...identityOf(game), role: "player", json: "{}", ...fresh, ...changes };
  const ping = () => socket.send(encodePing((visitor.welcome?.frame ?? 0) + visitor.frames));
  let timer;
  socket.on("open", () => {
    socket.send(encodeHello(hello));
    timer = setInterval(ping, 500);
  });
  socket.on("message", (bytes) => {
    const message = decodeDownstream(bytes);
    if (message.type === FRAMES) visitor.frames += message.frames.length;
    if (message.type === WELCOME) visitor.welcome = message.welcome;
    if (message.type === ERROR) visitor.error = `${message.error.code}: ${message.error.message}`;
  });
  socket.on("error", () => {});
  socket.on("close", () => {
    clearInterval(timer);
    visitor.closed = true;
  });
  onTestFinished(() => socket.terminate());
  await until(() => visitor.welcome || visitor.error || visitor.closed);
  return visitor;
}
