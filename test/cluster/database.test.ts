import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { serve } from "../../src/hosts/node.ts";
import { postgres } from "../../src/hosts/postgres/index.ts";
import { openDatabase } from "../../src/hosts/postgres/open.ts";
import { joinRoom } from "../../src/page/index.ts";
import { gameWith } from "../hosts/fixture/server.ts";
import { game } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import { ModelDatabase } from "./model.ts";
import { newDatabase, query } from "./postgres.ts";

const LEASE_MS = 600_000;
const STATUS = { load: 0, full: false, draining: false };
const AMPLE = { rooms: 1e6, bytes: 1e12, unplayedBytes: 1e12 };
const NOTHING = { erases: false, deleted: new Set(), rows: new Map(), releases: false };
const RECORD = { version: 1, region: null, alarmMs: 9e12, unplayedSinceMs: null, userKeys: [] };

async function open(url) {
  const database = await openDatabase(url, 60_000);
  onTestFinished(() => database.close());
  return database;
}

async function start(url, options = {}, played = game) {
  const cluster = postgres({ url, leaseMs: 30_000 });
  const server = await serve(played, { port: 0, cluster, log() {}, ...options });
  onTestFinished(() => server.close());
  return server;
}

const NAMES = ["a", "__proto__", 'it\'s "é" 😀', "queue/casual//1"];
const aName = fc.constantFrom(...NAMES);
const aKey = fc.constantFrom("meta:0/0", "tape:1", "open:0", "zz");
const aChange = fc.record({
  name: aName,
  isStale: fc.constantFrom(false, false, false, false, true),
  erases: fc.boolean(),
  deleted: fc.array(aKey, { maxLength: 2 }).map((keys) => new Set(keys)),
  rows: fc
    .array(fc.tuple(aKey, fc.uint8Array({ minLength: 1, maxLength: 3000, size: "max" })), {
      maxLength: 3,
    })
    .map((rows) => new Map(rows)),
  record: fc.option(
    fc.record(
      {
        version: fc.option(fc.maxSafeNat()),
        region: fc.option(fc.constant("weur")),
        alarmMs: fc.double({ min: 0.001, max: 2e12, noNaN: true }),
        unplayedSinceMs: fc.option(fc.nat()),
        userKeys: fc.array(
          fc.string({ unit: "binary" }).map((it) => JSON.stringify(`${it}\0\ud800`)),
        ),
      },
      { noNullPrototype: true },
    ),
    { nil: undefined },
  ),
  releases: fc.boolean(),
});
const aStep = fc.record({
  who: fc.nat(1),
  kind: fc.constantFrom(...Array(6).fill("commit"), "repeat", "late", "expire", "register"),
  claims: fc.uniqueArray(aName),
  changes: fc.uniqueArray(aChange, { selector: ({ name }) => name }),
});

const hex = (bytes) => bytes && Buffer.from(bytes).toString("hex");
const shown = ({ rows, record }) => [
  record,
  [...rows].map(([key, it]) => `${key} ${hex(it)}`).sort(),
];

test("Postgres does what the model of it does, in which ownership is tested under faults", async () => {
  const url = await newDatabase();
  const real = await open(url);
  const seen = new Set();
  const run = async (steps) => {
    await query(url, "TRUNCATE rollroom.processes, rollroom.rooms, rollroom.rows CASCADE");
    const model = new ModelDatabase(() => 0);
    const processes = [{}, {}];
    async function register(it) {
      const [formerId, id] = [it.id, crypto.randomUUID()];
      Object.assign(it, { id, sent: [], epochs: [new Map(), new Map()] });
      for (const side of [real, model]) await side.register({ id }, STATUS, LEASE_MS, formerId);
    }
    for (const it of processes) await register(it);
    for (const { who, kind, claims, changes } of steps) {
      const it = processes[who];
      if (kind === "register") await register(it);
      else if (kind === "expire") {
        await query(url, "UPDATE rollroom.processes SET expires_at = now() WHERE id = $1", [it.id]);
        Object.assign(model.processes.get(it.id) ?? {}, { expiresMs: 0 });
      } else {
        const fresh = it.epochs.map((epochs) => ({
          number: it.sent.length + 1,
          leaseMs: LEASE_MS,
          status: STATUS,
          claims,
          changes: changes
            .filter(({ name }) => epochs.has(name))
            .map((change) => ({ ...change, epoch: epochs.get(change.name) + change.isStale })),
        }));
        const commits = it.sent.at({ repeat: -1, late: -2 }[kind] ?? Infinity) ?? fresh;
        const answers = [await real.commit(it.id, commits[0]), model.commit(it.id, commits[1])];
        const [ofReal, ofModel] = answers.map((epochs) => epochs && [...epochs.keys()].sort());
        expect(ofReal).toEqual(ofModel);
        seen.add(`${commits === fresh} ${!!ofReal}`);
        if (commits === fresh && ofReal) it.sent.push(fresh);
        for (const [side, epochs] of answers.entries()) {
          for (const [name, epoch] of epochs ?? []) it.epochs[side].set(name, epoch);
        }
      }
      for (const name of NAMES) {
        const [found, wanted] = [await real.find(name), model.find(name)];
        expect([found.owner, found.room]).toEqual([wanted.owner, wanted.room]);
        expect(new Set(found.members)).toEqual(new Set(wanted.members));
        expect(shown(await real.read(name))).toEqual(shown(model.read(name)));
        expect(hex(await real.readRow(name, "tape:1"))).toBe(hex(model.readRow(name, "tape:1")));
      }
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(aStep, { minLength: 12, maxLength: 12 }), run), {
    numRuns: 20,
  });
  expect(seen.size).toBe(4);
});

