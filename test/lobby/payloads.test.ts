import { expect, test } from "vitest";
import { joinRoom } from "../../src/page/index.ts";
import { rematch } from "../../src/page/lobby/index.ts";
import { roomApi } from "../../src/server/api.ts";
import { syncTest } from "../../src/testing/index.ts";
import { startCluster } from "./cluster.ts";
import { lobbyGame } from "./game.ts";

const join = (cluster, roomId, options) =>
  cluster.settle(joinRoom(cluster.game, { ...cluster.page(), roomId, ...options }));

const apiOf = (cluster) =>
  roomApi(cluster.deployment, {
    call: (id, { name, argument }) => cluster.ask(id, name, argument),
  });

function payload(value) {
  if (!(value?.level > 0)) throw new Error(`no level in ${JSON.stringify(value)}`);
  return value;
}

const campaign = (rematchPayload) => lobbyGame({ payload, rematchPayload });
const FIRST_LEVEL = { queues: { casual: { payload: { level: 1 } } } };

test("a room that the server makes seats only its users, after a crash and in its rematch too", async () => {
  const cluster = await startCluster();
  const { createRoom } = apiOf(cluster);
  const { id } = await createRoom({ payload: { map: "docks" }, users: ["ann", "bob"] });
  await cluster.run(70_000);
  cluster.killRoom(id);
  const ann = await join(cluster, id, { token: "user=ann" });
  expect(ann.confirmed.state.payload).toEqual({ map: "docks" });
  expect((await join(cluster, id, { spectate: true })).status).toBe("connected");
  const next = await cluster.settle(rematch(ann));
  for (const roomId of [id, next.id]) {
    for (const token of ["user=eve", undefined]) {
      expect((await join(cluster, roomId, { token })).code).toBe("room_closed");
    }
    expect((await join(cluster, roomId, { token: "user=bob" })).playerId).toBe(2);
  }
});

test("createRoom names what is wrong with a call, and makes no room of it", async () => {
  const options = { authorize: undefined };
  const cluster = await startCluster({ game: lobbyGame({ payload }), options });
  const { createRoom } = apiOf(cluster);
  expect((await createRoom({ id: " Final ", payload: { level: 1 } })).id).toBe("final");
  for (const [asked, cause] of [
    [{ id: "final", payload: { level: 1 } }, /exists/],
    [{ payload: { level: 0 } }, /no level/],
    [{ payload: NaN }, /not JSON/],
    [{ users: [] }, /options.users must be a list/],
    [{ users: [7] }, /options.users must be a list/],
    [{ users: ["ann"] }, /needs the server's authorize/],
    [{ user: "ann" }, /user/],
  ]) {
    await expect(createRoom(asked)).rejects.toThrow(cause);
  }
  expect(cluster.storedRooms).toEqual(["final"]);
});

test("a queue's function gives each match a payload of its own, by who is in it", async () => {
  const ranked = { size: 2, ratingWindow: { start: 100, perSecond: 0 }, payload: async (it) => it };
  const cluster = await startCluster({ options: { queues: { ranked } } });
  const tokens = ["a&rating=10", "b&rating=20", "c&rating=900", "d&rating=910"];
  const searches = tokens.map((it) => cluster.queue("ranked", { token: `user=${it}` }).promise);
  const rooms = await cluster.settle(Promise.all(searches));
  const { players, ...rest } = rooms[2].confirmed.state.payload;
  expect(rest).toEqual({ roomId: rooms[2].id, region: "", version: 1 });
  expect(players.map(({ userId, rating }) => userId + rating).sort()).toEqual(["c900", "d910"]);
  expect(rooms[0].confirmed.state.payload.roomId).toBe(rooms[1].id);
});

test.each([
  ["throws", () => Promise.reject(new Error("secret")), "secret"],
  ["hangs", () => new Promise(() => {}), "It took over 2000 ms."],
  ["is refused", () => ({ secret: 1 }), "no level"],
])("a queue's function that %s is tried again, and only the log hears why", async (_, bad, why) => {
  let failures = 4;
  const queues = { casual: { payload: () => (failures-- > 0 ? bad() : { level: 1 }) } };
  const cluster = await startCluster({ game: lobbyGame({ payload }), options: { queues } });
  const room = await cluster.seat("casual");
  expect(room.confirmed.state.payload).toEqual({ level: 1 });
  expect(cluster.storedRooms).toEqual([room.id]);
  const logs = cluster.logs.filter(({ event }) => event === "queue_payload_failed");
  expect(logs.map(({ message }) => message)).toEqual(Array(4).fill(expect.stringContaining(why)));
});

test("a party moves to the level that the game chose at its end, though one of them restarted early", async () => {
  const game = campaign((_, { payload, result }) =>
    result === "won" ? { level: payload.level + 1 } : undefined,
  );
  const cluster = await startCluster({ game, options: FIRST_LEVEL });
  const levelOf = (room) => room.confirmed.state.payload.level;
  const rooms = [];
  for (let i = 0; i < 3; i++)
    rooms.push(await cluster.seat("casual", { token: `user=${i}`, localPlayer: i + 1 }));
  expect(levelOf(await cluster.settle(rematch(rooms.pop())))).toBe(1);
  rooms[0].send("end", "won");
  await cluster.run(1000);
  cluster.killRoom(rooms[0].id);
  const next = await cluster.settle(Promise.all(rooms.map((room) => rematch(room))));
  expect([next.map(levelOf), next[0].id]).toEqual([[2, 2], next[1].id]);
  next[0].send("end", "lost");
  await cluster.run(1000);
  expect(levelOf(await cluster.settle(rematch(next[0])))).toBe(2);
});

test("a rematch payload that the game refuses is an error in the log and in the sync test", async () => {
  const game = campaign(() => ({ secret: 1 }));
  const cluster = await startCluster({ game, options: FIRST_LEVEL });
  const room = await cluster.seat("casual");
  room.send("end");
  await cluster.run(1000);
  const { code, message } = await cluster.settle(rematch(room));
  expect([code, message.includes("secret")]).toEqual(["game_error", false]);
  expect(cluster.logs.at(-1).message).toMatch(/no level in {"secret":1}/);
  const options = { payload: { level: 1 }, commands: { end: "won", list: false } };
  expect((await syncTest(game, options)).failure.message).toMatch(
    /rematchPayload failed: .*no level/,
  );
});
