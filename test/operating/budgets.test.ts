// A process's budgets, and what gives way when one is used up.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/hosts/node.ts";
import { logsOf } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import {
  ask,
  create,
  enter,
  folder,
  game,
  PROCESS_HOSTS,
  ROOT,
  refusalOf,
  STORING_HOSTS,
  start,
  status,
  visit,
} from "./support.ts";

/** About 60 kB of text, which counts as 1 MB of memory. */
const payload = { filler: Array(20_000).fill({}) };
const exists = async (server, id) => typeof (await status(server, id)) === "object";

test.each(STORING_HOSTS)(
  "on a full %s, strangers' unused rooms give way, oldest first, also after a restart",
  async (host) => {
    const options = { dataDir: folder(), maxStoredRooms: 8 };
    const first = await start(host, options);
    const player = await enter(first, "played");
    player.setInput({ x: 1 });
    await until(async () => (await status(first, "played")).figures.inputs);
    player.leave();
    await until(async () => (await status(first, "played")).status === "sleeping");
    for (const id of ["vip 1", "vip 2", "vip 3", "vip 4"]) await create(first, { id }, ROOT);
    for (const id of ["a", "b", "c"]) await create(first, { id }, { authorization: "Bearer junk" });
    await first.kill();

    const server = await start(host, options);
    await visit(server, "a");
    expect((await create(server, { id: "vip 5" }, ROOT)).id).toBe("vip 5");
    await enter(server, "joined");
    const ids = ["played", "vip 1", "vip 4", "a", "b", "c"];
    expect(await Promise.all(ids.map((id) => exists(server, id)))).toEqual([
      true,
      true,
      true,
      true,
      false,
      false,
    ]);
    expect(logsOf(server, "gave_way").map(({ roomId }) => roomId)).toEqual(["b", "c"]);
    expect(await create(server)).toMatch(/^503 server_full: .*raise maxStoredRooms/);
  },
);

test.each([
  ["node", false],
  ["bun", true],
])(
  "on %s, large rooms stop at maxStoredBytes, and a player still gets a room",
  async (host, onDisk) => {
    const dataDir = onDisk ? folder() : undefined;
    const server = await start(host, { open: true, dataDir, maxStoredBytes: 500_000 });
    const answers = [];
    for (let i = 0; i < 8; i++) answers.push(await create(server, { payload }));
    expect(answers[0].frame).toBe(0);
    expect(answers.at(-1)).toMatch(/^503 server_full: .*raise maxStoredBytes/);
    expect(await refusalOf(enter(server, "small"))).toBe("accepted");
  },
);

test("strangers' rematches of a large room stop at the budget for their unused rooms", async () => {
  const server = await start("bun");
  await create(server, { id: "large", payload: { filler: "x".repeat(4_190_000) } }, ROOT);
  const key = "k".repeat(32);
  let answer = { id: "large" };
  for (let made = 0; answer.id && made < 45; made++) {
    (await visit(server, answer.id, { secret: key })).socket.terminate();
    answer = await ask(server, "POST", `/rooms/${answer.id}/rematch`, { key });
  }
  expect(answer).toMatch(/^503 server_full: .*rooms that no one has played in/);
});

test.each(PROCESS_HOSTS)("%s keeps open rooms within maxMemoryBytes", async (host) => {
  const server = await start(host, { maxMemoryBytes: 1_600_000 });
  // Rooms that sleep are unloaded to make space, and so are never in the way.
  for (const id of ["a", "b", "c", "d"])
    expect((await create(server, { id, payload })).id).toBe(id);
  const [a] = [await visit(server, "a"), await visit(server, "b")];
  const full = /server_full: .*raise maxMemoryBytes/;
  expect((await visit(server, "c")).error).toMatch(full);
  expect(await create(server, { payload })).toMatch(full);
  expect((await visit(server, "b")).welcome.playerId).toBe(2);
  a.socket.terminate();
  await until(async () => (await visit(server, "c")).welcome);
});

test("a proxy on the server's own network is believed, and one beyond it is named in the log", async () => {
  const server = await start("bun", { maxRoomsPerMinute: 1 });
  const from = (list) => create(server, {}, { "X-Forwarded-For": list });
  expect([(await from("203.0.113.7")).frame, (await from("203.0.113.8")).frame]).toEqual([0, 0]);
  for (const lie of ["192.0.2.1", "192.0.2.2"])
    expect(await from(`${lie}, 203.0.113.7`)).toMatch(/^429/);
  await until(() => logsOf(server, "proxy_undeclared").length);
  expect(logsOf(server, "proxy_undeclared")).toHaveLength(1);
});

test("one address keeps only so many rooms running, and whoever has a seat gets back in", async () => {
  const server = await start("node", { maxRooms: 6, maxRoomsPerAddress: 3 });
  const seat = { secret: "s".repeat(32), instance: "page" };
  const player = await visit(server, "home", seat);
  player.socket.terminate();
  await until(async () => (await status(server, "home")).status === "sleeping");

  const watch = (id, from) =>
    visit(server, id, { role: "spectator" }, from && { "X-Forwarded-For": from });
  const watchers = [await watch("a"), await watch("b"), await watch("c"), await watch("c")];
  expect(watchers.map(({ error }) => error)).toEqual(Array(4).fill(undefined));
  expect((await watch("d")).error).toMatch(/^rate_limited: .*maxRoomsPerAddress/);
  for (const id of ["d", "e", "f"]) await watch(id, "203.0.113.7");
  expect((await visit(server, "home")).error).toMatch(/^server_full: .*maxRooms/);
  expect((await visit(server, "home", { ...seat, attempt: 2 })).welcome.playerId).toBe(1);

  watchers[0].socket.terminate();
  await until(async () => (await watch("d")).welcome);
});

test("a data folder or a backup that publicDir would serve is refused", async () => {
  const root = folder();
  const publicDir = join(root, "public");
  mkdirSync(publicDir);
  symlinkSync(publicDir, join(root, "link"));
  const served = /^bad_option: .* is inside options.publicDir/;
  for (const path of ["public", "public/data/", "other/../public/a/b", "link/data"]) {
    const options = { port: 0, publicDir, dataDir: join(root, path) };
    expect(await refusalOf(serve(game, options)), path).toMatch(served);
  }
  const server = await serve(game, { dataDir: false, port: 0, publicDir });
  onTestFinished(() => server.close());
  expect(await refusalOf(server.backup(join(publicDir, "copy")))).toMatch(served);
  for (const path of ["public/.data", "public-data"]) {
    expect(await refusalOf(server.backup(join(root, path))), path).toMatch(/needs options.dataDir/);
  }
});

test("maxPayloadBytes bounds the payload on each route that makes a room", async () => {
  const server = await start("bun", { maxPayloadBytes: 100 });
  const ofSize = (bytes) => ({ payload: "x".repeat(bytes - 2) });
  for (const route of ["/rooms", "/rooms?with=code"]) {
    const make = (body) => ask(server, "POST", route, body);
    expect(await make(JSON.stringify(ofSize(100), null, 8))).toHaveProperty("id");
    expect(await make(ofSize(101))).toMatch(
      /^400 bad_payload: payload is 101 bytes; the limit is 100/,
    );
    expect(await make(ofSize(100_000))).toMatch(/^413/);
    expect(await make("null")).toMatch(/^400 bad_request/);
  }
});
