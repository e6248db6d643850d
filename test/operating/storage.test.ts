// The file of rooms on a real disk: killed, full, damaged, copied and emptied.
import { execFileSync } from "node:child_process";
import {
  cpSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { verifyReplay } from "../../src/testing/index.ts";
import { logsOf } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import {
  ask,
  call,
  create,
  enter,
  folder,
  game,
  launch,
  query,
  ROOT,
  remove,
  STORING_HOSTS,
  start,
  status,
  visit,
} from "./support.ts";

const PAGE = 4096;
const IDS = Array.from({ length: 40 }, (_, i) => `room ${i}`);
const fileIn = (dataDir) => join(dataDir, "rooms.sqlite");
const statuses = (server) => Promise.all(IDS.map((id) => status(server, id)));
const failures = async (server) => (await statuses(server)).filter((it) => typeof it === "string");
const bytesIn = (dataDir) =>
  readdirSync(dataDir).reduce((sum, name) => sum + statSync(join(dataDir, name)).size, 0);

describe.each(STORING_HOSTS)("the data folder on %s", (host) => {
  test("kill -9 takes back at most 100 ms that anyone saw, and gives no room another's frames", async () => {
    const dataDir = folder();
    let server = await start(host, { dataDir });
    const gone = await visit(server, "again");
    const visitors = [await visit(server, "one"), await visit(server, "two")];
    await until(() => gone.frames > 20);
    await remove(server, "again");
    await create(server, { id: "again" });
    // Between two of the room's own writes, which are 45 frames apart.
    await until(() => visitors[0].frames > 50 && visitors[0].frames % 45 > 20);
    await server.kill();
    await until(() => visitors.every(({ closed }) => closed));

    server = await start(host, { dataDir });
    for (const [i, id] of ["one", "two"].entries()) {
      const { frame } = await status(server, id);
      expect(visitors[i].welcome.frame + visitors[i].frames - frame).toBeLessThanOrEqual(6);
      const replay = await fetch(`${server.url}/rooms/${id}/replay`, { headers: ROOT });
      const verdict = await verifyReplay(game, await replay.arrayBuffer());
      expect(verdict).toMatchObject({ ok: true, lastFrame: frame });
    }
    expect((await status(server, "again")).frame).toBe(0);
    expect(server.lines.filter((line) => /"level":"(warn|error)"/.test(line))).toEqual([]);
  });

  test("damage is named with its remedy, and a damaged room can be deleted", async () => {
    const dataDir = folder();
    let server = await start(host, { dataDir });
    for (const id of IDS) await create(server, { id });
    await server.kill("SIGTERM");
    const sound = readFileSync(fileIn(dataDir));

    // A page of rows: the indexes have a room's id too, but not the game's name.
    const at = sound.toString("latin1").search(/room 20origin:0\/0.{1,20}public/s);
    const page = at - (at % PAGE);
    writeFileSync(fileIn(dataDir), Buffer.from(sound).fill(0, page, page + PAGE));
    server = await start(host, { dataDir });
    const other = await enter(server, "room 0");
    const before = await failures(server);
    expect(before.length).toBeGreaterThan(0);
    for (const failure of before) expect(failure).toMatch(/^500 room_corrupt: .*Restore a backup/);
    expect(await remove(server, "room 20")).toBe("deleted");
    expect((await create(server, { id: "room 20" })).frame).toBe(0);
    // The rooms that were wholly on that page are gone, and the others open from their spare copies.
    for (const id of IDS) if (/^500/.test(await status(server, id))) await remove(server, id);
    expect((await failures(server)).filter((it) => !/^404/.test(it))).toEqual([]);
    expect((await failures(server)).length).toBeLessThan(before.length);
    expect(readdirSync(dataDir).filter((name) => /damaged/.test(name))).toHaveLength(1);
    const { frame } = other.confirmed;
    await until(() => other.confirmed.frame > frame + 10);
    expect(other.stats.reconnects).toBe(0);
    await server.kill("SIGTERM");

    const refused = (why) => expect(launch(host, { dataDir })).rejects.toThrow(why);
    truncateSync(fileIn(dataDir));
    await refused(/rooms.sqlite is empty.*Put a backup in its place/);
    writeFileSync(fileIn(dataDir), sound.subarray(0, -PAGE));
    await refused(/rooms.sqlite is cut short: it has \d+ of \d+ bytes.*salvage: true/);
    server = await start(host, { dataDir, salvage: true });
    expect(logsOf(server, "storage_salvaged")).toHaveLength(1);
    expect((await failures(server)).length).toBeLessThan(IDS.length / 4);
  });

  test("a backup needs no stop and serves as a data folder, and the file shrinks as rooms go", async () => {
    const [dataDir, alsoWrite] = [folder(), folder()];
    const server = await start(host, { dataDir, alsoWrite, graceMs: 0, roomTtlMs: 1000 });
    const payload = { ballastBytes: 1 << 20 };
    const room = await enter(server, "live");
    const kept = [];
    for (const id of ["a", "b"]) {
      await create(server, { id, payload });
      kept.push(await visit(server, id));
    }
    const { frame } = await ask(
      server,
      "POST",
      "/rooms/live/events",
      { name: "gift1", data: 7 },
      ROOT,
    );
    const copy = join(alsoWrite, "last night");
    expect(await call(server, "backup", copy)).toBeNull();
    const inUse = async (path) =>
      expect((await call(server, "backup", path))?.error).toMatchObject({
        code: "bad_option",
        message: expect.stringMatching(/a server keeps its rooms there/),
      });
    symlinkSync(dataDir, join(alsoWrite, "link"));
    for (const path of [dataDir, join(alsoWrite, "link")]) await inUse(path);
    await expect(launch(host, { dataDir })).rejects.toThrow(/another server has it open/);
    expect(readdirSync(copy)).toEqual(["rooms.sqlite"]);
    expect(room.stats.reconnects).toBe(0);

    const restored = await start(host, { dataDir: copy });
    await inUse(copy);
    const resumed = await enter(restored, "live", { resume: room.resumeKey });
    await until(() => resumed.confirmed.frame >= frame);
    expect([resumed.playerId, resumed.confirmed.state.gifts]).toEqual([1, [7]]);
    expect((await status(restored, "b")).players).toHaveLength(1);

    expect(bytesIn(dataDir)).toBeGreaterThan(4 << 20);
    room.leave();
    for (const id of ["a", "b"]) await remove(server, id);
    await until(() => logsOf(server, "expired").length && bytesIn(dataDir) < 1 << 19);
  });

  test.runIf(process.platform === "linux")(
    "/health fails while the disk is full, and no longer",
    async () => {
      const limit = (bytes) => execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
      // The signal would end the process, where a full disk only fails the write.
      const before = ["sh", "-c", 'trap "" XFSZ; exec "$@"', "sh"];
      const server = await start(host, { dataDir: folder(), before });
      // The launcher that npm installs for Deno runs it as a child.
      const children = readFileSync(`/proc/${server.pid}/task/${server.pid}/children`, "utf8");
      const pid = Number.parseInt(children, 10) || server.pid;
      const health = () => ask(server, "GET", "/health");
      expect(await health()).toEqual({ ok: true });
      limit(1);
      expect(await create(server, { id: "a" })).toMatch(/^500 server_error/);
      expect(await health()).toMatch(/^503 server_error: Rooms cannot be stored: .*disk/);
      limit("unlimited");
      await until(async () => (await health()).ok);
      expect((await create(server, { id: "a" })).id).toBe("a");
    },
  );
});

test("a folder of release 0.1.0 is migrated with all its rows, and a later format is refused", async () => {
  const dataDir = folder();
  cpSync("test/kept/releases/0.1.0/data", dataDir, { recursive: true });
  // Far off, so that no alarm changes the room.
  query(dataDir, "UPDATE rooms SET alarm_ms = 1e15");
  const facts = `SELECT (SELECT group_concat(room || key || hex(value)) FROM (SELECT * FROM rows ORDER BY key))
    || (SELECT group_concat(id || alarm_ms) FROM rooms)`;
  const format =
    "SELECT user_version || ' ' || auto_vacuum FROM pragma_user_version, pragma_auto_vacuum";
  const before = query(dataDir, facts);
  expect([before.length > 1000, query(dataDir, format)]).toEqual([true, "1 0"]);
  await (await start("deno", { dataDir })).kill();
  expect([query(dataDir, facts), query(dataDir, format)]).toEqual([before, "3 2"]);
  query(dataDir, "PRAGMA user_version = 4");
  await expect(launch("bun", { dataDir })).rejects.toThrow(/format 4, from a later release/);
});
