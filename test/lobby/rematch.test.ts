import { expect, test } from "vitest";
import { joinRoom } from "../../src/page/index.ts";
import { createRoom, joinByCode, rematch } from "../../src/page/lobby/index.ts";
import { startCluster, URL } from "./cluster.ts";
import { lobbyGame } from "./game.ts";
import { inTab } from "./tab.ts";

const join = (cluster, roomId, options) =>
  cluster.settle(joinRoom(cluster.game, { ...cluster.page(), roomId, ...options }));

test("a rematch brings those who ask into one fresh room, and holds the others' seats for a minute", async () => {
  const cluster = await startCluster();
  const party = { id: "us", size: 2 };
  const searches = [{ party }, { party }, {}, {}].map((it) => cluster.queue("casual", it));
  const rooms = await cluster.settle(Promise.all(searches.map(({ promise }) => promise)));
  rooms[0].send("end");
  await cluster.run(1000);
  cluster.killRoom(rooms[0].id);
  const next = await cluster.settle(Promise.all(rooms.slice(0, 2).map((room) => rematch(room))));
  expect([next[1].id, next[0].id === rooms[0].id]).toEqual([next[0].id, false]);
  await cluster.run(55_000);
  expect(next[0].confirmed.state).toMatchObject({
    payload: { map: "docks" },
    joins: [{ party: 1 }, { party: 1 }],
  });
  expect((await join(cluster, next[0].id)).code).toBe("room_full");
  await cluster.run(6000);
  expect((await cluster.seat("casual")).id).toBe(next[0].id);
  const late = await cluster.settle(rematch(rooms[2], { data: { name: "Late" } }));
  expect([late.id, late.confirmed.state.joins.at(-1).name]).toEqual([next[0].id, "Late"]);
  expect((await cluster.settle(rematch(rooms[3]))).code).toBe("room_full");
});

test("a double click on a rematch joins once, and a call that was given up spoils no later one", async () => {
  const cluster = await startCluster();
  const room = await cluster.seat("casual");
  room.send("end");
  await cluster.run(500);
  const calls = [rematch(room, { signal: AbortSignal.abort() }), rematch(room), rematch(room)];
  const [aborted, first, second] = await cluster.settle(
    Promise.all(calls.map((call) => call.catch((error) => error))),
  );
  await cluster.run(500);
  expect([aborted.code, first.status, second === first]).toEqual(["aborted", "connected", true]);
  expect((await cluster.settle(rematch(room))) === first).toBe(true);
  expect(first.confirmed.state.joins).toHaveLength(1);
});

test("a rematch outlasts a short cut, and can be asked for again after a long one", async () => {
  const cluster = await startCluster();
  const room = await cluster.seat("casual");
  room.send("end");
  await cluster.run(500);
  const { fetch } = globalThis;
  const backAtMs = cluster.nowMs + 20_000;
  globalThis.fetch = (...args) =>
    cluster.nowMs < backAtMs ? Promise.reject(new TypeError("Failed to fetch")) : fetch(...args);
  expect((await cluster.settle(rematch(room))).code).toBe("unreachable");
  expect((await cluster.settle(rematch(room))).status).toBe("connected");
});

test("only a player may ask for a rematch, and that of a rated match is closed and not rated", async () => {
  const ends = [];
  const cluster = await startCluster({ options: { onEnd: (end) => ends.push(end) } });
  const other = cluster.queue("pairs");
  const room = await cluster.seat("pairs");
  const refusal = async (...args) => (await cluster.settle(rematch(...args))).code;
  expect(await refusal(await join(cluster, room.id, { spectate: true }))).toBe("bad_option");
  expect(await refusal({})).toBe("bad_option");
  expect(await refusal(room, { token: "deny=create" })).toBe("unauthorized");
  other.value.leave();
  await cluster.run(500);
  expect(await refusal(other.value)).toBe("seat_expired");

  const next = await cluster.settle(rematch(room));
  expect([room.status, (await join(cluster, next.id)).code]).toEqual(["closed", "room_closed"]);
  next.send("end");
  await cluster.run(500);
  expect(ends.map(({ roomId, queue }) => [roomId, queue])).toEqual([[next.id, undefined]]);
});

test.each([false, true])(
  "a player who is kicked as the match ends has no part in the rematch (after a restart: %s)",
  async (restarts) => {
    const onCommand = (_, __, ___, ctx) => {
      ctx.kick(2, { ban: true });
      ctx.end();
    };
    const cluster = await startCluster({
      game: lobbyGame({ maxPlayers: 2, onCommand }),
      options: { queues: { casual: {} } },
    });
    const [honest, cheat] = [await cluster.seat("casual"), await cluster.seat("casual")];
    honest.send("end");
    await cluster.run(500);
    if (restarts) cluster.killRoom(honest.id);
    expect(cheat.error.code).toBe("kicked");
    expect((await cluster.settle(rematch(cheat))).code).toBe("seat_expired");
    const next = await cluster.settle(rematch(honest));
    expect((await join(cluster, next.id)).playerId).toBe(2);
  },
);

/** Players of the room "old", each with one of these tokens. */
async function playersOf(cluster, ...tokens) {
  const rooms = [];
  for (const token of tokens) rooms.push(await join(cluster, "old", { token }));
  return rooms;
}

test("a ban holds in the rematch, in the one after that, and through a restart", async () => {
  const cluster = await startCluster();
  const [ann] = await playersOf(cluster, "user=ann", "user=eve");
  cluster.ask("old", "kick", { userId: "eve", ban: true, reason: "Cheating." });
  const second = await cluster.settle(rematch(ann));
  const third = await cluster.settle(rematch(second));
  cluster.killRoom(third.id);
  const { code, message } = await join(cluster, third.id, { token: "user=eve" });
  expect([code, message]).toEqual(["banned", "Cheating."]);
});

