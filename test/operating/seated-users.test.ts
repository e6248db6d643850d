// The index of users in a data folder, through all that can happen to the folder.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { logsOf } from "../support/hosts.ts";
import { ask, call, create, enter, folder, query, ROOT, remove, start } from "./support.ts";

const PAGE = 4096;
const roomsOfUser = async (server) => (await call(server, "findRooms", { userId: "user" })).rooms;
const AWAY = [
  {
    id: "held",
    status: "sleeping",
    spectators: 0,
    players: [{ id: 1, userId: "user", connected: false }],
  },
];

async function folderWithUser() {
  const dataDir = folder();
  const server = await start("bun", { dataDir });
  for (const id of ["held", "deleted"]) await enter(server, id, { token: "user" });
  await enter(server, "of a stranger");
  await remove(server, "deleted");
  return { dataDir, server };
}

test("a user is found in a room that is not in memory: after a crash, in a backup and after a salvage", async () => {
  const { dataDir, server } = await folderWithUser();
  const copy = join(folder(), "copy");
  await call(server, "backup", copy);
  // A program may show these to anyone.
  expect(JSON.stringify(await call(server, "rooms"))).not.toContain("userId");
  await server.kill();
  for (const path of [dataDir, copy]) {
    const next = await start("deno", { dataDir: path });
    expect(await roomsOfUser(next)).toEqual(AWAY);
    expect(await ask(next, "GET", "/rooms?running", undefined, ROOT)).toEqual({ rooms: [] });
    await next.kill("SIGTERM");
  }

  const page = Number(query(copy, "SELECT rootpage FROM sqlite_master WHERE name = 'seated'"));
  const file = join(copy, "rooms.sqlite");
  writeFileSync(file, readFileSync(file).fill(0, (page - 1) * PAGE, page * PAGE));
  const salvaged = await start("bun", { dataDir: copy, salvage: true });
  expect(logsOf(salvaged, "storage_salvaged")).toHaveLength(1);
  expect(await roomsOfUser(salvaged)).toEqual(AWAY);
});

test("the users in a folder of version 2 are found, though another room has a damaged page", async () => {
  const { dataDir, server } = await folderWithUser();
  for (let i = 0; i < 40; i++) await create(server, { id: `room ${i}` });
  await server.kill("SIGTERM");
  query(dataDir, "DROP TABLE seated");
  query(dataDir, "ALTER TABLE open_batches DROP COLUMN format");
  query(dataDir, "PRAGMA user_version = 2");
  query(dataDir, "PRAGMA wal_checkpoint(TRUNCATE)");
  const file = join(dataDir, "rooms.sqlite");
  const bytes = readFileSync(file);
  const at = bytes.toString("latin1").search(/room 20meta:0\/0.{1,20}revision/s);
  writeFileSync(file, bytes.fill(0, at - (at % PAGE), at - (at % PAGE) + PAGE));

  const next = await start("deno", { dataDir });
  expect(await roomsOfUser(next)).toEqual(AWAY);
  const { rooms } = await call(next, "findRooms", { limit: 100 });
  expect(rooms).toHaveLength(42);
  expect(rooms.find(({ id }) => id === "room 20").status).toBe("unreadable");
});

test.each(["0.1.0", "0.2.0"])("the rooms that release %s stored are listed", async (release) => {
  const dataDir = folder();
  cpSync(`test/kept/releases/${release}/data`, dataDir, { recursive: true });
  // Far off, so that no alarm changes the room.
  query(dataDir, "UPDATE rooms SET alarm_ms = 1e15");
  const { rooms } = await call(await start("bun", { dataDir }), "findRooms");
  expect(rooms).toMatchObject([{ id: "café 🚀", players: [{ id: 1 }, { id: 2 }] }]);
});