test("processes that start at once set up one schema, and each name that they race for gets one owner", async () => {
  const url = await newDatabase();
  const databases = await Promise.all(Array.from({ length: 6 }, () => open(url)));
  const names = Array.from({ length: 200 }, (_, i) => `room ${i}`);
  const race = async (database, i) => {
    const id = crypto.randomUUID();
    await database.register({ id }, STATUS, LEASE_MS);
    const claims = i % 2 ? names : names.toReversed();
    const commit = { number: 1, leaseMs: LEASE_MS, status: STATUS, claims, changes: [] };
    return [...(await database.commit(id, commit)).keys()];
  };
  expect((await Promise.all(databases.map(race))).flat().sort()).toEqual(names.toSorted());
  expect(await query(url, "SELECT version FROM rollroom.schema")).toEqual([{ version: 1 }]);
});

test("a role that owns only the schema sets it up", async () => {
  const url = await newDatabase();
  const role = `game_${url.slice(-32)}`;
  await query(url, `CREATE ROLE ${role} LOGIN; CREATE SCHEMA rollroom AUTHORIZATION ${role}`);
  const server = await start(url.replace("test@", `${role}@`));
  expect((await server.createRoom({ id: "made" })).id).toBe("made");
});

test("claims are made in the order of their bytes whatever the database's language, and an alarm may be never", async () => {
  const english = "LOCALE_PROVIDER icu ICU_LOCALE 'en' TEMPLATE template0";
  const database = await open(await newDatabase(undefined, english));
  const id = crypto.randomUUID();
  const commit = (number, claims, changes) =>
    database.commit(id, { number, leaseMs: LEASE_MS, status: STATUS, claims, changes });
  await database.register({ id }, STATUS, LEASE_MS);
  const epochs = await commit(1, ["é", "z"], []);
  expect(Object.fromEntries(epochs)).toEqual({ z: 1, é: 2 });

  const record = { ...RECORD, alarmMs: Infinity };
  await commit(2, [], [{ ...NOTHING, name: "z", epoch: 1, record, releases: true }]);
  expect((await database.read("z")).record.alarmMs).toBe(Number.MAX_SAFE_INTEGER);
});

test("a first join that waits for authorize while its process stops gets in at another", async () => {
  const url = await newDatabase();
  let isAsked = false;
  const authorize = () => new Promise(() => (isAsked = true));
  const servers = [await start(url, { authorize })];
  const Balanced = class extends WebSocket {
    constructor(address) {
      super(address.replace("ws://balancer.test", servers.at(-1).url.replace("http", "ws")));
    }
  };
  const joining = joinRoom(game, { url: "http://balancer.test", roomId: "a", WebSocket: Balanced });
  await until(() => isAsked);
  servers.push(await start(url));
  const [room] = await Promise.all([joining, servers[0].close()]);
  expect(room.playerId).toBe(1);
  room.leave();
});

