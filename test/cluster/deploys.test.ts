import { test } from "vitest";
import { quickMatch } from "../../src/page/lobby/index.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { gameWith } from "../hosts/fixture/server.ts";
import { game, logsOf } from "../support/hosts.ts";
import { freePort, until } from "../support/processes.ts";
import { query } from "./postgres.ts";
import { clusterFor, codeOf, playsOn } from "./support.ts";

test.concurrent("a match goes through a rolling deploy with no reset, and each command applied once", async (context) => {
  const { expect } = context;
  const cluster = await clusterFor(context);
  const old = await Promise.all(["bun", "deno", "node"].map((it) => cluster.start(it)));
  const rooms = await Promise.all([cluster.join("world"), cluster.join("world")]);
  const watcher = await cluster.join("world", { spectate: true });
  const frames = [];
  rooms[0].on("confirmed", ({ frame }) => frames.push(frame));
  let sent = 0;
  const talk = setInterval(() => sent < 280 && rooms[0].send("say", ++sent), 30);
  context.onTestFinished(() => clearInterval(talk));

  await cluster.start();
  for (const process of old) {
    await until(() => rooms[0].me().said.length && rooms[0].status === "connected");
    await cluster.remove(process).kill("SIGTERM");
  }
  clearInterval(talk);
  await playsOn(rooms);
  const dropped = rooms[0].events.dropped.flatMap((it) => it.commands.map(({ data }) => data));
  // Only a machine that stalls for seconds has any dropped, and then the page is told.
  const expected = Array.from({ length: sent }, (_, i) => i + 1).filter(
    (it) => !dropped.includes(it),
  );
  expect(rooms[0].me().said).toEqual([...expected, 0]);
  expect(frames).toEqual(frames.toSorted((a, b) => a - b));
  await until(() => watcher.confirmed.frame >= rooms[0].confirmed.frame - 30);
  for (const { events, confirmed } of [...rooms, watcher]) {
    expect([confirmed.epoch, events.reset, events.desync]).toEqual([1, [], []]);
  }
  expect(cluster.logs("handed_over").some(({ count }) => count === 1)).toBe(true);
  expect(await query(cluster.url, "SELECT FROM rollroom.processes")).toHaveLength(1);
  const replay = await (await cluster.admin("/rooms/world/replay")).arrayBuffer();
  expect((await verifyReplay(game, replay)).ok).toBe(true);
});

test.concurrent("a process that a load balancer asks fails /ready first, and meanwhile takes no room", async (context) => {
  const { expect } = context;
  const cluster = await clusterFor(context);
  const leaving = await cluster.start();
  const room = await cluster.join("old");
  const staying = await cluster.start();
  expect((await fetch(`${leaving.url}/ready`)).status).toBe(200);
  const exited = cluster.remove(leaving).kill("SIGTERM");
  await until(async () => (await fetch(`${leaving.url}/ready`)).status === 503);
  expect(
    (await fetch(`${leaving.url}/rooms`, { method: "POST", body: '{"id":"new"}' })).status,
  ).toBe(201);
  expect(await exited).toBe(0);
  await playsOn([room]);
  expect(logsOf(staying, "created").map(({ roomId }) => roomId)).toEqual(["new"]);
});

test.concurrent("two versions of the game run side by side, each with its own pages, rooms and queue", async (context) => {
  const { expect } = context;
  const cluster = await clusterFor(context);
  const second = { version: 2, migrates: true };
  const [one, other, two] = await Promise.all([
    cluster.start(),
    cluster.start(),
    cluster.start("bun", { game: second }),
  ]);
  const match = (played) => cluster.keep(quickMatch(played, { ...cluster.page, queue: "pairs" }));
  const newer = gameWith(second);
  const matched = await Promise.all([match(game), match(newer), match(game), match(newer)]);
  expect(matched.map(({ id }) => id)).toEqual([0, 1, 0, 1].map((i) => matched[i].id));
  const [old, fresh] = [await cluster.join("old"), await cluster.join("new", { game: newer })];
  expect(await cluster.ownerOf("new")).toBe(two);

  // Its match stays with its version for as long as any process has that.
  const first = await cluster.ownerOf("old");
  await cluster.remove(first).kill("SIGTERM");
  await playsOn([old, fresh]);
  const last = await cluster.ownerOf("old");
  expect(last).toBe(first === one ? other : one);

  await cluster.remove(last).kill("SIGTERM");
  await until(() => old.status === "closed");
  expect([old.error.code, await codeOf(match(game))]).toEqual([
    "version_mismatch",
    "version_mismatch",
  ]);
  const reloaded = await cluster.join("old", { game: newer, resume: old.resumeKey });
  expect([reloaded.playerId, reloaded.confirmed.state.migratedFrom]).toEqual([1, 1]);
});

test.concurrent("a page is sent to an owner that has a publicUrl, and forwarded if it cannot get in there", async (context) => {
  const { expect } = context;
  const cluster = await clusterFor(context);
  const [port, nowhere] = [await freePort(), await freePort()];
  const start = (port, publicPort) =>
    cluster.start("bun", {
      cluster: { publicUrl: `http://127.0.0.1:${publicPort}` },
      options: { port },
    });
  const owner = cluster.remove(await start(port, port));
  await fetch(`${owner.url}/rooms`, { method: "POST", body: '{"id":"direct"}' });
  await start(0, nowhere);
  const room = await cluster.join("direct");
  expect(cluster.dialled.splice(0)).toEqual([
    "ws://balancer.test/rooms/direct/socket",
    `ws://127.0.0.1:${port}/rooms/direct/socket?route=here`,
  ]);

  await owner.kill("SIGTERM");
  await playsOn([room]);
  cluster.live = [await cluster.start()];
  cluster.dialled.length = 0;
  expect((await cluster.join("direct")).playerId).toBe(2);
  expect(cluster.dialled.slice(1)).toEqual([
    `ws://127.0.0.1:${nowhere}/rooms/direct/socket?route=here`,
    "ws://balancer.test/rooms/direct/socket?route=forward",
  ]);
});
