// Users, bans and what the backend is owed, through a kill -9 of each real host.
import { join } from "node:path";
import { test } from "vitest";
import WebSocket from "ws";
import { joinRoom } from "../../src/page/index.ts";
import { logsOf, nodeWithSqlite } from "../support/hosts.ts";
import {
  bundleScript,
  RUNTIMES,
  scratchFolder,
  startProcess,
  until,
} from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";
import { duel, duelWith } from "./fixture/people/server.ts";

const HOSTS = ["workerd", "bun", "deno", ...(nodeWithSqlite ? ["node"] : [])];

async function start(host, folder, down, deploy = {}) {
  const dataDir = join(folder, "data");
  const CONFIG = JSON.stringify({ down, dataDir, ...deploy });
  if (host === "workerd") {
    return startWorkerd("test/hosts/fixture/people/worker.ts", { dataDir, define: { CONFIG } });
  }
  const script = await bundleScript("test/hosts/fixture/people/process.ts", folder);
  const command = host === "node" ? [nodeWithSqlite] : RUNTIMES[host];
  return startProcess([...command, script], { CONFIG });
}

test.concurrent.for(HOSTS)(
  "on %s, bans hold, and a match that no one comes back to ends and is reported",
  async (host, { expect, onTestFinished }) => {
    const folder = scratchFolder();
    let server = await start(host, folder.path, true);
    onTestFinished(() => server.kill().finally(folder.remove));
    const rooms = [];
    const leaveAll = () => rooms.map((room) => room.leave());
    onTestFinished(() => void leaveAll());
    async function enter(roomId, token) {
      const room = await joinRoom(duel, { url: server.url, roomId, token, WebSocket });
      rooms.push(room);
      return room;
    }
    async function post(path, token, body) {
      const headers = { authorization: `Bearer ${token}` };
      const init = { method: "POST", headers, body: JSON.stringify(body) };
      return (await fetch(server.url + path, init)).json();
    }

    await expect(enter("club")).rejects.toMatchObject({ message: "<b>Sign in</b> to play." });
    const phone = await enter("club", "eve phone");
    const [laptop, mal] = [await enter("club", "eve laptop"), await enter("club", "mal")];
    expect([laptop.playerId, mal.playerId]).toEqual([1, 2]);
    const ban = { userId: "eve", reason: "Spam.", ban: true };
    expect((await post("/rooms/club/kick", "mal", ban)).error.code).toBe("unauthorized");
    expect(await post("/rooms/club/kick", "admin", ban)).toEqual({ playerId: 1, userId: "eve" });
    expect(await post("/own-kick", "", { playerId: 2, ban: true })).toEqual({ playerId: 2 });
    await until(() => phone.error && laptop.error && mal.error);
    expect([phone, laptop, mal].map(({ error }) => error.code)).toEqual([
      "seat_replaced",
      "kicked",
      "kicked",
    ]);

    await post("/rooms", "ada", { id: "duel", payload: "forfeit" });
    const ada = await enter("duel", "ada");
    for (const taps of [1, 2, 3]) {
      ada.setInput({ tap: true });
      await until(() => ada.confirmed.state.players.get(1).taps === taps);
    }
    // A join is durable before it is confirmed, and so are all the frames before it.
    await enter("duel", "zoe");
    const [refused] = await until(
      () => logsOf(server, "effect_refused").length && logsOf(server, "effect_refused"),
    );
    await server.kill("SIGKILL");
    leaveAll();

    server = await start(host, folder.path, false);
    await until(
      () => logsOf(server, "end_taken").length && logsOf(server, "effect_taken").length >= 3,
    );
    const effects = logsOf(server, "effect_taken");
    expect(effects.map(({ data }) => data.count)).toEqual([1, 2, 3]);
    expect(effects[0].key).toBe(refused.key);
    expect(logsOf(server, "end_taken")).toMatchObject([
      {
        roomId: "duel",
        result: { winner: 2 },
        players: [
          { id: 1, userId: "ada" },
          { id: 2, userId: "zoe" },
        ],
      },
    ]);
    await expect(enter("duel", "stranger")).rejects.toMatchObject({ code: "room_ended" });
    await expect(enter("club", "eve tablet")).rejects.toMatchObject({
      code: "banned",
      message: "Spam.",
    });
    await expect(enter("club", "mal")).rejects.toMatchObject({ code: "banned" });
  },
);

test.concurrent.for(["workerd", "bun"])(
  "on %s, a new version makes the calls that the old one owed, and undoes none that it made",
  async (host, { expect, onTestFinished }) => {
    const folder = scratchFolder();
    let server = await start(host, folder.path, true);
    onTestFinished(() => server.kill().finally(folder.remove));
    const enter = (roomId, token, game = duel) =>
      joinRoom(game, { url: server.url, roomId, token, WebSocket });
    async function deploy(changes, ...rooms) {
      await server.kill("SIGKILL");
      for (const room of rooms) room.leave();
      server = await start(host, folder.path, false, changes);
    }
    const taken = () => logsOf(server, "effect_taken").map(({ data }) => data.count);

    const owed = await enter("owed", "ada");
    owed.setInput({ tap: true });
    await until(() => logsOf(server, "effect_refused").length);
    await deploy({ version: 2 }, owed);
    const second = duelWith({ version: 2 });
    await expect(enter("owed", "ada", second)).rejects.toMatchObject({ code: "room_incompatible" });
    await until(() => taken().length);

    const heard = await enter("heard", "zoe", second);
    heard.setInput({ tap: true });
    await until(() => taken().length === 2);
    await deploy({ version: 3, migrates: true }, heard);
    const later = await enter("heard", "zoe", duelWith({ version: 3 }));
    expect(later.confirmed.state.players.get(1).taps).toBe(1);
    later.leave();
  },
);
