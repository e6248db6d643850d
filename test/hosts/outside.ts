// What every host must do for the world outside a match: server events, hints, chat and secrets.
import { createHash } from "node:crypto";
import { sign } from "hono/jwt";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { join, startFixture, startHost } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import { secretsGame } from "../support/secrets.ts";
import { restartable } from "./conformance.ts";
import { SECRET } from "./fixture/server.ts";

async function post(url, body, headers = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const response = await fetch(url, { method: "POST", headers, body: text });
  const answer = await response.json();
  return response.ok ? answer : `${response.status} ${answer.error.code}: ${answer.error.message}`;
}

const bearer = async (...may) => ({
  authorization: `Bearer ${await sign({ may }, SECRET, "HS256")}`,
});
const sha256 = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;

const hintFor = (matchId, payload, changes = {}) => ({
  channel: "commentary",
  matchId,
  frameObserved: 0,
  producer: "test",
  determinism: "ignored_by_rollback",
  expiresAtFrame: 1e6,
  payloadHash: sha256(JSON.stringify(payload)),
  payload,
  ...changes,
});

export function chatOf(room) {
  const lines = [];
  room.on("message", ({ playerId, data }) => lines.push(`${playerId} ${data}`));
  return lines;
}

export function outside(host) {
  describe(`events and hints on ${host}`, () => {
    let server;
    let url;
    beforeAll(async () => {
      server = await startHost(host);
      url = server.url;
    });
    afterAll(() => server.kill());

    test("an event applies on the frame that its reply names, by HTTP or from server code", async () => {
      const room = await join(url, "gifts");
      const first = await post(
        `${url}/rooms/%20Gifts/events/`,
        '\ufeff{"name": "gift", "data": 1}\r\n',
      );
      const second = await post(`${url}/gift/GIFTS`, { name: "gift", data: 2 });
      await until(() => room.confirmed.frame >= second.frame);
      expect(room.confirmed.state.gifts).toEqual([
        [1, first.frame],
        [2, second.frame],
      ]);
    });

    test("a bad event, an unknown room and a stranger are each refused with the cause", async () => {
      await join(url, "picky");
      const events = `${url}/rooms/picky/events`;
      const gift = { name: "gift", data: 1 };
      expect(await post(events, "{")).toMatch(/^400 bad_request: The body must be JSON/);
      expect(await post(events, "null")).toMatch(/^400 bad_request: body must be an object/);
      expect(await post(events, { ...gift, data: "x" })).toMatch(/^400 bad_event: .*be a number/);
      expect(await post(events, { ...gift, key: "a" }, { "Idempotency-Key": "b" })).toMatch(
        /differ/,
      );
      expect(await post(`${url}/rooms/nowhere/events`, gift)).toMatch(/^404 room_not_found/);
      for (const [route, action] of [
        ["events", "event"],
        ["hints", "hint"],
        ["messages", "message"],
      ]) {
        const others = await bearer("create", "join", "watch", "replay", "admin");
        expect(await post(`${url}/rooms/private/${route}`, gift, others)).toMatch(
          `403 unauthorized: The server's authorizeAdmin refused the action "${action}"`,
        );
      }
    });

    test("in a room that server code made, chat passes onMessage in order, and the server speaks", async () => {
      await post(`${url}/make`, { id: "Lounge", payload: { level: "one" } });
      const rooms = [await join(url, "lounge"), await join(url, "lounge", { spectate: true })];
      expect(rooms[0].confirmed.state.payload).toEqual({ level: "one" });
      const heard = rooms.map(chatOf);
      const said = ["slow", "rude", "gg"].map((text) => rooms[0].sendMessage("chat", text));
      expect(await Promise.all(said)).toEqual(["sent", "refused", "sent"]);
      await post(`${url}/say/LOUNGE`, { name: "chat", data: "you", to: 1 });
      const body = JSON.stringify({ name: "chat", data: "all" });
      const route = `${url}/rooms/lounge/messages`;
      expect((await fetch(route, { method: "POST", body })).status).toBe(204);
      await until(() => heard.every((lines) => lines.includes("null all")));
      expect(heard).toEqual([
        ["1 SLOW", "1 GG", "null you", "null all"],
        ["1 SLOW", "1 GG", "null all"],
      ]);
      expect(await post(route, { name: "shout" })).toMatch(
        /^400 bad_message: .* no message "shout"/,
      );
      expect(await post(route, { name: "chat", to: 7 })).toMatch(/^404 player_not_found/);
    });

    test("a hint reaches players and spectators once, and a bad envelope names its field", async () => {
      const rooms = [await join(url, "Talk"), await join(url, "talk", { spectate: true })];
      const heard = rooms.map((room) => {
        const hints = [];
        room.on("hint", (hint) => hints.push(hint));
        return hints;
      });
      const send = (hint) => post(`${url}/rooms/talk/hints`, hint);
      const hint = hintFor("talk", { text: "<b>Goal</b>", at: 1 });
      const sorted = hintFor("talk", { z: 1, a: 2 }, { payloadHash: sha256('{"a":2,"z":1}') });
      const typed = { ...hint, matchId: " TALK ", payloadHash: hint.payloadHash.toUpperCase() };
      expect([await send(typed), await send(hint), await send(sorted)]).toEqual(
        ["accepted", "duplicate", "accepted"].map((status) => ({ status })),
      );
      await until(() => heard.every((hints) => hints.length === 2));
      expect(heard).toEqual([
        [hint, sorted],
        [hint, sorted],
      ]);
      for (const [changes, message] of [
        [{ determinism: "required" }, /hint.determinism must be "ignored_by_rollback"/],
        [{ payloadHash: sha256("other") }, hint.payloadHash],
        [{ matchId: "other" }, /hint.matchId must be the id of the room/],
        [{ frameObserved: 999_999 }, /has committed only/],
        [{ frameObserved: 1, expiresAtFrame: 0 }, /must not be before/],
        [{ producer: undefined }, /hint.producer must be a string/],
        [{ payload: "x".repeat(5000) }, /the limit is 4096/],
      ]) {
        expect(await send({ ...hint, ...changes })).toMatch(message);
      }
    });
  });
}

