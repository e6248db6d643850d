import { onTestFinished } from "vitest";
import WebSocket from "ws";
import { joinRoom } from "../../src/page/index.ts";
import { decodeDownstream } from "../../src/protocol/downstream.ts";
import { socketUrl } from "../../src/protocol/url.ts";
import { startForwarding } from "../cluster/forwarding.ts";
import { gameWith } from "../hosts/fixture/server.ts";
import {
  bundleOf,
  RUNTIMES,
  scratchFolder,
  startProcess,
  until,
  writeScript,
} from "./processes.ts";
import { startWorkerd } from "./workerd.ts";

const [major, minor] = process.versions.node.split(".").map(Number);
export const nodeHasSqlite = major > 22 || (major === 22 && minor >= 13);
/** A Node that can store rooms: this one, or the one that the setting names. */
export const nodeWithSqlite = nodeHasSqlite ? process.execPath : process.env.NEW_NODE;

export const game = gameWith();

let fixtureBundle;

export async function startFixture(runtime, config, command = RUNTIMES[runtime]) {
  const folder = scratchFolder();
  fixtureBundle ??= bundleOf("test/hosts/fixture/process.ts");
  const script = writeScript(await fixtureBundle, folder.path);
  return startProcess([...command, script], { CONFIG: JSON.stringify(config) }).finally(
    folder.remove,
  );
}

/** The conformance server on one of "workerd", "bun", "deno", "node" and "cluster". */
export function startHost(host, { port = 0, dataDir, game = {}, options = {} } = {}) {
  if (host === "workerd") {
    const define = { CONFIG: JSON.stringify({ game, options }) };
    return startWorkerd("test/hosts/fixture/worker.ts", { port, dataDir, define });
  }
  if (host === "cluster") {
    const start = (runtime, cluster, isFront) =>
      startFixture(runtime, {
        game,
        cluster,
        isFront,
        options: { port: isFront ? port : 0, ...options },
      });
    return startForwarding(start, dataDir);
  }
  const command = host === "node" && dataDir ? [nodeWithSqlite] : undefined;
  return startFixture(host, { game, options: { port, dataDir, ...options } }, command);
}

export const logsOf = (server, event) =>
  server.lines
    .filter((line) => line.includes(`"event":"${event}"`))
    .map((line) => JSON.parse(line.slice(line.indexOf("{"), line.lastIndexOf("}") + 1)));

export const socketWith = (headers) =>
  class extends WebSocket {
    constructor(url) {
      super(url, { headers });
    }
  };

/** A real client that leaves when the test ends, and notes its hashes and events. */
export async function join(url, roomId, { game: played = game, ...options } = {}) {
  const room = await joinRoom(played, { url, roomId, WebSocket, ...options });
  onTestFinished(() => room.leave());
  const hashes = new Map();
  const events = [];
  room.on("confirmed", ({ epoch, frame, hash }) => hashes.set(`${epoch}:${frame}`, hash));
  for (const name of ["status", "reset", "desync", "end", "error"]) {
    room.on(name, (event) => events.push([name, event]));
  }
  const me = () => room.confirmed.state.players.get(room.playerId);
  return Object.assign(room, { hashes, events, me });
}

/** Waits until all have confirmed `count` frames in common, and returns each one's hashes of them. */
export async function commonHashes(rooms, count = 30) {
  const common = () =>
    [...rooms[0].hashes.keys()].filter((key) => rooms.every((it) => it.hashes.has(key)));
  await until(() => common().length >= count);
  const keys = common();
  return rooms.map((room) => keys.map((key) => room.hashes.get(key)));
}

/** Opens a bare socket, sends `messages` once and `repeated` again and again, and gives its end. */
export function misbehave(url, roomId, messages, repeated = []) {
  // workerd keeps the connection of a socket that never spoke open after the closing handshake.
  const socket = new WebSocket(socketUrl(url, roomId), { closeTimeout: 200 });
  let error;
  socket.on("open", () => {
    const send = (list) => list.map((message) => socket.send(message));
    send(messages);
    const timer = setInterval(send, 200, repeated);
    socket.on("close", () => clearInterval(timer));
  });
  socket.on("message", (bytes) => {
    error ??= decodeDownstream(bytes).error?.code;
  });
  socket.on("error", () => {});
  return new Promise((done) => socket.on("close", (code) => done({ code, error })));
}