test.each(["user=eve", ""])(
  "a ban reaches a rematch that its player (%j) entered before it",
  async (token) => {
    const cluster = await startCluster();
    const [ann, eve] = await playersOf(cluster, "user=ann", token);
    const body = JSON.stringify({ key: eve.resumeKey });
    const answer = await cluster.settle(
      fetch(`${URL}/rooms/old/rematch`, { method: "POST", body }),
    );
    const { id } = await answer.json();
    const enter = () => join(cluster, id, { token, resume: eve.resumeKey });
    const lurking = await enter();
    cluster.ask("old", "kick", { playerId: eve.playerId, ban: true });
    expect((await cluster.settle(rematch(ann))).id).toBe(id);
    expect([lurking.error.code, (await enter()).code]).toEqual(["kicked", "banned"]);
    expect((await cluster.settle(rematch(eve))).code).toBe("seat_expired");
  },
);

test.each([
  ["ends it", (room) => room.send("end"), 500],
  ["leaves it", (room) => room.leave(), 500],
  ["closes it, and plays on", (room) => room.send("list", { open: false }), 61_000],
])(
  "if one player enters the rematch in mid-match and %s, the others get a fresh one",
  async (_, spoil, forMs) => {
    const cluster = await startCluster({ game: lobbyGame({ tickRate: 2 }) });
    const [early, ...others] = await playersOf(cluster, "", "", "");
    const spoiled = await cluster.settle(rematch(early));
    spoil(spoiled);
    await cluster.run(forMs);
    others[0].send("end");
    await cluster.run(2000);
    const [a, b] = await cluster.settle(Promise.all(others.map((room) => rematch(room))));
    await cluster.run(1000);
    expect([a.id === spoiled.id, b.id, a.confirmed.state.joins.length]).toEqual([false, a.id, 2]);
  },
);

test("a player who has left a closed rematch cannot part those who are still to come from it", async () => {
  const cluster = await startCluster();
  const [stays, leaves, late] = await playersOf(cluster, "", "", "");
  const next = await cluster.settle(rematch(stays));
  (await cluster.settle(rematch(leaves))).leave();
  next.send("list", { open: false });
  await cluster.run(1000);
  expect((await cluster.settle(rematch(leaves))).code).toBe("room_closed");
  expect((await cluster.settle(rematch(late))).id).toBe(next.id);
});

test("a player who is on the way when the rematch is spoiled arrives with the others", async () => {
  const cluster = await startCluster();
  let isSlow = false;
  const page = cluster.page({ reaches: (url) => !isSlow || url.includes("/old/") });
  const [early, other] = await playersOf(cluster, "", "");
  const slow = await join(cluster, "old", page);
  const spoiled = await cluster.settle(rematch(early));
  isSlow = true;
  const arriving = rematch(slow);
  await cluster.run(500);
  spoiled.leave();
  await cluster.run(500);
  const { id } = await cluster.settle(rematch(other));
  isSlow = false;
  page.WebSocket.sockets.at(-1).cut();
  expect((await cluster.settle(arriving)).id).toBe(id);
});

test("a player who moved in mid-match and then lost the rematch can ask for it again", async () => {
  const cluster = await startCluster();
  const [ann, bo] = await playersOf(cluster, "", "");
  const [lost, { id }] = await cluster.settle(Promise.all([rematch(ann), rematch(bo)]));
  lost.leave();
  await cluster.run(1000);
  expect((await cluster.settle(rematch(ann))).id).toBe(id);
});

test("a reloaded tab that joins by the old code returns to its seat in the rematch", async () => {
  inTab();
  const cluster = await startCluster();
  const { id: code } = await cluster.settle(createRoom({ url: URL }));
  const load = (reaches) =>
    cluster.settle(joinByCode(cluster.game, { ...cluster.page({ reaches }), code, resume: true }));
  let isOpen = true;
  const first = await load(() => isOpen);
  first.send("end");
  await cluster.run(500);
  const third = await cluster.settle(rematch(await cluster.settle(rematch(first))));
  isOpen = false;
  const back = await load();
  expect([back.id, back.playerId]).toEqual([third.id, 1]);
  back.leave();
  expect((await load()).id).toBe(code);
});

test("a tab that is reloaded at the end of a rematch shows that end, and not the first match's", async () => {
  inTab();
  const cluster = await startCluster();
  const first = await join(cluster, "old", { resume: true });
  const second = await cluster.settle(rematch(first));
  second.send("end");
  await cluster.run(500);
  for (const _ of ["reload", "again"]) {
    const back = await join(cluster, "old", { resume: true });
    expect([back.id, back.status]).toEqual([second.id, "closed"]);
  }
});

test("a rematch counts as one room and moves its payload once, however often it is asked for", async () => {
  const cluster = await startCluster({ options: { maxRoomsPerMinute: 2 } });
  const { id } = await cluster.settle(createRoom({ url: URL, payload: "x".repeat(50_000) }));
  const rooms = [await join(cluster, id), await join(cluster, id), await join(cluster, id)];
  const large = [];
  cluster.onCall = (call) => {
    if (call.name === "inheritance" || JSON.stringify(call).length > 1000) large.push(call.name);
  };
  const next = [];
  for (const room of rooms) next.push(await cluster.settle(rematch(room)));
  expect(next.map(({ playerId }) => playerId)).toEqual([1, 2, 3]);
  expect((await cluster.settle(rematch(next[0]))).code).toBe("rate_limited");
  expect(large).toEqual(["inheritance", "holdRematch"]);
});
