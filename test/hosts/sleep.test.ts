// A sleeping match on each real host. On workerd its object hibernates, which takes ten idle seconds.
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { test } from "vitest";
import WebSocket from "ws";
import { joinRoom } from "../../src/page/index.ts";
import { BEAT_TEXT } from "../../src/protocol/beat.ts";
import { logsOf, nodeWithSqlite, startFixture } from "../support/hosts.ts";
import {
  bundleScript,
  RUNTIMES,
  scratchFolder,
  startProcess,
  until,
} from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";
import { gameOf } from "./fixture/sleep/server.ts";

const HIBERNATED_AFTER_MS = 13_000;

async function start(host, folder, config = {}) {
  const dataDir = join(folder, "data");
  if (host === "workerd") {
    const define = { CONFIG: JSON.stringify(config) };
    return startWorkerd("test/hosts/fixture/sleep/worker.ts", { dataDir, define });
  }
  const script = await bundleScript("test/hosts/fixture/sleep/process.ts", folder);
  const command = host === "node" ? [nodeWithSqlite] : RUNTIMES[host];
  return startProcess([...command, script], { CONFIG: JSON.stringify({ dataDir }) });
}

/** A page that notes what would disturb its player, and can beat before its time. */
async function enter(game, url, roomId, onTestFinished, options = {}) {
  let socket;
  class Watched extends WebSocket {
    constructor(address) {
      super(address);
      socket = this;
    }
  }
  const room = await joinRoom(game, { url, roomId, WebSocket: Watched, ...options });
  onTestFinished(() => room.leave());
  const troubles = [];
  for (const name of ["status", "reset", "desync", "dropped", "error"]) {
    room.on(name, (event) => troubles.push([name, event]));
  }
  async function beat() {
    const { bytesReceived } = room.stats;
    socket.send(BEAT_TEXT);
    await until(() => room.stats.bytesReceived > bytesReceived);
  }
  return { room, troubles, beat, player: (id) => room.confirmed.state.players.get(id) };
}

test.concurrent.for([{ hidden: false }, { hidden: true }])(
  "on workerd a sleeping match hibernates under its pages, and carries on with them: %o",
  { timeout: 120_000 },
  async (config, { expect, onTestFinished }) => {
    const folder = scratchFolder();
    const server = await start("workerd", folder.path, config);
    const relay = await startFixture("bun", { relay: { upstream: server.url, port: 0 } });
    onTestFinished(() => Promise.all([relay.kill(), server.kill()]).finally(folder.remove));
    const loads = (name) => logsOf(server, "loaded").filter((it) => it.name === name);
    const gather = async (id) => [
      await enter(gameOf(config), server.url, id, onTestFinished),
      await enter(gameOf(config), relay.url, id, onTestFinished),
      await enter(gameOf(config), relay.url, id, onTestFinished, { spectate: true }),
    ];
    // Each room is woken in another way.
    const ids = ["move", "ring", "close", "join"];
    const [move, ring, close, joined] = await Promise.all(ids.map(gather));
    await move[0].room.request("say", 1);
    await ring[0].room.request("ring", HIBERNATED_AFTER_MS + 3000);
    await pause(HIBERNATED_AFTER_MS);
    await Promise.all(move.map(({ beat }) => beat()));
    expect(ids.map((id) => loads(id).length)).toEqual([1, 1, 1, 1]);

    await move[1].room.request("say", 2);
    await move[0].room.request("say", 3);
    await until(() => move.every(({ player }) => player(1).said.length === 2));
    expect([1, 2].map((id) => move[2].player(id).said)).toEqual([[1, 3], [2]]);
    expect(move[2].room.confirmed.state.timeMs).toBeGreaterThan(HIBERNATED_AFTER_MS);
    close.shift().room.disconnect();
    await until(() => close.every(({ player }) => !player(1).connected));
    await enter(gameOf(config), server.url, "join", onTestFinished);
    await until(() => joined.every(({ player }) => player(3)));
    await until(() => ring.every(({ room }) => room.confirmed.state.rings.length));

    expect(ids.map((id) => loads(id).length)).toEqual([2, 2, 2, 2]);
    expect(loads("move")[1].sockets).toBe(3);
    expect([move, ring, close, joined].flat().flatMap(({ troubles }) => troubles)).toEqual([]);
  },
);

test.concurrent.for(["workerd", "bun", "deno", ...(nodeWithSqlite ? ["node"] : [])])(
  "on %s a deadline passes with no one there, after a kill -9, and the seat is still held",
  { timeout: 120_000 },
  async (host, { expect, onTestFinished }) => {
    const folder = scratchFolder();
    let server = await start(host, folder.path);
    onTestFinished(() => server.kill().finally(folder.remove));
    const { room, beat } = await enter(gameOf({}), server.url, "post", onTestFinished);
    await room.request("ring", 6000);
    await pause(1000);
    await beat();
    room.disconnect();
    await server.kill("SIGKILL");
    server = await start(host, folder.path);
    await until(() => logsOf(server, "rang").length);
    const back = await enter(gameOf({}), server.url, "post", onTestFinished, {
      resume: room.resumeKey,
    });
    expect(back.room.playerId).toBe(1);
    expect(back.room.confirmed.state.rings).toEqual([expect.any(Number)]);
  },
);
