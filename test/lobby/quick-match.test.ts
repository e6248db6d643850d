import { expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { joinRoom } from "../../src/page/index.ts";
import { createRoom, listRooms } from "../../src/page/lobby/index.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { decodeFromQueue, encodeSignal, encodeTicket, HERE } from "../../src/protocol/lobby.ts";
import { startCluster, URL } from "./cluster.ts";
import { lobbyGame } from "./game.ts";
import { inTab } from "./tab.ts";

const crowd = (cluster, count, options) =>
  cluster.settle(
    Promise.all(Array.from({ length: count }, () => cluster.queue("casual", options).promise)),
  );
const sizesOf = (rooms) =>
  [...new Set(rooms.map(({ id }) => id))]
    .map((id) => rooms.filter((room) => room.id === id).length)
    .sort();
/** A page that is given a seat, and never reaches the room. */
const noShow = (cluster) => cluster.page({ reaches: (url) => url.includes("/queues/") });

test("a crowd that arrives at once fills as few rooms as can hold it, and no one is turned away", async () => {
  const cluster = await startCluster();
  const rooms = await crowd(cluster, 30);
  expect(sizesOf(rooms)).toEqual([2, 4, 4, 4, 4, 4, 4, 4]);
  expect(rooms[0].confirmed.state.payload).toEqual({ map: "docks" });
  expect(cluster.logs.filter(({ event }) => event === "socket_closed")).toEqual([]);
});

test("a freed seat is filled again, in the fullest room first", async () => {
  const cluster = await startCluster();
  const rooms = await crowd(cluster, 8);
  const [fuller, emptier] = [...new Set(rooms.map(({ id }) => id))];
  const leavers = (id, count) => rooms.filter((room) => room.id === id).slice(0, count);
  for (const room of [...leavers(emptier, 2), ...leavers(fuller, 1)]) room.leave();
  await cluster.run(500);
  const ids = [];
  for (let i = 0; i < 4; i++) ids.push((await cluster.seat("casual")).id);
  expect(ids.slice(0, 3)).toEqual([fuller, emptier, emptier]);
  expect([fuller, emptier]).not.toContain(ids[3]);
});

test("a bot's seat counts as free, and is not listed as a player's", async () => {
  const cluster = await startCluster({ game: lobbyGame({ bots: { fillTo: 4, play() {} } }) });
  const first = await cluster.seat("casual");
  expect(first.confirmed.state.joins).toHaveLength(4);
  const { rooms } = await cluster.settle(listRooms({ url: URL, queue: "casual" }));
  expect(rooms).toMatchObject([{ players: 1, open: true }]);
  expect(sizesOf([first, ...(await crowd(cluster, 3))])).toEqual([4]);
});

test("a reserved seat is kept from a join by id, until it expires", async () => {
  const cluster = await startCluster();
  const [{ id }] = await crowd(cluster, 3);
  cluster.queue("casual", { page: noShow(cluster) });
  await cluster.run(7000);
  const byId = await cluster.settle(joinRoom(cluster.game, { ...cluster.page(), roomId: id }));
  expect(byId.code).toBe("room_full");
  await cluster.run(1500);
  expect((await cluster.seat("casual")).id).toBe(id);
});

test("a player who gives up on the way frees the seat at once, and a room that no one came to is erased", async () => {
  const cluster = await startCluster();
  const giveUp = new AbortController();
  const search = cluster.queue("casual", { page: noShow(cluster), signal: giveUp.signal });
  await cluster.run(500);
  expect(cluster.storedRooms).toHaveLength(1);
  giveUp.abort();
  await cluster.run(200);
  expect([search.error.code, cluster.storedRooms]).toEqual(["aborted", []]);
});

test("a room whose players have all dropped out takes no stranger, and does again when one returns", async () => {
  const cluster = await startCluster();
  let isOnline = true;
  const first = await cluster.seat("casual", { page: cluster.page({ reaches: () => isOnline }) });
  isOnline = false;
  await cluster.run(5000);
  const second = await cluster.seat("casual");
  expect(second.id).not.toBe(first.id);
  second.leave();
  isOnline = true;
  await cluster.run(6000);
  expect((await cluster.seat("casual")).id).toBe(first.id);
});

test.each([
  ["inputs", lobbyGame()],
  ["state", stateMode(lobbyGame(), { visibleTo: (state) => state })],
])(
  "in %s mode a party gets one room on one frame, and the game can tell who came together",
  async (_, game) => {
    const cluster = await startCluster({ game });
    const [solo] = await crowd(cluster, 2);
    const member = (id, size) => cluster.queue("casual", { party: { id, size } });
    const trio = [member("Tea ", 3), member("tea", 3)];
    await cluster.run(2500);
    expect(trio[0].waits.map(({ missing }) => missing).slice(-2)).toEqual([1, 1]);
    expect((await cluster.settle(member("tea", 2).promise)).message).toMatch(/others .* gave 3/);
    trio.push(member("TEA", 3));
    const duo = [member("two", 2), member("two", 2)];
    await cluster.run(1000);
    expect(duo.map(({ value }) => value.id)).toEqual([solo.id, solo.id]);
    expect(solo.confirmed.state.joins.map(({ party }) => party)).toEqual([
      undefined,
      undefined,
      1,
      1,
    ]);
    expect(sizesOf(trio.map(({ value }) => value))).toEqual([3]);
    expect(trio[0].value.confirmed.state.joins.map(({ frame }) => frame)).toEqual([1, 1, 1]);
  },
);

test("a nearby room is preferred to a fuller one, and a queue that is split keeps regions apart", async () => {
  const cluster = await startCluster();
  const far = await crowd(cluster, 4, { region: "oc" });
  const near = await cluster.seat("casual", { region: "weur" });
  far[0].leave();
  await cluster.run(500);
  expect((await cluster.seat("casual", { region: " WEUR " })).id).toBe(near.id);
  expect((await cluster.seat("casual", { region: "sam" })).id).toBe(far[0].id);

  const split = [];
  for (const region of ["oc", "weur", "oc"]) split.push(await cluster.seat("split", { region }));
  expect(split.map(({ id }) => id === split[0].id)).toEqual([true, false, true]);
  const { rooms } = await cluster.settle(listRooms({ url: URL, queue: "split", region: "weur" }));
  expect(rooms.map(({ id }) => id)).toEqual([split[1].id]);
  expect((await cluster.seat("split", { region: "moon" })).code).toBe("bad_option");
});

test("private rooms and rooms made by id are never matched or listed", async () => {
  const cluster = await startCluster();
  const { id } = await cluster.settle(createRoom({ url: URL }));
  for (const roomId of [id, "casual"]) {
    await cluster.settle(joinRoom(cluster.game, { ...cluster.page(), roomId }));
  }
  const room = await cluster.seat(" Casual ");
  const { rooms } = await cluster.settle(listRooms({ url: URL, queue: "casual" }));
  expect([room.playerId, rooms.map((it) => it.id)]).toEqual([1, [room.id]]);
});

test("a reloaded tab whose match runs on under an older game finds a new one", async () => {
  inTab();
  const cluster = await startCluster();
  const before = await cluster.seat("casual", { resume: true });
  cluster.options.olderGames = [cluster.game];
  cluster.game = lobbyGame({ version: 2 });
  cluster.killRoom(before.id);
  cluster.killDirectories();
  await cluster.run(2000);
  const after = await cluster.seat("casual", { resume: true });
  expect([after.code, after.status, after.id === before.id]).toEqual([
    undefined,
    "connected",
    false,
  ]);
  after.disconnect();
  const reloaded = await cluster.seat("casual", { resume: true });
  expect([reloaded.id, reloaded.playerId]).toEqual([after.id, after.playerId]);
});

test("a tab whose level a deploy has changed remembers its match for a reload", async () => {
  inTab();
  const cluster = await startCluster({ game: lobbyGame({ level: () => 1 }) });
  const room = await cluster.seat("casual", { resume: true });
  cluster.game = lobbyGame({ level: () => 2 });
  cluster.killRoom(room.id);
  await cluster.run(2000);
  expect(room.error.code).toBe("level_mismatch");
  const reloaded = await cluster.seat("casual", { resume: true });
  expect([reloaded.id, reloaded.playerId]).toEqual([room.id, room.playerId]);
});

test("a tab that was closed as idle remembers its match for a reload, and one that left does not", async () => {
  inTab();
  const cluster = await startCluster({ options: { idleMs: 3000 } });
  const room = await cluster.seat("casual", { resume: true });
  await cluster.run(5000);
  expect(room.error.code).toBe("idle");
  const reloaded = await cluster.seat("casual", { resume: true });
  expect([reloaded.id, reloaded.playerId]).toEqual([room.id, room.playerId]);
  reloaded.leave();
  await cluster.run(500);
  expect((await cluster.seat("casual", { resume: true })).id).not.toBe(room.id);
});

test("a tab that disconnects returns to its match, or finds a new one if that has ended", async () => {
  inTab();
  const cluster = await startCluster();
  const first = await cluster.seat("casual", { resume: true });
  const other = await cluster.seat("casual", { localPlayer: 2 });
  first.disconnect();
  const again = await cluster.seat("casual", { resume: true });
  expect([again.id, again.playerId]).toEqual([first.id, first.playerId]);
  again.disconnect();
  other.send("end");
  await cluster.run(1000);
  const next = await cluster.seat("casual", { resume: true });
  expect([next.status, next.id === first.id]).toEqual(["connected", false]);
});

test("authorize decides on the queue and then on the room, and data still passes playerData", async () => {
  const cluster = await startCluster();
  const { authorize } = cluster.options;
  const asked = [];
  cluster.options.authorize = (access) => {
    asked.push([access.action, access.queue]);
    return authorize(access);
  };
  const room = await cluster.seat("casual", { token: "name=Ann", data: { name: "forged" } });
  expect(asked).toEqual([
    ["match", "casual"],
    ["join", "casual"],
  ]);
  expect(room.confirmed.state.joins[0].name).toBe("Ann");
  for (const action of ["match", "join"]) {
    const { code, message } = await cluster.seat("casual", { token: `deny=${action}` });
    expect([code, message]).toEqual(["unauthorized", `No ${action} for you.`]);
  }
  expect((await cluster.seat("casual", { data: { name: 7 } })).code).toBe("bad_data");
  await cluster.run(200);
  expect(sizesOf([room, ...(await crowd(cluster, 3))])).toEqual([4]);
});

test("mistakes are named", async () => {
  const cluster = await startCluster();
  const refusal = async (queue, options) => {
    const { code, message } = await cluster.seat(queue, options);
    return `${code}: ${message}`;
  };
  expect(await refusal("casaul")).toMatch(/^queue_not_found: .*one of: casual, split/);
  expect(await refusal("casual", { roomId: "a" })).toMatch(/^bad_option: .*no field "roomId"/);
  expect(await refusal("casual", { party: { id: " ", size: 2 } })).toMatch(/party.id must be/);
  expect(await refusal("pairs", { party: { id: "a", size: 3 } })).toMatch(/at most 2/);
  expect(await refusal("ranked")).toMatch(/authorize must give a rating/);
  expect(await refusal("casual", { signal: AbortSignal.abort() })).toMatch(/^aborted/);
});

test("the directory sleeps through a match, and goes on from its rows when it wakes", async () => {
  const step = (_, ctx) => ctx.setListing({ frame: ctx.frame });
  const cluster = await startCluster({ game: lobbyGame({ step }) });
  const first = await cluster.seat("casual");
  await cluster.run(500);
  const before = [cluster.directoryCalls, cluster.directoryWrites];
  await cluster.run(15_000);
  expect([cluster.directoryCalls, cluster.directoryWrites]).toEqual(before);
  expect([...cluster.directories.values()].map(({ runner }) => runner)).toEqual([undefined]);
  expect((await cluster.seat("casual")).id).toBe(first.id);
});

test.each(["directory", "room"])("a seat that was reserved outlives its %s", async (victim) => {
  const cluster = await startCluster();
  const [{ id }] = await crowd(cluster, 3);
  let isLate = true;
  const page = cluster.page({ reaches: (url) => !isLate || url.includes("/queues/") });
  const search = cluster.queue("casual", { page });
  await cluster.run(300);
  if (victim === "room") cluster.killRoom(id, 500);
  else cluster.killDirectories(500);
  await cluster.run(2500);
  expect((await cluster.seat("casual")).id).not.toBe(id);
  isLate = false;
  page.WebSocket.sockets[1].cut();
  expect((await cluster.settle(search.promise)).id).toBe(id);
});

test("a party whose slowest member misses the hold is matched again, and still whole", async () => {
  const cluster = await startCluster();
  const { id } = await cluster.seat("casual");
  let isSlow = true;
  const page = cluster.page({ reaches: (url) => !isSlow || url.includes("/queues/") });
  const party = { id: "us", size: 2 };
  const searches = [cluster.queue("casual", { party }), cluster.queue("casual", { party, page })];
  await cluster.run(9000);
  cluster.killRoom(id);
  isSlow = false;
  const rooms = await cluster.settle(Promise.all(searches.map(({ promise }) => promise)));
  expect(sizesOf(rooms)).toEqual([2]);
});

test("a user who is banned from the fullest room gets another, and takes their party along", async () => {
  const cluster = await startCluster();
  const { id } = await cluster.seat("casual");
  cluster.ask(id, "kick", { userId: "eve", ban: true });
  const party = { id: "us", size: 2 };
  const search = (user) => cluster.queue("casual", { party, token: `user=${user}` }).promise;
  const [eve, bo] = await cluster.settle(Promise.all(["eve", "bo"].map(search)));
  expect([eve.id === id, bo.id]).toEqual([false, eve.id]);
});

test("the rooms that a queue makes count against maxRoomsPerMinute", async () => {
  const cluster = await startCluster({ options: { maxRoomsPerMinute: 2 } });
  const outcomes = [];
  for (const address of ["192.0.2.1", "192.0.2.1", "192.0.2.1", "192.0.2.2"]) {
    const room = await cluster.seat("casual", { page: cluster.page({ address }) });
    outcomes.push(room.code ?? room.playerId);
    room.send?.("list", { open: false });
    await cluster.run(500);
  }
  expect(outcomes).toEqual([1, 1, "rate_limited", 1]);
});

test("a user's rooms count against no address, and are not deleted to make space", async () => {
  const cluster = await startCluster({
    options: { maxRoomsPerMinute: 1, queues: { solo: { size: 1 } } },
  });
  const vouched = [];
  cluster.onCall = ({ argument }) =>
    void (argument.create && vouched.push(argument.create.vouchedFor));
  const outcomes = [];
  for (const token of ["user=ann", "user=bo", "", "", "user=cy"]) {
    const room = await cluster.seat("solo", { token });
    outcomes.push(room.code ?? room.playerId);
  }
  expect(outcomes).toEqual([1, 1, 1, "rate_limited", 1]);
  expect(vouched).toEqual([true, true, false, true]);
});

test("a double click makes one search, which both calls hear of and either can abort", async () => {
  inTab();
  const cluster = await startCluster();
  const giveUp = new AbortController();
  const clicks = [cluster.queue("pairs"), cluster.queue("Pairs", { signal: giveUp.signal })];
  await cluster.run(2500);
  expect(clicks.map(({ done, waits }) => [done, waits.at(-1).players])).toEqual([
    [false, 1],
    [false, 1],
  ]);
  giveUp.abort();
  const anew = cluster.queue("pairs");
  await cluster.run(1500);
  expect([...clicks.map(({ error }) => error.code), anew.done]).toEqual([
    "aborted",
    "aborted",
    false,
  ]);

  const friend = await cluster.seat("pairs", { localPlayer: 2 });
  const own = await cluster.settle(anew.promise);
  expect([own.id, own.playerId + friend.playerId]).toEqual([friend.id, 3]);
});

test("a second click just after a seat was found gets that seat, and a later call another", async () => {
  inTab();
  const cluster = await startCluster();
  const search = () => cluster.seat("split");
  const first = await search();
  await cluster.run(300);
  expect((await search()) === first).toBe(true);
  await cluster.run(1000);
  const later = await search();
  later.leave();
  expect([later.playerId, (await search()).playerId]).toEqual([2, 3]);
});

test("a room's notice makes its queue call no room", async () => {
  const cluster = await startCluster();
  const [leaver, { id }] = await crowd(cluster, 4);
  await cluster.run(500);
  const calls = [];
  cluster.onCall = ({ name }) => void calls.push(name);
  leaver.leave();
  await cluster.run(1000);
  expect(calls).toEqual(["notice"]);
  expect((await cluster.seat("casual")).id).toBe(id);
});

test("a notice that a newer answer overtakes hides no free seat", async () => {
  const cluster = await startCluster();
  const [{ id }] = await crowd(cluster, 3);
  await cluster.run(500);
  const delays = [2000];
  cluster.onCall = ({ name }) => (name === "notice" ? delays.pop() : 0);
  // The room says that it is full, and has a seat again long before that arrives.
  const byId = await cluster.settle(joinRoom(cluster.game, { ...cluster.page(), roomId: id }));
  byId.leave();
  await cluster.run(500);
  await cluster.settle(listRooms({ url: URL, queue: "casual" }));
  await cluster.run(2500);
  expect((await cluster.seat("casual")).id).toBe(id);
});

test("a search gives up with the cause when no room can be made for a minute", async () => {
  const cluster = await startCluster({ options: { queues: { solo: { size: 1 } } } });
  cluster.lossRate = 2;
  const search = cluster.queue("solo");
  expect((await cluster.settle(search.promise, 90_000)).code).toBe("restarting");
  expect(search.page.WebSocket.sockets.length).toBeLessThan(50);
});

test("a socket that is given a seat and never takes it cannot keep the directory awake", async () => {
  const cluster = await startCluster();
  const socket = new (cluster.page().WebSocket)(`${URL}/lobby/queues/casual/socket`);
  const heard = [];
  const ticket = { ...identityOf(cluster.game), key: "k".repeat(32), json: "{}" };
  socket.onopen = () => socket.send(encodeTicket(ticket));
  socket.onmessage = ({ data }) => {
    heard.push(decodeFromQueue(data));
    socket.send(encodeSignal(HERE));
  };
  await cluster.run(45_000);
  expect(heard.at(-1).error.message).toMatch(/did not take the seat/);
  expect([...cluster.directories.values()].map(({ runner }) => runner)).toEqual([undefined]);
});