test("when space runs short the oldest unplayed rooms give way, but none that is new, played or owned", async () => {
  const url = await newDatabase();
  const database = await open(url);
  const id = crypto.randomUUID();
  const commit = (number, claims, changes) =>
    database.commit(id, { number, leaseMs: LEASE_MS, status: STATUS, claims, changes });
  await database.register({ id }, STATUS, LEASE_MS);
  const since = { owned: 1, oldest: 2, older: 3, old: 4, played: null, fresh: 990_000 };
  const epochs = await commit(1, Object.keys(since), []);
  const rows = new Map([["meta:0/0", new Uint8Array(100)]]);
  const changeOf = ([name, epoch]) => {
    const record = { ...RECORD, unplayedSinceMs: since[name] };
    return { ...NOTHING, name, epoch, rows, record, releases: name !== "owned" };
  };
  await commit(2, [], [...epochs].map(changeOf));
  const survey = async (limits) => {
    await query(url, "UPDATE rollroom.totals SET at = '-infinity'");
    const { gaveWay, totals } = await database.survey(1_000_000, { ...AMPLE, ...limits });
    return [gaveWay, totals.rooms, totals.bytes];
  };
  expect(await survey({})).toEqual([[], 6, 600]);
  expect(await survey({ rooms: 6 })).toEqual([["oldest"], 5, 500]);
  expect(await survey({ unplayedBytes: 300 })).toEqual([["older"], 4, 400]);
  expect(await survey({ bytes: 1 })).toEqual([["old"], 3, 300]);
  expect(await query(url, "SELECT FROM rollroom.rows")).toHaveLength(3);
});

test("maxStoredRooms counts the rooms of every process", async () => {
  const url = await newDatabase();
  const first = await start(url, { maxStoredRooms: 2 });
  for (const id of ["a", "b"]) await first.createRoom({ id });
  await first.close();
  await query(url, "UPDATE rollroom.totals SET at = '-infinity'");
  const second = await start(url, { maxStoredRooms: 2 });
  await expect(second.createRoom({ id: "c" })).rejects.toThrow(/maxStoredRooms/);
});

test("asking for a room that does not exist claims nothing, and only another process may ask as one", async () => {
  const url = await newDatabase();
  const server = await start(url);
  expect((await fetch(`${server.url}/rooms/none`)).status).toBe(404);
  expect(await query(url, "SELECT FROM rollroom.owners_epoch_seq WHERE is_called")).toEqual([]);

  await server.createRoom({ id: "kept" });
  const body = JSON.stringify({
    target: { kind: "room", id: "kept" },
    call: { name: "delete", argument: null },
  });
  const post = async (headers) =>
    (await fetch(`${server.url}/.rollroom/call`, { method: "POST", headers, body })).status;
  expect([await post({}), await post({ "rollroom-password": crypto.randomUUID() })]).toEqual([
    404, 403,
  ]);
  expect((await fetch(`${server.url}/rooms/kept`)).status).toBe(200);
});

test("a process whose address leads elsewhere is named in the log of the others", async () => {
  const url = await newDatabase();
  const logs = [];
  const first = await start(url, { log: (entry) => logs.push(entry) });
  const address = ` HTTP://${new URL(first.url).host}/ `;
  await start(url, { cluster: postgres({ url, address, leaseMs: 30_000 }) });
  await expect(first.findRooms()).rejects.toThrow(/does not answer/);
  const { message } = await until(() => logs.find(({ event }) => event === "process_unreachable"));
  expect(message).toMatch(/at 127.0.0.1:\d+ cannot be reached \(something else answers there/);
});

test("a database or an option that cannot work is refused with the cause, and never with the password", async () => {
  const url = await newDatabase();
  await start(url);
  await expect(start(url, {}, gameWith({ name: "other" }))).rejects.toThrow(
    /in use by the game "probe"/,
  );
  await expect(start(url, { dataDir: "data" })).rejects.toThrow(/Leave out dataDir/);
  await expect((await start(url)).backup("copy")).rejects.toThrow(/pg_dump/);
  const { message } = await start(url.replace("test@", "nobody:hunter2@")).catch((it) => it);
  expect([/"nobody" does not exist/.test(message), message.includes("hunter2")]).toEqual([
    true,
    false,
  ]);
  const latin = await newDatabase(undefined, "ENCODING 'LATIN1' TEMPLATE template0");
  await expect(start(latin)).rejects.toThrow(/encoding is LATIN1/);
  await query(url, "UPDATE rollroom.schema SET version = 2");
  await expect(start(url)).rejects.toThrow(/format 2, from a later release/);

  expect(() => postgres({ url: undefined })).toThrow(/url must be a connection string/);
  expect(() => postgres({ url, region: "europe" })).toThrow(/region must be one of wnam/);
  expect(() => postgres({ url, address: "10.0.0.7" })).toThrow(/a host and a port/);
  expect(() => postgres({ url, publicURL: "https://a.example" })).toThrow(/no field "publicURL"/);
  await expect(serve(game, { cluster: { url } })).rejects.toThrow(/what postgres\(\) from/);
});
