// Payloads near the limit, on real hosts.
import { expect, test } from "vitest";
import WebSocket from "ws";
import { Scheduler } from "../../src/hosts/process/scheduler.ts";
import { Turns } from "../../src/hosts/process/slow-work.ts";
import { quickMatch } from "../../src/page/lobby/index.ts";
import { preparePayload } from "../../src/room/prepared-payload.ts";
import { MAX_PAYLOAD_BYTES } from "../../src/sim/limits.ts";
import { mapOf } from "../support/maps.ts";
import { until } from "../support/processes.ts";
import { create, enter, folder, game, STORING_HOSTS, start } from "./support.ts";

const payload = mapOf(MAX_PAYLOAD_BYTES);
const lastTile = payload.tiles.at(-1).d[0];

test.each([...STORING_HOSTS, "workerd"])(
  "on %s, a map of 4 MiB is stored, and is sent compressed and once",
  async (host) => {
    const options = { dataDir: folder() };
    const first = await start(host, options);
    expect((await create(first, { id: "map", payload })).id).toBe("map");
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
    const answers = await Promise.all(maps.map((it) => create(server, { id: "map", payload: it })));
    const winner = answers.findIndex((it) => it.id === "map");
    expect(answers[1 - winner]).toMatch(/^409 room_exists/);
    expect((await enter(server, "map")).level).toBe(maps[winner].tiles.length - 1);
  },
);

test("a relay passes a payload on: compressed, or as text to a page of 0.1.0", async () => {
  const server = await start("bun");
  const relay = await start("bun", { upstream: server.url });
  const small = mapOf(200_000);
  await create(server, { id: "map", payload: small });
  /** Such a page's hello has no word of a payload. */
  class OldSocket extends WebSocket {
    send(bytes) {
      const text = Buffer.from(bytes).toString("latin1").replace(" payload=", " ignored=");
      super.send(Buffer.from(text, "latin1"));
    }
  }
  for (const via of [relay, server]) {
    const old = await enter(via, "map", { spectate: true, WebSocket: OldSocket });
    const recent = await enter(via, "map", { spectate: true });
    expect([old.level, recent.level]).toEqual(Array(2).fill(small.tiles.length - 1));
    expect(old.stats.bytesReceived).toBeGreaterThan(200_000);
    expect(recent.stats.bytesReceived).toBeLessThan(200_000 / 3);
  }
});

test("a queue's rooms get its map", async () => {
  const small = mapOf(50_000);
  const { url } = await start("node", { open: true, queues: { casual: { payload: small } } });
  const room = await quickMatch(game, { url, queue: "casual", WebSocket });
  expect(room.level).toBe(small.tiles.length - 1);
  room.leave();
});

test("slow work lets timers run between its steps, and is finished before the next begins", async () => {
  const scheduler = new Scheduler();
  const turns = new Turns(scheduler, () => true);
  const order = [];
  function* work(name) {
    for (const step of [1, 2]) {
      setTimeout(() => order.push("timer"));
      for (const untilMs = performance.now() + 8; performance.now() < untilMs; );
      order.push(name + step);
      yield;
    }
    return name;
  }
  expect(await Promise.all([turns.run(work("a")), turns.run(work("b"))])).toEqual(["a", "b"]);
  expect(order.join(" ")).toBe("a1 timer a2 timer b1 timer b2 timer");
});

test("a large payload is frozen whole, with pauses on the way", () => {
  const steps = preparePayload(game, mapOf(1_000_000));
  let pauses = 0;
  let step = steps.next();
  for (; !step.done; step = steps.next()) pauses++;
  const { payload } = step.value.constants;
  expect(pauses).toBeGreaterThan([...preparePayload(game, mapOf(1000))].length);
  const objects = [payload, payload.tiles, ...payload.tiles.flatMap((it) => [it, it.px, it.d])];
  expect(objects.filter((it) => !Object.isFrozen(it))).toEqual([]);
});
