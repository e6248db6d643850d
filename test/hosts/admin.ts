// What an admin can see on every host, and no one else.
import { sign } from "hono/jwt";
import { expect, test } from "vitest";
import { verifyReplay } from "../../src/testing/index.ts";
import { game, join, logsOf } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import { SECRET } from "./fixture/server.ts";

const tokenFor = (sub, ...may) => sign({ sub, may }, SECRET, "HS256");
export const seat = async (url, roomId, userId) =>
  join(url, roomId, { token: await tokenFor(userId, "create", "join") });

async function get(url, path, token?) {
  const response = await fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
  return response.json();
}

export const find = (url, query = {}) => get(url, `/rooms?${new URLSearchParams(query)}`, "root");

/** `running` gives the server, once that has started. */
export function administering(host, running) {
  test("an admin learns who a room's players are and sees its state, and no one else does", async () => {
    const server = running();
    const { url } = server;
    const [admin, watcher] = [
      await tokenFor("", "admin"),
      await tokenFor("eve", "watch", "replay"),
    ];
    const room = await seat(url, "private who", "user-7");
    await room.request("say", 5);
    const path = "/rooms/Private%20Who";
    const who = [{ id: 1, userId: "user-7" }];
    expect((await get(url, path, admin)).players).toMatchObject(who);
    for (const route of [`${path}/state`, "/own-state/Private%20Who"]) {
      const { players, state, epoch, frame } = await get(url, route, admin);
      expect([players, epoch, frame > 0]).toEqual([who, 1, true]);
      expect(state.players).toMatchObject([[1, { said: [5] }]]);
    }
    const seen = await get(url, path, watcher);
    expect([seen.players.length, JSON.stringify(seen).includes("user-7")]).toEqual([1, false]);
    for (const route of [`${path}/state`, "/rooms", "/rooms?userId=user-7"]) {
      expect((await get(url, route, watcher)).error.code).toBe("unauthorized");
    }
    expect((await get(url, "/rooms/nowhere/state", "root")).error.code).toBe("room_not_found");

    const headers = { authorization: `Bearer ${admin}` };
    const kick = await fetch(`${url}${path}/kick`, {
      method: "POST",
      headers,
      body: '{"playerId":1}',
    });
    expect(await kick.json()).toEqual({ playerId: 1, userId: "user-7" });
    const token = await tokenFor("no maker", "join");
    await expect(join(url, "private none", { token })).rejects.toThrow(/"create"/);
    await until(() => logsOf(server, "socket_closed").some(({ userId }) => userId === "no maker"));
    for (const event of ["joined", "kicked", "left"]) {
      await until(() => logsOf(server, event).some(({ userId }) => userId === "user-7"));
    }
  });

  test("a clip of a replay ends on the frame that was asked for, and verifies", async () => {
    const { url } = running();
    const room = await join(url, "clip");
    await until(() => room.confirmed.frame > 20);
    for (const path of ["/rooms/clip/replay?from=%2010&to=20", "/own-clip/Clip/20"]) {
      const bytes = await (await fetch(url + path)).arrayBuffer();
      const result = await verifyReplay(game, bytes);
      expect(result).toMatchObject({ ok: true, truncated: false, lastFrame: 20 });
    }
    const refusal = async (query) => (await get(url, `/rooms/clip/replay?${query}`)).error;
    expect((await refusal("from=9&to=8")).message).toMatch(/from is 9, which is after/);
    expect((await refusal("to=ten")).message).toMatch(/clip.to must be an integer/);
    expect(await refusal("from=999999")).toMatchObject({ code: "replay_unavailable" });
  });

  if (host === "workerd") {
    test("a list of rooms is refused in words", async () => {
      for (const query of [{}, { userId: "ada" }]) {
        expect((await find(running().url, query)).error.message).toMatch(/no list of its rooms/);
      }
    });
    return;
  }

  test("an admin pages through all rooms, and finds a user's", async () => {
    const { url } = running();
    const userId = "a/b+c é\0";
    const [first] = [await seat(url, "private b", userId), await seat(url, "private a", userId)];
    await seat(url, "private a", "someone else");
    // In UTF-16 the rocket comes first.
    const made = ["~\uf8ff", "~🚀"];
    for (const id of made) await fetch(`${url}/rooms`, { method: "POST", body: `{"id":"${id}"}` });
    await join(url, made[0]);

    const ids = [];
    for (let cursor = ""; cursor !== undefined; ) {
      const page = await find(url, { cursor, limit: 1 });
      ids.push(...page.rooms.map(({ id }) => id));
      ({ cursor } = page);
    }
    expect(ids).toEqual((await find(url, { limit: 100 })).rooms.map(({ id }) => id));
    expect(ids.slice(-2)).toEqual(made);
    const { rooms: live } = await find(url, { cursor: "~", running: " True" });
    expect(live).toMatchObject([{ id: made[0], status: "running", spectators: 0 }]);

    const mine = { id: 1, userId, connected: true };
    expect((await find(url, { userId })).rooms).toMatchObject([
      { id: "private a", players: [mine, { id: 2, userId: "someone else" }] },
      { id: "private b", players: [mine], frame: expect.any(Number) },
    ]);
    first.leave();
    await until(async () => (await find(url, { userId })).rooms.length === 1);
    expect(await find(url, { userId: "nobody" })).toEqual({ rooms: [] });
    for (const query of [{ limit: 101 }, { userid: "x" }, { userId: "" }, { cursor: "\0" }]) {
      expect((await find(url, query)).error.code).toBe("bad_request");
    }
  });
}
