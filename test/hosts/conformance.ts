// What every host must do.
import { setTimeout } from "node:timers/promises";
import { sign } from "hono/jwt";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { identityOf } from "../../src/protocol/identity.ts";
import { encodeHello, encodePing } from "../../src/protocol/upstream.ts";
import { input } from "../../src/sim/index.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import {
  commonHashes,
  game,
  join,
  logsOf,
  misbehave,
  socketWith,
  startHost,
} from "../support/hosts.ts";
import { freePort, scratchFolder, until } from "../support/processes.ts";
import { administering, find, seat } from "./admin.ts";
import { gameWith, SECRET } from "./fixture/server.ts";

const tokenFor = (name, ...may) => sign({ name, may }, SECRET, "HS256");
const refusal = (promise) =>
  promise.then(
    () => "accepted",
    ({ code, message }) => `${code}: ${message}`,
  );
const expectAgreement = async (rooms) => {
  const [first, ...others] = await commonHashes(rooms);
  for (const hashes of others) expect(hashes).toEqual(first);
  for (const room of rooms) expect(room.stats.desyncs).toBe(0);
};

async function replayOf(url, id, init?) {
  const response = await fetch(`${url}/rooms/${id}/replay`, init);
  return response.ok ? verifyReplay(game, await response.arrayBuffer()) : response.json();
}

