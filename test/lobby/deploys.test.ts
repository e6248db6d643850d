// Queues while pages, directories and rooms have different versions of the game.
import { expect, test } from "vitest";
import { listRooms, rematch } from "../../src/page/lobby/index.ts";
import { startCluster, URL } from "./cluster.ts";
import { lobbyGame } from "./game.ts";

const [old, next] = [lobbyGame(), lobbyGame({ version: 2 })];
const migrating = lobbyGame({ version: 2, migrate: (state) => state });

/** Objects that are awake keep the code that they have. */
function deploy(cluster, game, olderGames) {
  Object.assign(cluster, { game, options: { ...cluster.options, olderGames } });
}

test("a queue serves each version that the server has, and keeps their players apart", async () => {
  const cluster = await startCluster({ game: old });
  const before = await cluster.seat("casual");
  deploy(cluster, next, [old]);
  cluster.killDirectories();
  cluster.killRoom(before.id);
  await cluster.run(1000);
  const after = await cluster.seat("casual");
  expect([before.status, after.id === before.id]).toEqual(["connected", false]);
  expect((await cluster.seat("casual", { game: old })).id).toBe(before.id);
  const listed = async (version) => {
    const page = await cluster.settle(listRooms({ url: URL, queue: "casual", version }));
    return page.code ?? page.rooms.map(({ id }) => id);
  };
  expect([await listed(), await listed(1), await listed(0)]).toEqual([
    [after.id],
    [before.id],
    "version_mismatch",
  ]);

  const duels = [old, next, next, old].map((game) => cluster.queue("pairs", { game }).promise);
  const [a, b, c, d] = await cluster.settle(Promise.all(duels));
  expect([a.id === d.id, b.id === c.id, a.id === b.id]).toEqual([true, true, false]);
  expect((await cluster.settle(rematch(a))).status).toBe("connected");
  const dropped = await cluster.seat("casual", { game: lobbyGame({ version: 0 }) });
  expect(dropped.message).toMatch(/version 0 .* server has 2. Reload/);
});

test("a room that is made for an old page does not migrate while that page is on its way", async () => {
  const cluster = await startCluster({ game: migrating, options: { olderGames: [old] } });
  let isLate = true;
  const page = cluster.page({ reaches: (url) => !isLate || url.includes("/queues/") });
  const search = cluster.queue("casual", { game: old, page });
  await cluster.run(300);
  const [id] = cluster.storedRooms;
  cluster.killRoom(id);
  isLate = false;
  page.WebSocket.sockets[1].cut();
  expect((await cluster.settle(search.promise)).id).toBe(id);
});

test("a directory's rows of format 1, which name no version, still lead to their rooms", async () => {
  const cluster = await startCluster({ game: next });
  const { id } = await cluster.seat("casual");
  await cluster.run(500);
  cluster.killDirectories();
  const [{ rows }] = cluster.directories.values();
  rows.set(id, { region: "", free: 3 });
  expect((await cluster.seat("casual")).id).toBe(id);
});

test.each([
  ["casual", 1],
  ["pairs", 2],
])(
  "a directory with old code tries one new room in %s, and has old pages reload",
  async (queue, count) => {
    const cluster = await startCluster({ game: old });
    await cluster.settle(listRooms({ url: URL, queue }));
    deploy(cluster, next);
    const searches = Array.from({ length: count }, () => cluster.queue(queue, { game: old }));
    await cluster.run(3000);
    for (const { error } of searches)
      expect(error.message).toMatch(/server has 2. Reload the page/);
    expect([cluster.rooms.size, cluster.storedRooms]).toEqual([1, []]);
  },
);

test("a page that is newer than its queue waits five minutes for the deploy, but not for ever", async () => {
  const cluster = await startCluster({ game: old });
  const tooEarly = cluster.queue("casual", { game: next });
  await cluster.run(50_000);
  const early = cluster.queue("casual", { game: next });
  await cluster.run(301_000);
  expect([tooEarly.error.code, early.done, cluster.rooms.size]).toEqual([
    "version_mismatch",
    false,
    0,
  ]);
  deploy(cluster, next);
  cluster.killDirectories();
  expect((await cluster.settle(early.promise)).status).toBe("connected");
});
