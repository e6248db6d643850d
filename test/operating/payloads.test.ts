// Payloads near the limit, on real hosts.
import { expect, test } from "vitest";
import WebSocket from "ws";
import { Scheduler } from "../../src/hosts/process/scheduler.ts";
import { SlowWork } from "../../src/hosts/process/slow-work.ts";
import { quickMatch } from "../../src/page/lobby/index.ts";
import { MAX_PAYLOAD_BYTES } from "../../src/sim/limits.ts";
import { mapOf } from "../support/maps.ts";
import { until } from "../support/processes.ts";
import { create, enter, folder, game, ROOT, STORING_HOSTS, start } from "./support.ts";

const payload = mapOf(MAX_PAYLOAD_BYTES);
const lastTile = payload.tiles.at(-1).d[0];

test.each([...STORING_HOSTS, "workerd"])(
  "on %s, a map of 4 MiB is stored, and is sent compressed and once",
  async (host) => {
    const options = { dataDir: folder() };
    const first = await start(host, options);
    expect((await create(first, { id: "map", payload }, ROOT)).id).toBe("map");
    const room = await enter(first, "map");
    const { bytesReceived } = room.stats;
    expect(room.level).toBe(lastTile);
    expect(bytesReceived).toBeLessThan(MAX_PAYLOAD_BYTES / 3);

    await first.kill();
    await start(host, { ...options, port: Number(new URL(first.url).port) });
    await until(() => room.confirmed.epoch > 1 && room.status === "connected");
    expect(room.stats.bytesReceived - bytesReceived).toBeLessThan(100_000);
  },
);

test.each(["bun", "workerd"])(
  "on %s, of two large rooms made at once under one id, one is made whole",
  async (host) => {
    const server = await start(host);
    const maps = [mapOf(300_000), mapOf(400_000)];
    const answers = await Promise.all(
      maps.map((it) => create(server, { id: "map", payload: it }, ROOT)),
    );
    const winner = answers.findIndex((it) => it.id === "map");
    expect(answers[1 - winner]).toMatch(/^409 room_exists/);
    expect((await enter(server, "map")).level).toBe(maps[winner].tiles.length - 1);
  },
);

test("a relay passes a payload on, compressed", async () => {
  const server = await start("bun");
  const relay = await start("bun", { upstream: server.url });
  const small = mapOf(200_000);
  await create(server, { id: "map", payload: small });
  for (const via of [relay, server]) {
    const room = await enter(via, "map", { spectate: true });
    expect(room.level).toBe(small.tiles.length - 1);
    expect(room.stats.bytesReceived).toBeLessThan(200_000 / 3);
  }
});

test("a queue's rooms get its map", async () => {
  const small = mapOf(50_000);
  const { url } = await start("node", { open: true, queues: { casual: { payload: small } } });
  const room = await quickMatch(game, { url, queue: "casual", WebSocket });
  expect(room.level).toBe(small.tiles.length - 1);
  room.leave();
});

test("slow work lets timers run between its pieces, which keep their order", async () => {
  const slow = new SlowWork(new Scheduler(), () => true);
  const order = [];
  const work = (name) => () => {
    setTimeout(() => order.push("timer"));
    for (const untilMs = performance.now() + 8; performance.now() < untilMs; );
    return order.push(name);
  };
  await Promise.all([slow.run(work("a")), slow.run(work("b"))]);
  expect(order.slice(0, 3)).toEqual(["a", "timer", "b"]);
});
