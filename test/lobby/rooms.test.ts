// Listings, the list and codes.
import { expect, test } from "vitest";
import { QueueSet } from "../../src/matchmaking/queues.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { joinRoom } from "../../src/page/index.ts";
import { createRoom, joinByCode, listRooms, rematch } from "../../src/page/lobby/index.ts";
import { CODE_ALPHABET } from "../../src/protocol/code.ts";
import { encodeSnapshot } from "../../src/protocol/snapshot.ts";
import { simulate } from "../../src/testing/index.ts";
import { startCluster, URL } from "./cluster.ts";
import { lobbyGame } from "./game.ts";

const list = (cluster, options) =>
  cluster.settle(listRooms({ url: URL, queue: "casual", ...options }));
const join = (cluster, roomId, { address, ...options } = {}) =>
  cluster.settle(joinRoom(cluster.game, { ...cluster.page({ address }), roomId, ...options }));
const wrongCode = (i) => `2222${CODE_ALPHABET[i % 23]}${CODE_ALPHABET[Math.floor(i / 23)]}`;

test("a listing describes a room, closes it to every newcomer, and opens it again", async () => {
  const cluster = await startCluster();
  const room = await cluster.seat("casual");
  const row = { id: room.id, players: 1, maxPlayers: 4 };
  expect(await list(cluster)).toEqual({ rooms: [{ ...row, open: true, listing: {} }] });
  room.send("list", { open: false, map: "docks" });
  await cluster.run(2000);
  expect((await list(cluster)).rooms).toEqual([
    { ...row, open: false, listing: { open: false, map: "docks" } },
  ]);
  expect((await join(cluster, room.id)).code).toBe("room_closed");
  const other = await cluster.seat("casual");
  expect(other.id).not.toBe(room.id);
  other.leave();
  const back = await join(cluster, room.id, { resume: room.resumeKey });
  back.send("list", { map: "roof" });
  await cluster.run(700);
  expect((await cluster.seat("casual")).id).toBe(room.id);
});

test.each([
  ["its last snapshot", 6000],
  ["the frames after that", 1200],
])("a listing comes back from %s when the room is restored", async (_, playMs) => {
  const cluster = await startCluster();
  const room = await cluster.seat("casual");
  room.send("list", { open: false });
  await cluster.run(playMs);
  cluster.killRoom(room.id);
  await cluster.run(1500);
  expect([room.confirmed.epoch, (await join(cluster, room.id)).code]).toEqual([2, "room_closed"]);
});

test("a listing that a crash undoes is undone", async () => {
  const cluster = await startCluster();
  const room = await cluster.seat("casual");
  const listing = () => cluster.ask(room.id, "status").listing;
  room.send("list", { open: false });
  while (!listing()) await cluster.run(10);
  cluster.killRoom(room.id);
  expect(listing()).toBeUndefined();
});

test("a listing counts only once its frame is committed, though the room has run ahead of it", async () => {
  const made = [];
  const step = (_, ctx) => {
    made.push(ctx.frame);
    ctx.setListing({ frame: ctx.frame });
  };
  const game = stateMode(lobbyGame({ step }), { visibleTo: (state) => state });
  const cluster = await startCluster({ game, options: { lateWindowFrames: 8 } });
  let isUp = true;
  const room = await cluster.seat("casual", { page: cluster.page({ reaches: () => isUp }) });
  await cluster.run(500);
  isUp = false;
  await cluster.run(1500);
  const { frame, head, listing } = cluster.ask(room.id, "status");
  expect([listing.frame, head - frame, made.includes(head)]).toEqual([frame, 8, true]);
});

test("a listing changes no hash and no snapshot", async () => {
  const cluster = await startCluster();
  const seen = [];
  cluster.onCommit = (_, simulation) => {
    const look = () => [simulation.hash(), encodeSnapshot(cluster.game, simulation)];
    const { listing } = simulation;
    if (!listing) return;
    const withIt = look();
    simulation.listing = undefined;
    seen.push([withIt, look()]);
  };
  (await cluster.seat("casual")).send("list", { map: "docks" });
  await cluster.run(1000);
  expect(seen).toEqual([[seen[0][0], seen[0][0]]]);
});

