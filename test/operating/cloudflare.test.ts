// The troubles of Cloudflare's network, which the fixture stages on real workerd.
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { logsOf } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import {
  ask,
  create,
  enter,
  launch,
  ROOT,
  refusalOf,
  remove,
  start,
  status,
  visit,
} from "./support.ts";

let server;
const platform = (changes = {}) => ask(server, "POST", "/platform", changes);
const gift = (id, data) =>
  ask(server, "POST", `/rooms/${id}/events`, { name: "gift1", data }, ROOT);
beforeAll(async () => {
  server = await launch("workerd");
});
beforeEach(() => platform({ refusesWrites: false, failures: [], hints: [] }));
afterAll(() => server.kill());

test("while writes are refused nothing is acknowledged, and the operator is told", async () => {
  await create(server, { id: "quota" });
  await gift("quota", 1);
  await platform({ refusesWrites: true });
  const notStored = /server_error: The room (could not be stored|failed)/;
  expect(await gift("quota", 2)).toMatch(notStored);
  expect(await create(server, { id: "new" })).toMatch(notStored);
  expect(await remove(server, "quota")).toMatch(notStored);
  for (const id of ["quota", "newer"]) {
    const { welcome, error } = await visit(server, id);
    expect([welcome, error]).toEqual([undefined, expect.stringMatching(notStored)]);
  }
  await until(() => logsOf(server, "storage_failed").length);
  expect(logsOf(server, "storage_failed")[0]).toMatchObject({
    level: "error",
    roomId: "quota",
    message: expect.stringMatching(/Exceeded allowed rows/),
  });

  await platform({ refusesWrites: false });
  expect(await status(server, "new")).toMatch(/^404/);
  const room = await enter(server, "quota");
  expect([room.playerId, room.confirmed.state.gifts]).toEqual([1, [1]]);
});

test("players are not told of an end that was not stored, and play on once writes are taken", async () => {
  const room = await enter(server, "ending");
  await platform({ refusesWrites: true });
  room.send("end");
  await until(() => room.status !== "connected");
  expect([room.status, room.events.filter(([name]) => name === "end")]).toEqual([
    "reconnecting",
    [],
  ]);
  await platform({ refusesWrites: false });
  await until(() => room.confirmed.epoch > 1);
});

test("a call that may be retried is, and does its work once", async () => {
  const failures = [{ retryable: true }, { retryable: true, after: true }];
  const unlucky = async (act) => platform({ failures }).then(act);
  expect((await unlucky(() => create(server, { id: "retry" }))).id).toBe("retry");
  expect(await unlucky(() => create(server, { id: "retry" }))).toMatch(/^409 room_exists/);
  expect(await unlucky(() => gift("retry", 5))).toEqual({ frame: 1, duplicate: false });
  await platform({ failures: [{ retryable: true }] });
  expect((await enter(server, "retry")).confirmed.state.gifts).toEqual([5]);
  expect(await unlucky(() => remove(server, "retry"))).toBe("deleted");
});

test.each([
  [{ overloaded: true, retryable: true }, 1, "server_full"],
  [{ retryable: true }, 4, "restarting"],
  [{}, 1, "server_error"],
])(
  "a call that fails with %o is tried %i times, and is passing trouble",
  async (failure, tries, code) => {
    await platform({ failures: Array(2 * tries).fill(failure) });
    expect(await refusalOf(enter(server, "trouble"))).toMatch(new RegExp(`^${code}: The room`));
    expect(await status(server, "trouble")).toMatch(new RegExp(`^50[03] ${code}: The room`));
    expect((await platform()).hints).toHaveLength(2 * tries);
  },
);

test("every request carries the room's location hint, and new regions are taken", async () => {
  await status(server, "tokyo");
  await platform({ failures: [{ retryable: true }] });
  await visit(server, "tokyo");
  await gift("tokyo", 1);
  await platform({ failures: [{ retryable: true }] });
  await create(server, { locationHint: " APAC-SE " }, ROOT);
  expect((await platform()).hints).toEqual([...Array(4).fill("apac-ne"), "apac-se", "apac-se"]);
  expect(await create(server, { locationHint: "not a place" })).toMatch(/^400 .*such as wnam/);
});

test("the server's location hint wins over the region of a queue's player", async () => {
  const own = await start("workerd", {
    open: true,
    locationHint: "weur",
    queues: { casual: { byRegion: true } },
  });
  await ask(own, "GET", "/lobby/queues/casual?region=oc");
  expect((await ask(own, "POST", "/platform", {})).hints).toEqual(["weur"]);
});

test("a worker with a jurisdiction runs locally, and idleMs puts its rooms to sleep", async () => {
  const local = await start("workerd", { jurisdiction: "fedramp-high", idleMs: 1000 });
  const room = await enter(local, "here");
  await until(() => room.error);
  expect(room.error.code).toBe("idle");
  await until(async () => (await status(local, "here")).status === "sleeping");
  expect(logsOf(local, "jurisdiction_ignored")).toHaveLength(1);
});
