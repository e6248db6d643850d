import { sign } from "hono/jwt";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import {
  commonHashes,
  join,
  misbehave,
  socketWith,
  startFixture,
  startHost,
} from "../support/hosts.ts";
import { freePort, until } from "../support/processes.ts";
import { restartable } from "./conformance.ts";
import { gameWith, SECRET } from "./fixture/server.ts";
import { chatOf } from "./outside.ts";

const watch = (url, roomId, options = {}) => join(url, roomId, { spectate: true, ...options });
const codeOf = (joining) =>
  joining.then(
    () => "accepted",
    (error) => error.code,
  );

async function expectAgreement(rooms) {
  for (const room of rooms) room.hashes.clear();
  const [first, ...others] = await commonHashes(rooms, 10);
  for (const hashes of others) expect(hashes).toEqual(first);
}

describe.each([
  ["bun", "deno"],
  ["deno", "bun"],
])("a relay on %s", (runtime, otherRuntime) => {
  let server;
  let relay;
  const startRelay = (upstream, options = {}, on = runtime) =>
    startFixture(on, { relay: { upstream, port: 0, ...options } });
  const status = async (id) =>
    (await fetch(`${relay.url}/rooms/${id}`, { headers: { authorization: "Bearer root" } })).json();
  beforeAll(async () => {
    server = await startHost("workerd", { options: { sendRateHz: 20 } });
    relay = await startRelay(`${server.url}/under/here/`);
  });
  afterAll(() => Promise.all([relay.kill(), server.kill()]));

  test("drops a spectator who is banned, keeps them out, and goes on for the others", async () => {
    const tokenOf = (sub, ...may) => sign({ sub, name: sub, may }, SECRET, "HS256");
    const enter = async (sub) =>
      watch(relay.url, "private club", { token: await tokenOf(sub, "create", "watch") });
    // The shared stream is opened in the name of the first.
    const [eve, zoe] = [await enter("eve"), await enter("zoe")];
    await fetch(`${server.url}/rooms/private club/kick`, {
      method: "POST",
      headers: { authorization: `Bearer ${await tokenOf("root", "admin")}` },
      body: JSON.stringify({ userId: "eve", reason: "Spam.", ban: true }),
    });
    await until(() => eve.error && zoe.stats.reconnects && zoe.status === "connected");
    expect(eve.error).toMatchObject({ code: "banned", message: "Spam." });
    expect(await codeOf(enter("eve"))).toBe("banned");
  });

  test("passes players through, with their authorization", async () => {
    const token = await sign({ name: "Ada", may: ["create", "join"] }, SECRET, "HS256");
    expect(await codeOf(join(relay.url, "private"))).toBe("unauthorized");
    const rooms = [
      await join(relay.url, "Private", { token }),
      await join(server.url, "private", { token }),
    ];
    rooms[0].setInput({ tap: true });
    await until(() => rooms[1].confirmed.state.players.get(1).taps === 1);
    expect(rooms[0].me().data).toEqual({ name: "Ada" });
    const { frame } = await rooms[0].request("say", 7);
    expect([frame <= rooms[0].confirmed.frame, rooms[0].me().said]).toEqual([true, [7]]);
    expect(await codeOf(rooms[0].request("say", -1))).toBe("refused");
    const sending = (headers) => ({ WebSocket: socketWith(headers) });
    for (const enter of [join, watch]) {
      expect(await codeOf(enter(relay.url, "cookie", sending({ cookie: "member=yes" })))).toBe(
        "accepted",
      );
      expect(await codeOf(enter(relay.url, "cookie", sending({ cookie: "member=no" })))).toBe(
        "unauthorized",
      );
      expect(
        await codeOf(enter(relay.url, "open", sending({ origin: "https://foes.example" }))),
      ).toBe("origin_refused");
    }
    expect(await misbehave(relay.url, "open", ["junk"])).toEqual({
      code: 4000,
      error: "bad_message",
    });
  });

  test("carries chat, and gives its spectators only theirs, also one who comes later", async () => {
    const [player, early] = [await join(relay.url, "chat"), await watch(relay.url, "chat")];
    const heard = [player, early].map(chatOf);
    player.sendMessage("aside", "psst");
    expect(await player.sendMessage("chat", "hi")).toBe("sent");
    heard.push(chatOf(await watch(relay.url, "chat")));
    await until(() => heard.every((lines) => lines.includes("1 HI")));
    expect(heard).toEqual([["1 PSST", "1 HI"], ["1 HI"], ["1 HI"]]);
    expect((await status("chat")).spectators).toBe(1);
  });

  test("authorizes each spectator, though another has opened the stream", async () => {
    const tokenFor = (...may) => sign({ may }, SECRET, "HS256");
    await watch(relay.url, "private show", { token: await tokenFor("create", "watch") });
    expect(await codeOf(watch(relay.url, "private show", { token: await tokenFor("join") }))).toBe(
      "unauthorized",
    );
    const token = await tokenFor("watch");
    expect(
      await codeOf(watch(relay.url, "private show", { token, game: gameWith({ version: 0 }) })),
    ).toBe("version_mismatch");
    expect(await codeOf(watch(relay.url, "private show", { token }))).toBe("accepted");
  });

  test("serves all spectators, through a chain too, from one stream and a snapshot that it renews", async () => {
    const second = await startRelay(relay.url, { maxSockets: 10 }, otherRuntime);
    onTestFinished(() => second.kill());
    const player = await join(server.url, "show");
    player.on(
      "confirmed",
      ({ frame }) => frame % 9 === 0 && player.setInput({ x: Math.sin(frame) }),
    );
    const crowd = await Promise.all(
      [relay, second].flatMap(({ url }) => Array.from({ length: 10 }, () => watch(url, "show"))),
    );
    expect(await codeOf(watch(second.url, "show"))).toBe("server_full");
    crowd[0].confirmed.state.noise++;
    await until(() => crowd[0].stats.desyncs);
    await expectAgreement([player, ...crowd]);
    const { spectators, frame, figures } = await status("show");
    expect([spectators, figures.desyncs]).toEqual([1, 0]);
    // The player's, the relay's, and one more for every ten seconds that this machine has taken.
    expect(figures.snapshotsSent).toBeLessThanOrEqual(2 + Math.floor(frame / 500));

    await until(async () => (await status("show")).figures.snapshotsSent > 2);
    await expectAgreement([player, crowd[1], crowd[19], await watch(relay.url, "show")]);
    player.send("end", "bye");
    await until(() => crowd.every((room) => room.status === "closed"));
    for (const room of crowd)
      expect([room.error, room.events.at(-2)[1].result]).toEqual([null, "bye"]);
  });

  test("drops a spectator who stops reading, and no other", async () => {
    let socket;
    class Deaf extends socketWith({}) {
      constructor(url) {
        super(url);
        socket ??= this;
      }
    }
    const [slow, other] = [
      await watch(relay.url, "slow", { WebSocket: Deaf }),
      await watch(relay.url, "slow"),
    ];
    socket.pause();
    await until(() => slow.stats.reconnects);
    socket.terminate();
    await expectAgreement([slow, other]);
    expect(other.stats.reconnects).toBe(0);
  });

  test("keeps its spectators when the one who opened its stream comes back by another way", async () => {
    const sockets = [];
    class Roaming extends socketWith({}) {
      constructor(url) {
        super(
          sockets.length ? url.replace(new URL(relay.url).host, new URL(server.url).host) : url,
        );
        sockets.push(this);
      }
    }
    const first = await watch(relay.url, "roam", { WebSocket: Roaming });
    const other = await watch(relay.url, "roam");
    sockets[0].terminate();
    await until(() => first.stats.reconnects);
    await expectAgreement([first, other]);
    expect([other.stats.reconnects, (await status("roam")).spectators]).toEqual([0, 2]);
  });

  test("may die, and so may its upstream: clients resume", async () => {
    const host = await restartable(otherRuntime);
    const port = await freePort();
    let own = await startRelay(host.server.url, { port });
    onTestFinished(() => own.kill());
    const rooms = [await join(own.url, "hardy"), await watch(own.url, "hardy")];
    const resumed = async (epoch, count) => {
      await until(() =>
        rooms.every(
          (room) =>
            room.stats.reconnects >= count &&
            room.status === "connected" &&
            room.confirmed.epoch === epoch,
        ),
      );
      await expectAgreement(rooms);
    };
    await own.kill();
    own = await startRelay(host.server.url, { port });
    await resumed(1, 1);
    await host.server.kill();
    await host.start();
    await resumed(2, 2);
    expect(rooms[0].playerId).toBe(1);
  });
});

test("a relay's spectators are held back by the room's delay", async () => {
  const server = await startHost("node", { options: { spectatorDelayMs: 1000 } });
  const relay = await startFixture("bun", { relay: { upstream: server.url, port: 0 } });
  onTestFinished(() => Promise.all([relay.kill(), server.kill()]));
  const player = await join(relay.url, "delayed");
  const spectator = await watch(relay.url, "delayed");
  const { frame } = spectator.confirmed;
  const status = await (await fetch(`${server.url}/rooms/delayed`)).json();
  expect(status.frame - frame).toBeGreaterThanOrEqual(60);
  await expectAgreement([player, spectator]);
});