test("the list is paged, shows each room once, and drops a room that has died or ended", async () => {
  const cluster = await startCluster({
    game: lobbyGame({ maxPlayers: 1 }),
    options: { queues: { casual: {} } },
  });
  let isUp = true;
  const doomed = await cluster.seat("casual", { page: cluster.page({ reaches: () => isUp }) });
  const rooms = await cluster.settle(
    Promise.all([1, 2, 3, 4, 5, 6].map(() => cluster.queue("casual").promise)),
  );
  const pages = async () => {
    const ids = [];
    let cursor;
    do {
      const page = await list(cluster, { cursor, limit: 3 });
      ids.push(page.rooms.map(({ id }) => id));
      cursor = page.cursor;
    } while (cursor);
    return ids;
  };
  const idsOf = (some) => some.map(({ id }) => id).sort();
  expect((await pages()).map(({ length }) => length)).toEqual([3, 3, 1]);
  expect((await pages()).flat()).toEqual(idsOf([doomed, ...rooms]));
  isUp = false;
  cluster.killRoom(doomed.id);
  rooms.pop().send("end");
  await cluster.run(1500);
  expect((await pages()).flat()).toEqual(idsOf(rooms));
  expect([...cluster.directories.values()][0].rows.size).toBe(5);
  expect((await list(cluster, { token: "deny=list" })).code).toBe("unauthorized");
  expect((await list(cluster, { limit: 101 })).code).toBe("bad_option");
});

test("no row is two seconds stale, and a room that hangs is left out and holds up no page", async () => {
  const step = (_, ctx) => ctx.setListing({ frame: ctx.frame });
  const cluster = await startCluster({ game: lobbyGame({ step }) });
  const { id } = await cluster.seat("casual");
  const { runner } = cluster.room(id);
  for (let i = 0; i < 12; i++) {
    await cluster.run(370);
    const { rooms } = await list(cluster);
    expect(cluster.ask(runner.room.id, "status").frame - rooms[0].listing.frame).toBeLessThan(20);
  }
  runner.call = () => new Promise(() => {});
  await cluster.run(1000);
  const askedAtMs = cluster.nowMs;
  expect([(await list(cluster)).rooms, cluster.nowMs - askedAtMs < 1100]).toEqual([[], true]);
});

test("a code is read as people type it, and a wrong one makes no room", async () => {
  const cluster = await startCluster();
  const { id } = await cluster.settle(createRoom({ url: URL, payload: { map: "attic" } }));
  expect(id).toMatch(/^[2-9cdfhjkmnprtvwxy]{6}$/);
  const byCode = (code) => cluster.settle(joinByCode(cluster.game, { ...cluster.page(), code }));
  const shouted = id.toUpperCase().replaceAll("5", "S").replaceAll("2", "Z");
  for (const code of [` ${shouted}\r\n`, `${id.slice(0, 3)} - ${id.slice(3)}`]) {
    expect((await byCode(code)).confirmed.state.payload).toEqual({ map: "attic" });
  }
  for (const code of [
    `https://game.example/?code=${shouted}&spectate`,
    `Join me: https://game.example/play?v=2&room=${id}. Now!`,
    `<game.example/r/${id}/?utm=chat>`,
    `https://game.example/#${id.slice(0, 3)}-${id.slice(3)}`,
    `https://game.example/#/join?room=${id}&from=chat`,
    `Play w/me, game #2: https://game.example/?code=${id}`,
  ]) {
    const room = await byCode(code);
    expect(room.id, code).toBe(id);
    room.leave();
  }
  const cutShort = `https://game.example/?code=${id.slice(0, -1)}`;
  for (const code of ["222222", "22222O", "", "a/b", cutShort]) {
    expect((await byCode(code)).code).toBe("room_not_found");
  }
  for (const spectate of [false, true]) {
    expect((await join(cluster, "typo", { create: false, spectate })).code).toBe("room_not_found");
  }
  expect(cluster.storedRooms).toEqual([id]);
  const refusal = await cluster.settle(createRoom({ url: URL, token: "deny=create" }));
  expect(refusal.message).toBe("No create for you.");
});

