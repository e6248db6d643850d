// A runner on storage whose writes finish, or fail, when the test says so.
import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { identityOf } from "../../src/protocol/identity.ts";
import { deploymentOf } from "../../src/server/deployment.ts";
import { RoomRunner } from "../../src/server/runner/runner.ts";
import { MemoryStorage } from "../../src/server/runner/storage.ts";
import { prepare } from "../../src/sim/game.ts";
import { track } from "../lobby/cluster.ts";
import { probe } from "../support/games.ts";

await prepare(probe);

function slowRoom() {
  const [pending, logs, ends] = [[], [], []];
  let nowMs = 0;
  const storage = Object.assign(new MemoryStorage(), {
    write: (_, gated) => new Promise((done, fail) => pending.push({ gated, done, fail })),
  });
  const options = { log: (entry) => logs.push(entry), onEnd: (end) => ends.push(end) };
  const host = { storage, now: () => nowMs, schedule() {} };
  const runner = new RoomRunner("a", deploymentOf(probe, options), host, new Map());
  return {
    runner,
    pending,
    logs,
    join(secret) {
      const socket = { sent: 0, closedWith: undefined, unsentBytes: () => 0 };
      socket.send = () => socket.sent++;
      socket.close = (_, reason) => (socket.closedWith = reason);
      const page = { role: "player", secret, instance: secret, json: "{}", attempt: 1 };
      const hello = { ...identityOf(probe), ...page, returning: false, epoch: 0, frame: 0 };
      runner.join(socket, { hello, grant: {}, create: {}, waitedMs: 0 });
      return socket;
    },
    run(frames) {
      for (let i = 0; i < frames; i++) {
        nowMs += 1000 / probe.tickRate + 0.01;
        runner.tick();
      }
    },
    async finish(count = Infinity) {
      for (const { done } of pending.splice(0, count)) done();
      await settle();
    },
  };
}

test("a player hears of a join only once it is stored, and ordinary frames wait for no write", async () => {
  const room = slowRoom();
  const ada = room.join("a".repeat(32));
  room.run(5);
  await settle();
  expect(ada.sent).toBe(0);
  await room.finish();
  expect(ada.sent).toBeGreaterThan(0);

  room.run(probe.tickRate);
  const { sent } = ada;
  expect(room.pending.map(({ gated }) => gated)).toEqual([false]);
  room.run(1);
  expect(ada.sent).toBeGreaterThan(sent);
});

test("output waits only for the writes before it, so a stream of joins cannot hold it for ever", async () => {
  const room = slowRoom();
  const ada = room.join("a".repeat(32));
  room.run(5);
  const before = room.pending.length;
  const zoe = room.join("z".repeat(32));
  room.run(5);
  await room.finish(before);
  expect([ada.sent > 0, zoe.sent]).toEqual([true, 0]);
});

test("an event is acknowledged once it is stored, and not at all if its write fails", async () => {
  const room = slowRoom();
  const ada = room.join("a".repeat(32));
  room.run(5);
  await room.finish();
  const gift = () =>
    track(room.runner.call({ name: "event", argument: { name: "gift", data: 1 } }));
  const first = gift();
  await settle();
  expect(first.done).toBe(false);
  await room.finish();
  expect(first.value).toEqual({ frame: 6, duplicate: false });

  const [second, { sent }] = [gift(), ada];
  room.run(5);
  room.pending.shift().fail(new Error("The disk is gone."));
  await room.finish();
  // The one message is the error.
  expect([second.error.code, ada.closedWith, ada.sent]).toEqual([
    "server_error",
    "server_error",
    sent + 1,
  ]);
  expect(room.logs.at(-1)).toMatchObject({ event: "storage_failed", message: "The disk is gone." });
});
