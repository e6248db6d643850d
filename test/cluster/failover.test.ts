// Real processes and a real Postgres, killed, frozen and cut off.
import { test } from "vitest";
import { verifyReplay } from "../../src/testing/index.ts";
import { game, logsOf } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import { newDatabase, query, startPostgres, startProxy } from "./postgres.ts";
import { clusterFor, playsOn, SHORT_LEASE } from "./support.ts";

const giftsIn = (room) => room.confirmed.state.gifts.map(([data]) => data);
const gift = (cluster, roomId, data, via?) =>
  cluster.admin(`/rooms/${roomId}/events`, { name: "gift", data }, via);

test.concurrent.for(["bun", "deno", "node"])(
  "after kill -9 on %s, players are back in their seats elsewhere, with all that was acknowledged",
  async (runtime, context) => {
    const { expect } = context;
    const cluster = await clusterFor(context);
    await Promise.all([cluster.start(runtime), cluster.start(runtime)]);
    const rooms = await Promise.all([cluster.join("match"), cluster.join("match")]);
    const ids = rooms.map((room) => room.playerId);
    const owner = await cluster.ownerOf("match");
    rooms[0].setInput({ x: 1 });
    await until(() => rooms[0].me().x > 20);
    await rooms[0].request("say", 7);
    expect((await gift(cluster, "match", 1)).status).toBe(200);

    // These are on their way as the owner dies, and no one has to try again.
    process.kill(cluster.remove(owner).pid, "SIGSTOP");
    const [newcomer, posted] = [cluster.join("match"), gift(cluster, "match", 2)];
    await until(() => cluster.dialled.length > 2);
    await cluster.crash(owner);
    rooms.push(await newcomer);
    expect((await posted).status).toBe(200);
    await playsOn(rooms);
    await until(() => giftsIn(rooms[0]).length === 2);
    expect(rooms.map((room) => room.playerId)).toEqual([...ids, 3]);
    expect([giftsIn(rooms[0]), rooms[0].me().said]).toEqual([
      [1, 2],
      [7, 0],
    ]);
    expect(rooms.flatMap(({ events }) => events.desync)).toEqual([]);
    const replay = await (await cluster.admin("/rooms/match/replay")).arrayBuffer();
    expect((await verifyReplay(game, replay)).ok).toBe(true);
  },
);

test.concurrent("a process that wakes from a freeze stores and answers nothing of the room that it had", async (context) => {
  const { expect } = context;
  const cluster = await clusterFor(context);
  const frozen = await cluster.start("bun", { cluster: SHORT_LEASE });
  const room = await cluster.join("match");
  const heir = await cluster.start();
  process.kill(cluster.remove(frozen).pid, "SIGSTOP");
  // It waits in the frozen process's socket, which still believes that it has the room.
  const late = gift(cluster, "match", 1, frozen.url);
  await room.request("say", 7);
  expect((await gift(cluster, "match", 2)).status).toBe(200);
  process.kill(frozen.pid, "SIGCONT");

  expect((await late).status).toBe(200);
  await until(() => giftsIn(room).length === 2);
  expect([giftsIn(room), room.me().said]).toEqual([[2, 1], [7]]);
  expect(await cluster.ownersOf("match", [frozen, heir])).toEqual([heir]);
  expect(logsOf(frozen, "lease_lost").length).toBeGreaterThan(0);
  await until(async () => (await fetch(`${frozen.url}/ready`)).ok);
});

