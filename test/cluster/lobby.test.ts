// Each request of these tests comes in at the next of three processes.
import { test } from "vitest";
import {
  createRoom,
  joinByCode,
  listRooms,
  quickMatch,
  rematch,
} from "../../src/page/lobby/index.ts";
import { game, logsOf, socketWith } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import { query } from "./postgres.ts";
import { clusterFor, codeOf, playsOn } from "./support.ts";

async function threeProcesses(context, config = {}) {
  const cluster = await clusterFor(context);
  await Promise.all(["bun", "deno", "node"].map((it) => cluster.start(it, config)));
  const match = (queue, options?) =>
    cluster.keep(quickMatch(game, { ...cluster.page, queue, ...options }));
  const list = async (queue) => (await listRooms({ url: cluster.next(), queue })).rooms;
  return Object.assign(cluster, { match, list });
}

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));
const seatsOf = (rooms) => new Set(rooms.map(({ id, playerId }) => `${id} ${playerId}`)).size;

test.concurrent("a crowd fills rooms on every process, and is listed, found and kicked from any", async (context) => {
  const { expect } = context;
  const cluster = await threeProcesses(context);
  const rooms = await times(19, (i) => cluster.match("casual", { token: `user=user${i}` }));
  expect(seatsOf(rooms)).toBe(19);
  // A list leaves out a room that is slow to answer.
  await until(
    async () => `${(await cluster.list("casual")).map((it) => it.players).sort()}` === "3,8,8",
  );
  await times(9, () => fetch(`${cluster.live[0].url}/rooms`, { method: "POST" }));
  expect(cluster.live.map((it) => logsOf(it, "created").length > 0)).toEqual([true, true, true]);

  const ask = async (query) => (await cluster.admin(`/rooms?${query}`)).json();
  expect((await ask("running=true")).rooms).toHaveLength(3);
  const page = await ask("limit=7");
  expect((await ask(`cursor=${page.cursor}`)).rooms).toHaveLength(5);
  const [{ id, playerId }] = rooms;
  const found = await ask("userId=user0");
  expect(found.rooms.map((it) => it.id)).toEqual([id]);

  await cluster.admin(`/rooms/${id}/kick`, { playerId, ban: true });
  const again = await times(3, () => codeOf(cluster.join(id, { token: "user=user0" })));
  expect(again).toEqual(["banned", "banned", "banned"]);
  expect((await ask("userId=user0")).rooms).toEqual([]);
});

test.concurrent("ratings, parties, codes, rematches and limits hold across processes", async (context) => {
  const { expect } = context;
  const cluster = await threeProcesses(context, { options: { trustProxy: 1 } });
  const ratings = [1000, 90_000, 1020, 90_020];
  const rated = await times(4, (i) => cluster.match("ranked", { token: `rating=${ratings[i]}` }));
  expect(rated.map(({ id }) => id)).toEqual([0, 1, 0, 1].map((i) => rated[i].id));
  expect(rated[0].id).not.toBe(rated[1].id);
  const party = await times(3, () => cluster.match("casual", { party: { id: "we", size: 3 } }));
  expect([new Set(party.map(({ id }) => id)).size, seatsOf(party)]).toEqual([1, 3]);

  const { id: code } = await createRoom({ url: cluster.next() });
  const friends = await times(3, () => {
    const page = { url: cluster.next(), WebSocket: cluster.page.WebSocket };
    return cluster.keep(joinByCode(game, { ...page, code }));
  });
  friends[0].send("end", "draw");
  await until(() => friends.every(({ status }) => status === "closed"));
  const next = await times(3, (i) => cluster.keep(rematch(friends[i])));
  expect([new Set(next.map(({ id }) => id)).size, seatsOf(next)]).toEqual([1, 3]);

  // Thirty a minute for the address, and not thirty at each process.
  const from = (address) => ({ "x-forwarded-for": address });
  const guess = async (address) =>
    (await fetch(`${cluster.next()}/rooms/222222`, { headers: from(address) })).status;
  const statuses = await times(60, () => guess("203.0.113.7"));
  expect([statuses.includes(429), await guess("203.0.113.8")]).toEqual([true, 404]);
  // The owner of a forwarded socket limits the player's address, and not the other process's.
  const knock = (address) =>
    codeOf(
      cluster.join("222223", {
        url: cluster.next(),
        create: false,
        WebSocket: socketWith(from(address)),
      }),
    );
  expect(await times(9, () => knock("203.0.113.7"))).toContain("rate_limited");
  expect(new Set(await times(9, () => knock("203.0.113.8")))).toEqual(new Set(["room_not_found"]));
});

test.concurrent("when a queue's process dies, those who wait are matched, and its open rooms still fill", async (context) => {
  const { expect } = context;
  const cluster = await threeProcesses(context);
  const seated = await cluster.match("casual");
  const waiting = [];
  const first = cluster.match("pairs", { onWaiting: (it) => waiting.push(it) });
  await until(() => waiting.length);
  const owners = await query(
    cluster.url,
    "SELECT profile->>'address' AS address FROM rollroom.owners JOIN rollroom.processes ON id = process WHERE name LIKE 'queue/%'",
  );
  const dying = cluster.live.filter(({ url }) =>
    owners.some(({ address }) => url.endsWith(address)),
  );
  await Promise.all(dying.map((it) => cluster.crash(it)));

  const [a, b] = await Promise.all([first, cluster.match("pairs")]);
  await playsOn([seated]);
  await until(async () => (await cluster.list("casual")).length);
  const newcomer = await cluster.match("casual");
  expect([a.id, seatsOf([a, b]), newcomer.id, newcomer.playerId]).toEqual([b.id, 2, seated.id, 2]);
});

test.concurrent("a new room goes to its player's region, and stays there when its process stops", async (context) => {
  const { expect } = context;
  const cluster = await clusterFor(context);
  const regions = ["weur", "weur", " WNAM "];
  const servers = await times(3, (i) => cluster.start("bun", { cluster: { region: regions[i] } }));
  const regionOf = async ({ id }) => regions[servers.indexOf(await cluster.ownerOf(id))];
  const match = (region) =>
    cluster.keep(quickMatch(game, { ...cluster.page, queue: "split", region }));
  const [west, europe] = [await match("wnam"), await match("weur")];
  const near = await cluster.join("near", { url: servers[2].url });
  expect(await times(3, (i) => regionOf([west, europe, near][i]))).toEqual([
    " WNAM ",
    "weur",
    " WNAM ",
  ]);
  await cluster.remove(await cluster.ownerOf(europe.id)).kill("SIGTERM");
  expect(await regionOf(europe)).toBe("weur");
});
