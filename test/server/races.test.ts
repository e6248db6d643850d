// Requests that meet in a room as it is being loaded, opened or deleted.
import { expect, test } from "vitest";
import { createWorker } from "../../src/hosts/cloudflare/index.ts";
import { CALL_URL, NAME_HEADER } from "../../src/hosts/cloudflare/names.ts";
import { deploymentOf } from "../../src/server/deployment.ts";
import { RoomRunner } from "../../src/server/runner/runner.ts";
import { MemoryStorage } from "../../src/server/runner/storage.ts";
import { prepare } from "../../src/sim/game.ts";
import { probe } from "../support/games.ts";

await prepare(probe);

/** A new instance of the Durable Object whose storage is `rows`. */
function objectOn(rows) {
  const storage = {
    list: async ({ start = "", end = "~" }) =>
      new Map([...rows].filter(([key]) => key >= start && key < end)),
    put: async (entries) => Object.entries(entries).map(([key, value]) => rows.set(key, value)),
    delete: async (keys) => keys.map((key) => rows.delete(key)),
    deleteAll: async () => rows.clear(),
    setAlarm() {},
    deleteAlarm() {},
    sync() {},
  };
  const { Room } = createWorker(probe, { log() {} });
  const object = new Room({ storage, getWebSockets: () => [] }, {});
  const call = (name, argument = null) => {
    const [headers, body] = [{ [NAME_HEADER]: "attic" }, JSON.stringify({ name, argument })];
    return object.fetch(new Request(CALL_URL, { method: "POST", headers, body }));
  };
  return { call, alarm: () => object.alarm() };
}

test("an event that waits for the same load as a deletion finds no room, and leaves no rows", async () => {
  const rows = new Map();
  await objectOn(rows).call("create", {});
  const { call } = objectOn(rows);
  const answers = await Promise.all([call("delete"), call("event", { name: "gift", data: 1 })]);
  expect([answers.map(({ status }) => status), [...rows.keys()]]).toEqual([[200, 404], []]);
});

test("a room that is made after an alarm for a deleted one has its own id", async () => {
  const rows = new Map();
  const { call, alarm } = objectOn(rows);
  await alarm();
  const { id } = await (await call("create", {})).json();
  expect([id, rows.get("id")]).toEqual(["attic", "attic"]);
});

test("a room that a status opens gives up its held seats in time, and can be unloaded", () => {
  const storage = new MemoryStorage();
  let [nowMs, dueMs] = [0, Infinity];
  const load = () => {
    const host = { storage, now: () => nowMs, schedule: (atMs) => (dueMs = atMs) };
    dueMs = Infinity;
    return new RoomRunner("a", deploymentOf(probe, { log() {} }), host, storage.readRoom());
  };
  const key = "a".repeat(32);
  const create = { placement: { sealed: true } };
  load().call({ name: "holdRematch", argument: { create, seats: [], seat: { key } } });

  const runner = load();
  runner.call({ name: "status", argument: null });
  expect(dueMs).toBe(60_000);
  nowMs = dueMs;
  runner.tick();
  expect([runner.idle, storage.rows.size]).toEqual([true, 0]);
});