test.concurrent("a process that is cut off from Postgres stops its room, and its late commit is refused", async (context) => {
  const { expect } = context;
  const cluster = await clusterFor(context);
  const proxy = await startProxy(cluster.url);
  context.onTestFinished(() => proxy.close());
  const cutOff = await cluster.start("bun", { cluster: { ...SHORT_LEASE, url: proxy.url } });
  const room = await cluster.join("match");
  await cluster.start();
  proxy.cut();
  cluster.remove(cutOff);
  // Its commit waits in the proxy, so only the next owner can answer.
  await room.request("say", 7);
  expect([room.events.reset.length > 0, room.me().said]).toEqual([true, [7]]);
  expect(await cluster.ownersOf("match", [cutOff])).toEqual([]);
  await until(async () => (await fetch(`${cutOff.url}/health`)).status === 503);
  await room.request("say", 8);

  proxy.cut(false);
  await until(async () => (await fetch(`${cutOff.url}/health`)).ok);
  const [heir] = cluster.live;
  cluster.live = [cutOff];
  await cluster.crash(heir);
  await room.request("say", 9);
  expect(room.me().said).toEqual([7, 8, 9]);
});

test.concurrent("a broken connection to Postgres costs a match nothing", async (context) => {
  const proxy = await startProxy(await newDatabase());
  context.onTestFinished(() => proxy.close());
  const cluster = await clusterFor(context, { url: proxy.url });
  await cluster.start();
  const room = await cluster.join("match");
  for (let i = 0; i < 10; i++) {
    const asked = room.request("say", i);
    setTimeout(() => proxy.reset(), 8 * i);
    await asked;
  }
  context.expect(room.me().said).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  context.expect([room.confirmed.epoch, room.stats.reconnects]).toEqual([1, 0]);
});

test.concurrent("a long lease rides out a connection to Postgres that goes silent", async (context) => {
  const proxy = await startProxy(await newDatabase());
  context.onTestFinished(() => proxy.close());
  const cluster = await clusterFor(context, { leaseMs: 24_000, url: proxy.url });
  await cluster.start();
  const room = await cluster.join("match");
  proxy.silence();
  await room.request("say", 7);
  context.expect([cluster.logs("lease_lost"), room.confirmed.epoch]).toEqual([[], 1]);
});

test.concurrent("while Postgres is away the servers say so, and then come back by themselves", async (context) => {
  const { expect } = context;
  const postgres = await startPostgres();
  context.onTestFinished(() => postgres.stop());
  const cluster = await clusterFor(context, { ...SHORT_LEASE, url: postgres.url });
  const servers = await Promise.all([cluster.start(), cluster.start("node")]);
  const room = await cluster.join("match");
  await room.request("say", 7);
  await postgres.crash();
  const asked = room.request("say", 8);
  for (const { url } of servers) {
    await until(async () => /Postgres is away/.test(await (await fetch(`${url}/health`)).text()));
    const ready = await fetch(`${url}/ready`);
    expect([ready.status, (await ready.json()).error.message]).toEqual([
      503,
      "Postgres is away. The log has the cause.",
    ]);
  }
  await until(() => servers.every((it) => logsOf(it, "lease_lost").length));
  const refused = await gift(cluster, "match", 1);
  expect([refused.status, (await refused.json()).error.message]).toEqual([
    503,
    expect.stringMatching(/cannot reach its database/),
  ]);

  await postgres.start();
  await asked;
  expect([room.playerId, room.me().said, giftsIn(room)]).toEqual([1, [7, 8], []]);
  for (const server of servers) {
    await until(() => logsOf(server, "database_returned").length);
    expect(logsOf(server, "database_lost").length).toBeGreaterThan(0);
  }
});

test.concurrent("what a dead process was telling the backend is told again by another, with no one there", async (context) => {
  const cluster = await clusterFor(context);
  const dying = await cluster.start("bun", { stalls: true });
  const room = await cluster.join("match");
  const heir = await cluster.start();
  room.setInput({ tap: true });
  const [{ key }] = await until(() => logsOf(dying, "on_effect")[0] && logsOf(dying, "on_effect"));
  room.send("end", "won");
  await until(() => room.status === "closed");
  await cluster.crash(dying);

  await until(() => logsOf(heir, "on_end").length);
  context.expect(logsOf(heir, "on_effect").map((it) => it.key)).toEqual([key]);
  context
    .expect(await query(cluster.url, "SELECT id FROM rollroom.rooms"))
    .toEqual([{ id: "match" }]);
});