export function playing(host) {
  let server;
  let url;
  beforeAll(async () => {
    server = await startHost(host);
    url = server.url;
  });
  afterAll(() => server.kill());
  const status = async (id, init?) => (await fetch(`${url}/rooms/${id}`, init)).json();
  const create = (body, headers = {}) =>
    fetch(`${url}/rooms`, {
      method: "POST",
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });

  describe(`a match on ${host}`, () => {
    test("eight players who join at different times agree on every frame, and a ninth can only watch", async () => {
      const rooms = [];
      for (let i = 0; i < 8; i++) {
        const room = await join(url, "eight", { data: { i } });
        room.on(
          "confirmed",
          ({ frame }) => frame % 7 === i % 7 && room.setInput({ x: Math.sin(frame), aim: frame }),
        );
        rooms.push(room);
        await until(() => room.hashes.size > 5);
      }
      expect(await refusal(join(url, "eight"))).toMatch(/^room_full: .*raise maxPlayers/);
      const spectator = await join(url, "eight", { spectate: true });
      await expectAgreement([...rooms, spectator]);
      for (const [key, hash] of rooms[0].hashes) {
        for (const room of rooms) expect(room.hashes.get(key) ?? hash).toBe(hash);
      }
      expect(rooms.map((room) => room.playerId)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
      expect(spectator.playerId).toBeNull();
      // On a starved machine the spectator may be between two sockets.
      const { players, spectators, frame, figures } = await until(async () => {
        const answer = await status("eight", { headers: { authorization: "Bearer root" } });
        return answer.spectators && answer;
      });
      expect(players.map((player) => player.data.i)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
      expect(spectators).toBe(1);
      expect(frame).toBeGreaterThan(40);
      expect(figures.bytesSent).toBeGreaterThan(1000);
    });

    test("room ids and addresses work as people type them", async () => {
      const rooms = [
        await join(url, "Café Straße"),
        await join(` ${url.replace("http", "WS")}/ `, "  CAFE\u0301   STRASSE "),
        await join(`${url}/under/here/`, "café strasse"),
      ];
      expect(rooms.map((room) => room.playerId)).toEqual([1, 2, 3]);
      expect((await status("CAF%C3%89%20STRASSE/")).players).toHaveLength(3);
      expect((await status("a%2Fb")).error.code).toBe("bad_room_id");
      expect(await (await fetch(`${url}/health/`)).json()).toEqual({ ok: true });
    });

    test("a page of another game is told what to do, and leaves no room behind", async () => {
      const as = (changes) => refusal(join(url, "other", { game: gameWith(changes) }));
      expect(await as({ name: "chess" })).toMatch(/^game_mismatch: .*Check the url/);
      expect(await as({ version: 0 })).toMatch(/^version_mismatch: .*Reload the page/);
      expect(await as({ input: { x: input.button() } })).toMatch(
        /^input_mismatch: .*one game file/,
      );
      expect(await as({ tickRate: 30 })).toMatch(/^input_mismatch/);
      expect(await refusal(join(`${url}/nothing`, "other"))).toMatch(
        /^unreachable: .*check the url/,
      );
      expect((await fetch(`${url}/rooms/other`)).status).toBe(404);
    });

    test("a corrupted client is repaired, and nobody else notices", async () => {
      const [victim, other] = [await join(url, "repair"), await join(url, "repair")];
      victim.confirmed.state.noise += 1;
      await until(() => victim.stats.desyncs);
      victim.hashes.clear();
      const [mine, theirs] = await commonHashes([victim, other]);
      expect(mine).toEqual(theirs);
      expect(other.stats.desyncs).toBe(0);
      expect(victim.stats.desyncs).toBe(1);
    });

    test("a dropped socket comes back to its seat, and its command happens once", async () => {
      const sockets = [];
      class Tracked extends socketWith({}) {
        constructor(address) {
          super(address);
          sockets.push(this);
        }
      }
      const room = await join(url, "reconnect", { WebSocket: Tracked });
      const dropped = [];
      room.on("dropped", ({ commands }) => dropped.push(...commands.map(({ data }) => data)));
      room.send("say", 1);
      sockets.at(-1).terminate();
      await until(() => room.stats.reconnects && room.status === "connected");
      room.send("say", 2);
      await until(() => room.me().said.length + dropped.length >= 2);
      expect([...room.me().said, ...dropped].sort()).toEqual([1, 2]);
      expect((await status("reconnect")).players.map(({ id }) => id)).toEqual([1]);
    });

    test("a resume key takes the seat while the old socket is open", async () => {
      const first = await join(url, "resume");
      const second = await join(url, "resume", { resume: first.resumeKey });
      await until(() => first.status === "closed");
      expect(first.error.code).toBe("seat_replaced");
      second.setInput({ tap: true });
      await until(() => second.me().taps === 1);
      expect(second.playerId).toBe(1);
      expect(JSON.stringify([await status("resume"), server.lines])).not.toContain(first.resumeKey);
    });

    test("POST /rooms sets the payload and the seed", async () => {
      const payload = { level: "docks" };
      expect((await create({ id: " Made ", payload, seed: 7, locationHint: "WEUR" })).status).toBe(
        201,
      );
      expect((await create({ id: "made" })).status).toBe(409);
      expect((await join(url, "made")).confirmed.state.payload).toEqual(payload);
      const unnamed = await (await create("\ufeff {}\r\n")).json();
      expect(await status(unnamed.id)).toMatchObject({ frame: 0, players: [], status: "sleeping" });

      const errorOf = async (body) => (await (await create(body)).json()).error;
      expect(await errorOf({ payload: {} })).toEqual({
        code: "bad_payload",
        message: "The game refused the payload: it needs a level",
      });
      expect((await errorOf({ name: "x" })).message).toMatch(/no field "name". Use one of: id,/);
      expect((await errorOf("{id:")).code).toBe("bad_request");
      expect((await errorOf(`{"payload":${"[".repeat(9999)}${"]".repeat(9999)}}`)).message).toMatch(
        /deeper than 32/,
      );
      expect((await errorOf({ payload: { level: "x".repeat(4_300_000) } })).message).toMatch(
        /over 278528 bytes.*maxPayloadBytes/,
      );
    });

    test("signed tokens decide who creates, joins, watches and deletes", async () => {
      const bearer = async (...may) => ({ authorization: `Bearer ${await tokenFor("", ...may)}` });
      const token = () => tokenFor("Ada", "join");
      expect(await refusal(join(url, "private", { token }))).toMatch(/^unauthorized: .*"create"/);
      expect((await create({ id: "private" })).status).toBe(403);
      expect((await create({ id: "private" }, await bearer("create"))).status).toBe(201);
      expect(await refusal(join(url, "private"))).toMatch(/^unauthorized/);
      expect(await refusal(join(url, "private", { token, spectate: true }))).toMatch(/"watch"/);
      const room = await join(url, "private", { token, data: { name: "Admin" } });
      expect(room.me().data).toEqual({ name: "Ada" });
      expect((await status("private")).error.code).toBe("unauthorized");

      const remove = async (...may) =>
        fetch(`${url}/rooms/private`, { method: "DELETE", headers: await bearer(...may) });
      expect((await remove("watch")).status).toBe(403);
      expect((await remove("admin")).status).toBe(204);
      await until(() => room.error);
      expect(room.error.code).toBe("room_deleted");
      expect((await status("private", { headers: await bearer("watch") })).error.code).toBe(
        "room_not_found",
      );
    });

    test("a running match's replay streams to those who may have it", async () => {
      const id = "private caf%C3%A9";
      const bearer = async (...may) => ({ authorization: `Bearer ${await tokenFor("", ...may)}` });
      const room = await join(url, "private café", { token: await tokenFor("", "create", "join") });
      room.setInput({ x: 1, tap: true });
      room.send("say", 1);
      await until(() => room.me().x > 20);
      const { frame } = room.confirmed;
      const headers = await bearer("replay");
      const result = await replayOf(url, id, { headers });
      expect(result).toMatchObject({ ok: true, truncated: false, frames: result.lastFrame });
      expect(result.lastFrame).toBeGreaterThanOrEqual(frame);

      for (const init of [{}, { headers: await bearer("watch") }])
        expect((await replayOf(url, id, init)).error.message).toMatch(
          /refused the action "replay"/,
        );
      expect((await replayOf(url, "nowhere")).error.code).toBe("room_not_found");
      const ask = (origin) =>
        fetch(`${url}/rooms/${id}/replay/`, { method: "HEAD", headers: { ...headers, origin } });
      expect(Object.fromEntries((await ask("https://friends.example")).headers)).toMatchObject({
        "access-control-allow-origin": "*",
        "content-disposition": `attachment; filename*=UTF-8''private%20caf%C3%A9.replay`,
      });
      expect((await ask("https://foes.example")).status).toBe(403);
      // More than may run at once: each gives its place back.
      for (let i = 0; i < 20; i++) expect((await ask(url)).status).toBe(200);
    });

    administering(host, () => server);

    test("an authorize that throws lets nobody in, and its log hides the token", async () => {
      expect(await refusal(join(url, "broken", { token: "hunter2" }))).toMatch(/^server_error/);
      expect(await refusal(join(url, "broken", { token: await tokenFor("Ada") }))).toMatch(
        /^server_error/,
      );
      await until(() => logsOf(server, "authorize_failed").length === 2);
      expect(server.lines.join()).not.toContain("hunter2");
    });

    test("only listed origins, and the server's own, get in", async () => {
      const from = (origin) => refusal(join(url, "origins", { WebSocket: socketWith({ origin }) }));
      expect(await from("https://friends.example")).toBe("accepted");
      expect(await from(url)).toBe("accepted");
      expect(await from("https://foes.example")).toMatch(/^origin_refused: .*foes.example/);
      const ask = (origin, method) =>
        fetch(`${url}/rooms/origins`, { method, headers: { origin } });
      for (const method of ["GET", "OPTIONS"]) {
        expect(
          (await ask("https://friends.example", method)).headers.get("access-control-allow-origin"),
        ).toBe("*");
      }
      // A browser shows a page the refusal only with these.
      const [preflight, refused] = [
        await ask("https://foes.example", "OPTIONS"),
        await ask("https://foes.example", "GET"),
      ];
      expect([preflight.status, refused.status]).toEqual([204, 403]);
      expect(refused.headers.get("access-control-allow-origin")).toBe("*");
    });

    test("junk, floods, silence and falling behind close that socket alone", async () => {
      const room = await join(url, "junk");
      const hello = encodeHello({
        ...identityOf(game),
        ...{ role: "spectator", secret: "s".repeat(32), instance: "i", json: "{}" },
        ...{ attempt: 1, returning: false, epoch: 0, frame: 0 },
      });
      // A starved host may time a socket out before it has read what was sent.
      const judged = (messages, repeated?) =>
        until(async () => {
          const ending = await misbehave(url, "junk", messages, repeated);
          return ending.error !== "timeout" && ending;
        });
      const send = (message) => judged([message]);
      const allRead = encodePing(2 ** 30);
      const [text, binary, long, future, flood, mute, huge, deaf] = await Promise.all([
        send("hello"),
        send(Uint8Array.of(200, 1, 2)),
        send(new Uint8Array(70_000)),
        send(Uint8Array.of(0, 99, 1, 2, 3)),
        judged([hello], Array(200).fill(allRead)),
        misbehave(url, "junk", []),
        send(new Uint8Array(900_000)),
        // It keeps up its heartbeat, and acknowledges no frame.
        judged([hello], [encodePing(0)]),
      ]);
      for (const junk of [text, binary, long])
        expect(junk).toEqual({ code: 4000, error: "bad_message" });
      expect(future).toEqual({ code: 4000, error: "protocol_mismatch" });
      // Closing a socket that is still sending resets it on some hosts, which can lose the reason.
      expect([4000, 1006]).toContain(flood.code);
      expect([4001, 1006]).toContain(deaf.code);
      if (deaf.code === 4001) expect(deaf.error).toBe("too_slow");
      for (const reason of ["rate_limited", "too_slow"]) {
        await until(() => logsOf(server, "socket_closed").some(({ code }) => code === reason));
      }
      expect(mute).toEqual({ code: 4001, error: "timeout" });
      expect([1006, 1009, 4000]).toContain(huge.code);
      expect(room.error).toBeNull();
      expect((await status("junk")).players).toHaveLength(1);
    });

    test("a game that throws stops its room alone, and the match is kept", async () => {
      const [room, neighbour] = [await join(url, "throws"), await join(url, "next door")];
      room.setInput({ tap: true });
      await until(() => room.me().taps);
      room.send("crash");
      await until(() => room.error);
      expect(room.error.code).toBe("game_error");
      expect(room.error.message).toMatch(/on frame \d+: as ordered/);
      expect((await join(url, "throws", { resume: room.resumeKey })).me().taps).toBe(1);
      expect(neighbour.error).toBeNull();
    });

    test("the end reaches the players, and onEnd is retried until it succeeds", async () => {
      const room = await join(url, "ends");
      room.send("end", { winner: 1 });
      await until(() => room.status === "closed");
      const { frame } = room.confirmed;
      expect(room.events.slice(-2)).toEqual([
        ["end", { frame, result: { winner: 1 } }],
        ["status", "closed"],
      ]);
      expect(room.error).toBeNull();
      await until(() => logsOf(server, "on_end").length);
      expect(logsOf(server, "on_end")).toEqual([
        {
          event: "on_end",
          key: expect.stringMatching(/^ends\/\d+$/),
          roomId: "ends",
          frame,
          result: { winner: 1 },
          players: [{ id: 1, data: {} }],
        },
      ]);
      expect(logsOf(server, "on_end_failed")).toHaveLength(1);
      expect(await refusal(join(url, "ends"))).toMatch(/^room_ended/);
      expect(await status("ends")).toMatchObject({ status: "ended", result: { winner: 1 } });
    });
  });

  test(`on ${host}, without autoCreate a room must be made first; an empty one sleeps, then expires`, async () => {
    const strict = await startHost(host, { options: { autoCreate: false, roomTtlMs: 4000 } });
    onTestFinished(() => strict.kill());
    expect(await refusal(join(strict.url, "brief"))).toMatch(/^room_not_found: .*no room "brief"/);
    await fetch(`${strict.url}/rooms`, { method: "POST", body: '{"id":"brief"}' });
    (await join(strict.url, "brief")).leave();
    await until(() => logsOf(strict, "expired").length);
    expect(logsOf(strict, "left")).toHaveLength(1);
    expect((await fetch(`${strict.url}/rooms/brief`)).status).toBe(404);
  });
}

/** A server that a test can stop and start again, on one port and one data folder. */
export async function restartable(host, setup = {}) {
  const folder = scratchFolder();
  const place = { port: await freePort(), dataDir: folder.path, ...setup };
  const handle = {
    place,
    server: await startHost(host, place),
    async start(changes = {}) {
      handle.server = await startHost(host, { ...place, ...changes });
    },
  };
  onTestFinished(() => handle.server.kill().then(folder.remove));
  return handle;
}

export function surviving(host) {
  describe(`stored rooms on ${host}`, () => {
    test("after kill -9 the players are back in their seats, at most a second earlier", async () => {
      const host1 = await restartable(host);
      const { url } = host1.server;
      const rooms = [await join(url, "kill"), await join(url, "kill")];
      rooms[0].setInput({ x: 1, tap: true });
      await until(() => rooms[0].me().x > 100);
      const newcomer = await join(url, "kill");
      await host1.server.kill();
      await until(() => rooms[0].status === "reconnecting");
      const lastSeen = rooms[0].confirmed.frame;
      await host1.start();

      rooms.push(newcomer);
      await until(() =>
        rooms.every((room) => room.status === "connected" && room.confirmed.epoch === 2),
      );
      const [restored] = await until(
        () => logsOf(host1.server, "restored").length && logsOf(host1.server, "restored"),
      );
      expect(lastSeen - restored.frame).toBeLessThanOrEqual(60);
      expect(rooms.map((room) => room.playerId)).toEqual([1, 2, 3]);
      expect(rooms[0].me().taps).toBe(1);
      for (const room of rooms) {
        expect(room.events.filter(([name]) => name === "reset")).toHaveLength(1);
        room.hashes.clear();
      }
      await expectAgreement(rooms);
      expect((await join(url, "kill")).playerId).toBe(4);
      const replay = await replayOf(url, "kill");
      expect(replay).toMatchObject({ ok: true, truncated: false, frames: replay.lastFrame });
      expect(replay.lastFrame).toBeGreaterThan(restored.frame + 30);
    });

    test("requests outlive kill -9 and migrate, each once, and a player can open the end", async () => {
      const host1 = await restartable(host);
      const { url } = host1.server;
      const room = await join(url, "moves");
      expect(await refusal(room.request("say", -1))).toBe("refused: Not that.");
      // One to a frame, so that the kill finds some answered, some only stored, and some on their way.
      const moves = Array.from({ length: 30 }, (_, i) => i);
      const answers = moves.map((i) => setTimeout(17 * i).then(() => room.request("say", i)));
      await answers[11];
      await host1.server.kill();
      await host1.start();
      await Promise.all(answers);
      await room.request("say", 30);
      await host1.server.kill();
      room.disconnect();

      await host1.start({ game: { version: 2, migrates: true } });
      const again = { resume: room.resumeKey, game: gameWith({ version: 2 }) };
      const migrated = await join(url, "moves", again);
      const { frame } = await migrated.request("end", "won");
      const ended = await join(url, "moves", again);
      expect(ended.me().said).toEqual([...moves, 30]);
      expect(await new Promise((hear) => ended.on("end", hear))).toEqual({ frame, result: "won" });
    });

    test.skipIf(host === "workerd")(
      "a user who was away at kill -9 is found in their stored room",
      async () => {
        const host1 = await restartable(host);
        const { url } = host1.server;
        (await seat(url, "private away", "ada")).disconnect();
        await host1.server.kill();
        await host1.start();
        expect((await find(url, { userId: "ada" })).rooms).toMatchObject([
          {
            id: "private away",
            status: "sleeping",
            players: [{ userId: "ada", connected: false }],
          },
        ]);
      },
    );

    test("the oldest part of a recording is dropped at maxReplayBytes", async () => {
      const host1 = await restartable(host);
      const { url } = host1.server;
      const room = await join(url, "brief");
      await until(() => room.confirmed.frame > 60);
      await host1.server.kill();
      await host1.start({ options: { maxReplayBytes: 1 } });
      await until(() => room.confirmed.epoch === 2);
      const replay = await replayOf(url, "brief");
      expect(replay).toMatchObject({ ok: true, truncated: false, skippedFrames: 0 });
      expect(replay.firstFrame).toBeGreaterThan(0);
    });

    test("a state of over 2 MB reaches a joiner, outlives kill -9, and goes through migrate", async () => {
      const large = { game: { ballastBytes: 2_500_000 }, options: { hashEveryFrames: 30 } };
      const host1 = await restartable(host, large);
      const { url } = host1.server;
      // Each prediction would copy it all.
      const light = { maxPredictionFrames: 0 };
      const old = await join(url, "large", light);
      const ballast = Buffer.from(old.confirmed.state.ballast);
      expect(new Set(ballast).size).toBe(256);
      await host1.server.kill();
      await host1.start({ game: { version: 2, migrates: true } });
      const room = await join(url, "large", { ...light, game: gameWith({ version: 2 }) });
      expect(room.confirmed.state.migratedFrom).toBe(1);
      expect(ballast.equals(room.confirmed.state.ballast)).toBe(true);
    });

    test("a new version without migrate refuses the room, keeps it, and tells old pages to reload", async () => {
      const host1 = await restartable(host);
      const { url } = host1.server;
      const old = await join(url, "deploy");
      await host1.server.kill();
      await host1.start({ game: { version: 2 } });
      await until(() => old.error);
      expect(old.error.message).toMatch(/Reload the page/);
      expect(await refusal(join(url, "deploy", { game: gameWith({ version: 2 }) }))).toMatch(
        /^room_incompatible: .*Add migrate/,
      );
      expect(await replayOf(url, "deploy")).toMatchObject({ ok: true, truncated: false });
      await host1.server.kill();
      await host1.start();
      expect((await join(url, "deploy", { resume: old.resumeKey })).me().joinedOn).toBe(1);
    });
  });
}
