// The game that docs/from-colyseus.md gives both ways. Colyseus is there after `npm ci` in bench/peers.
import { existsSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { syncTest } from "rollroom/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { freePort, scratchFolder, until } from "../support/processes.ts";
import { blocksOf, compile, writeFiles } from "./blocks.ts";

const PEERS = resolve("bench/peers/node_modules");

/** Compiles one version's files, starts its server on a free port, and opens its page twice. */
async function start(prefix) {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  const port = await freePort();
  const runnable = (code) =>
    code
      .replace("const room =", "export $&")
      .replace(/^await serve\(game, \{/m, "export const server = $& dataDir: false, log() {},")
      .replace(
        /^await (defineServer.*)\.listen\(2567/m,
        'export const server = $1;\nawait server.listen(2567, "127.0.0.1"',
      )
      .replace("localhost", "127.0.0.1")
      .replace(/2567|8787/, port);
  const files = blocksOf("docs/from-colyseus.md")
    .filter(({ name }) => name.startsWith("colyseus") === !!prefix)
    .map(({ name, code }) => [name.replace(prefix, ""), runnable(code)]);
  writeFiles(folder.path, [...files, ["second-page.ts", new Map(files).get("page.ts")]]);
  if (prefix) symlinkSync(PEERS, join(folder.path, "node_modules"), "junction");
  expect(await compile(folder.path)).toBe("");

  vi.stubGlobal("WebSocket", WebSocket);
  const load = (name) => import(join(folder.path, name));
  const { server } = await load("server.ts");
  onTestFinished(() => (prefix ? server.gracefullyShutdown(false) : server.close()));
  const rooms = [(await load("page.ts")).room, (await load("second-page.ts")).room];
  return { rooms, load };
}

/** Both pages see both runners stop at 100, and the one who stays sees the other go. */
async function expectRace(rooms, runnersOf) {
  const places = (room) => [...(runnersOf(room)?.values() ?? [])];
  await until(() => rooms.every((room) => places(room).filter((x) => x >= 100).length === 2));
  expect(rooms.flatMap(places)).toEqual([100, 100, 100, 100]);
  await rooms[1].leave();
  await until(() => places(rooms[0]).length === 1);
  expect(places(rooms[0])).toEqual([100]);
  await rooms[0].leave();
}

test("the race runs on Rollroom", async () => {
  const { rooms, load } = await start("");
  await expectRace(rooms, (room) => room.view().runners);
  expect((await syncTest((await load("game.ts")).default, { frames: 200 })).failure).toBeNull();
});

test.skipIf(!existsSync(join(PEERS, "@colyseus/core")))("the race runs on Colyseus", async () => {
  const { rooms } = await start("colyseus-");
  await expectRace(rooms, (room) => room.state?.runners);
});
