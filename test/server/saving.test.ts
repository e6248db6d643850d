// A backend that saves a hero in `onEffect` and `onEnd`, and loads it in `authorize`, both slowly.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { serve } from "../../src/hosts/node.ts";
import { joinRoom } from "../../src/page/index.ts";
import { defineGame, effect } from "../../src/sim/index.ts";
import { until } from "../support/processes.ts";

const game = defineGame({
  ...{ name: "heroes", version: 1, tickRate: 30, maxPlayers: 4, input: {} },
  commands: { win: () => undefined },
  effects: { saved: effect() },
  setup: () => ({ gold: {} }),
  onJoin: (state, { id, data }) => Object.assign(state.gold, { [id]: data.gold }),
  onLeave: (_, { data }, ctx) => ctx.emit("saved", data.gold + 1),
  onCommand: (_, { data }, __, ctx) => ctx.end(data.gold + 1),
  step() {},
});

async function start({ saveMs, loadMs = 0, ...options }) {
  const backend = { gold: 0, loads: 0 };
  const save = (gold) => sleep(saveMs, null, { ref: false }).then(() => (backend.gold = gold));
  const server = await serve(game, {
    ...{ port: 0, dataDir: false, log() {} },
    authorize({ action }) {
      backend.loads += +(action === "join");
      return sleep(loadMs, { userId: "ada", data: { gold: backend.gold } });
    },
    onEffect: { saved: ({ data }) => save(data) },
    onEnd: ({ result }) => save(result),
    ...options,
  });
  const rooms = [];
  onTestFinished(() => {
    for (const room of rooms) room.leave();
    return server.close();
  });
  async function enter(roomId) {
    const room = await joinRoom(game, { url: server.url, roomId, WebSocket });
    rooms.push(room);
    return room;
  }
  return { backend, enter };
}

const goldOf = (room) => room.confirmed.state.gold[room.playerId];

test.each([
  ["the same room", "a", { saveMs: 200 }],
  ["another room", "b", { saveMs: 200 }],
  ["the same room, though the save ends while authorize runs", "a", { saveMs: 50, loadMs: 200 }],
  ["another room, though the save ends while authorize runs", "b", { saveMs: 50, loadMs: 200 }],
])("a user who leaves has what was saved in %s", async (_, next, delays) => {
  const { backend, enter } = await start(delays);
  const first = await enter("a");
  expect(backend.loads).toBe(1);
  first.leave();
  await sleep(10);
  expect(goldOf(await enter(next))).toBe(1);
});

test("a user whose seat expires while authorize runs has what its leave saved", async () => {
  let blockMs = 0;
  const { backend, enter } = await start({
    ...{ saveMs: 10, graceMs: 300, emptyGraceMs: 300 },
    authorize() {
      // No timer can run meanwhile, as when an alarm is late.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, blockMs);
      blockMs = 0;
      return { userId: "ada", data: { gold: backend.gold } };
    },
  });
  (await enter("a")).disconnect();
  await sleep(100);
  blockMs = 400;
  expect(goldOf(await enter("a"))).toBe(1);
});

test("a page hears of the end once it is saved", async () => {
  const { backend, enter } = await start({ saveMs: 200 });
  const room = await enter("a");
  room.send("win");
  expect(await new Promise((resolve) => room.on("end", () => resolve(backend.gold)))).toBe(1);
});

test("a backend that hangs holds up neither an end nor a join for good", async () => {
  const { enter } = await start({ saveMs: 25_000 });
  const [won, left] = [await enter("a"), await enter("b")];
  won.send("win");
  left.leave();
  expect(goldOf(await enter("c"))).toBe(0);
  await until(() => won.status === "closed");
  expect([won.error, won.stats.reconnects]).toEqual([null, 0]);
});