test("after thirty wrong codes an address learns nothing more, and keeps its seats", async () => {
  const cluster = await startCluster();
  const { id } = await cluster.settle(createRoom({ url: URL }));
  const seated = await join(cluster, id);
  const guesses = Array.from({ length: 40 }, (_, i) => fetch(`${URL}/rooms/${wrongCode(i)}`));
  const statuses = (await cluster.settle(Promise.all(guesses))).map(({ status }) => status);
  expect(statuses.sort()).toEqual([...Array(30).fill(404), ...Array(10).fill(429)]);
  for (const roomId of [id, wrongCode(0)]) {
    expect((await join(cluster, roomId)).code).toBe("rate_limited");
  }
  expect((await join(cluster, id, { resume: seated.resumeKey })).playerId).toBe(1);
  expect((await join(cluster, id, { address: "192.0.2.2" })).playerId).toBe(2);
  await cluster.run(2000);
  expect((await join(cluster, id)).playerId).toBe(3);
});

test("without queues, authorize hears no new action, and ids that look like codes work past thirty", async () => {
  const actions = new Set();
  const authorize = ({ action }) => !!actions.add(action);
  const cluster = await startCluster({ options: { queues: undefined, authorize } });
  const { id } = await cluster.settle(createRoom({ url: URL }));
  expect((await cluster.settle(rematch(await join(cluster, id)))).playerId).toBe(1);
  expect((await cluster.seat("casual")).message).toMatch(/has no queues/);
  expect((await list(cluster)).code).toBe("queue_not_found");
  expect([...actions]).toEqual(["create", "join"]);

  const joins = Array.from({ length: 40 }, (_, i) =>
    joinRoom(cluster.game, { ...cluster.page(), roomId: wrongCode(i) }),
  );
  expect(await cluster.settle(Promise.all(joins))).toHaveLength(40);
  const status = async (roomId) => (await cluster.settle(fetch(`${URL}/rooms/${roomId}`))).status;
  expect([await status(wrongCode(39)), await status(wrongCode(40))]).toEqual([200, 404]);
  // A private room is hidden from an address that has guessed so much.
  expect(await status(id)).toBe(404);
});

test("without queues, an address cannot go on telling right codes from wrong ones", async () => {
  const options = { queues: undefined, maxRoomsPerMinute: 5, maxPayloadBytes: 0 };
  const cluster = await startCluster({ options });
  const { id } = await cluster.settle(createRoom({ url: URL }));
  // A payload that is refused makes no room, so no other limit counts it.
  const body = JSON.stringify({ payload: "x" });
  const guess = (code) => fetch(`${URL}/rooms?id=${code}`, { method: "POST", body });
  await cluster.settle(Promise.all(Array.from({ length: 35 }, (_, i) => guess(wrongCode(i)))));
  const answers = await cluster.settle(Promise.all([guess(id), guess(wrongCode(35))]));
  expect(answers.map(({ status }) => status)).toEqual([429, 429]);
});

test.each([
  [{ "a b": {} }, /name of options.queues.a b/],
  [{ a: {}, A: {} }, /differ from the others/],
  [{ a: { size: 5 } }, /a.size must be an integer from 1 to 4/],
  [{ a: { sise: 2 } }, /no field "sise"/],
  [{ a: { ratingWindow: { start: 1, perSecond: 1 } } }, /needs a size/],
  [{ a: { size: 2, ratingWindow: { start: 1 } } }, /perSecond must be/],
  [{ a: { payload: new Map() } }, /payload is not JSON/],
])("the queues %j are refused at the start", (queues, message) => {
  expect(() => new QueueSet(lobbyGame(), queues)).toThrow(message);
});

test("in simulate, a newcomer whom the game has shut out is no fault", async () => {
  const game = lobbyGame({ step: (_, ctx) => ctx.setListing({ open: false }) });
  let late;
  const { problems } = await simulate(game, {
    players: [{ play: false }],
    script(world) {
      world.run(1000);
      late = world.join();
      world.run(1000);
    },
  });
  expect([late.room.error.code, problems]).toEqual(["room_closed", []]);
});