export function keepingEvents(host) {
  test(`on ${host}, an event that was answered applies once, through kill -9 and a retry`, async () => {
    const place = await restartable(host);
    const { url } = place.server;
    const room = await join(url, "once");
    const send = () =>
      post(`${url}/rooms/once/events`, { name: "gift", data: 7 }, { "Idempotency-Key": "k" });
    const { frame } = await send();
    await place.server.kill();
    await place.start();
    expect(await send()).toEqual({ frame, duplicate: true });
    await until(() => room.confirmed.epoch === 2 && room.confirmed.frame > frame + 30);
    expect(room.confirmed.state.gifts).toEqual([[7, frame]]);
  });
}

export function keepingSecrets(host, relayRuntime) {
  test(`in state mode on ${host}, each gets their own view, through a relay too, and only an admin the replay`, async () => {
    const options = { lateWindowFrames: 6, sendRateHz: 10 };
    const server = await startHost(host, { game: { secrets: true }, options });
    const relay = await startFixture(relayRuntime, { relay: { upstream: server.url, port: 0 } });
    onTestFinished(() => Promise.all([server.kill(), relay.kill()]));
    const game = secretsGame();
    const owner = await join(server.url, "cards", { game, data: { deck: "aces" } });
    const rival = await join(relay.url, "cards", { game, data: { deck: "twos" } });
    const first = await join(relay.url, "cards", { game, spectate: true });
    const heard = [];
    first.on("hint", ({ payload }) => heard.push(payload));
    owner.send("note", "mine");
    await post(`${server.url}/rooms/cards/hints`, hintFor("cards", "hello"));
    await until(() => owner.confirmed.state.hands.get(1).notes.length && heard.length);
    const rooms = [owner, rival, first, await join(relay.url, "cards", { game, spectate: true })];
    const frame = owner.confirmed.frame + 10;
    await until(() => rooms.every((room) => room.confirmed.frame > frame));
    expect(
      rooms.map((room) => [...room.confirmed.state.hands.values()].map(({ deck }) => deck)),
    ).toEqual([["aces"], ["twos"], [], []]);
    for (const { confirmed } of rooms) expect(confirmed.state.frame).toBe(confirmed.frame);
    expect((await (await fetch(`${server.url}/rooms/cards`)).json()).spectators).toBe(1);

    await post(`${server.url}/rooms`, { id: "private" }, await bearer("create"));
    const replay = async (action) =>
      (await fetch(`${server.url}/rooms/private/replay`, { headers: await bearer(action) })).status;
    expect([await replay("replay"), await replay("admin")]).toEqual([403, 200]);
  });
}
