// The lobby on real hosts. Its logic is tested in virtual time, so these try each path once.
import { afterAll, beforeAll, describe, test } from "vitest";
import WebSocket from "ws";
import { joinRoom } from "../../src/page/index.ts";
import {
  createRoom,
  joinByCode,
  listRooms,
  quickMatch,
  rematch,
} from "../../src/page/lobby/index.ts";
import { socketWith } from "../support/hosts.ts";
import {
  bundleScript,
  freePort,
  RUNTIMES,
  scratchFolder,
  startProcess,
  until,
} from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";
import { game } from "./fixture/server.ts";

const folder = scratchFolder();
const servers = [];
let script;
beforeAll(async () => {
  script = await bundleScript("test/lobby/fixture/process.ts", folder.path);
});
afterAll(() => Promise.all(servers.map((server) => server.kill())).then(folder.remove));

async function start(host, place = { port: 0 }) {
  const server = await (host === "workerd"
    ? startWorkerd("test/lobby/fixture/worker.ts", place)
    : startProcess([...RUNTIMES[host], script], { CONFIG: JSON.stringify(place) }));
  servers.push(server);
  return server;
}

const codeOf = (promise) =>
  promise.then(
    () => "accepted",
    ({ code }) => code,
  );

/** The lobby's functions for one server, whose rooms are left when the test ends. */
function pageOf(url, { onTestFinished }) {
  const kept = async (joining) => {
    const room = await joining;
    onTestFinished(() => room.leave());
    return room;
  };
  return {
    match: (queue, options) => kept(quickMatch(game, { url, WebSocket, queue, ...options })),
    join: (options) => kept(joinRoom(game, { url, WebSocket, ...options })),
    byCode: (code) => kept(joinByCode(game, { url, WebSocket, code })),
    again: (room) => kept(rematch(room)),
    list: async (queue) => (await listRooms({ url, queue })).rooms,
  };
}

describe.concurrent.for([["workerd"], ["node"], ["bun", "deno"], ["deno", "bun"]])(
  "%s, through a relay on %s",
  ([host, relay]) => {
    const place = {};
    let server;
    let url;
    beforeAll(async () => {
      place.port = await freePort();
      if (host !== "node") place.dataDir = `${folder.path}/${host}`;
      if (relay) place.trustProxy = 1;
      server = await start(host, place);
      url = relay ? (await start(relay, { upstream: server.url, port: 0 })).url : server.url;
    });

    test.sequential("a crowd fills rooms, which are listed, closed, refilled and played again", async (context) => {
      const { expect } = context;
      const page = pageOf(`${url}/`, context);
      const rooms = await Promise.all(Array.from({ length: 11 }, () => page.match("Casual")));
      const listed = await page.list("casual");
      expect(listed.map(({ players }) => players).sort()).toEqual([3, 4, 4]);
      const membersOf = ({ id }) => rooms.filter((room) => room.id === id);
      const [small, full, other] = listed.sort((a, b) => a.players - b.players).map(membersOf);
      small[0].send("list", { open: false });
      full[0].leave();
      other[0].send("end");
      const isAsOrdered = (now) =>
        now.length === 2 && now.every(({ id, open }) => open === (id === full[0].id));
      await until(async () => isAsOrdered(await page.list("casual")));
      expect((await page.match("casual")).id).toBe(full[0].id);

      const next = await Promise.all(other.slice(0, 2).map(page.again));
      expect([next[0].id === next[1].id, next[0].confirmed.state.payload]).toEqual([
        true,
        { map: "docks" },
      ]);
      expect(await codeOf(page.join({ roomId: next[0].id }))).toBe("room_full");
    });

    test.sequential("a rated queue pairs by authorize's rating, and a closed socket leaves it", async (context) => {
      const page = pageOf(url, context);
      const waiting = [];
      const onWaiting = ({ players }) => waiting.push(players);
      const giveUp = new AbortController();
      const gone = codeOf(
        page.match("ranked", { token: "rating=1000", signal: giveUp.signal, onWaiting }),
      );
      await until(() => waiting.length);
      const far = page.match("ranked", { token: "rating=90000", onWaiting });
      await until(() => waiting.includes(2));
      giveUp.abort();
      await until(() => waiting.at(-1) === 1);
      const rooms = await Promise.all([far, page.match("ranked", { token: "rating=90050" })]);
      context.expect([await gone, rooms[0].id]).toEqual(["aborted", rooms[1].id]);
      context
        .expect(await codeOf(page.match("ranked", { token: "deny=match" })))
        .toBe("unauthorized");
      context.expect(await codeOf(page.match("nope"))).toBe("queue_not_found");
      context.expect(await codeOf(page.list("nope"))).toBe("queue_not_found");
      const WebSocket = socketWith({ origin: "https://stranger.example" });
      context.expect(await codeOf(page.match("casual", { WebSocket }))).toBe("origin_refused");
    });

    test.sequential("a match goes on through kill -9, is matched again, and those who waited still do", async (context) => {
      if (!place.dataDir) context.skip("Node 20 keeps its rooms in memory.");
      const page = pageOf(url, context);
      const seated = await page.match("split");
      const waiting = [];
      const first = page.match("pairs", { onWaiting: (it) => waiting.push(it) });
      await until(() => waiting.length);
      await server.kill();
      server = await start(host, place);
      await until(async () => seated.confirmed.epoch === 2 && (await page.list("split")).length);
      context.expect((await page.match("split")).id).toBe(seated.id);
      const [a, b] = await Promise.all([first, page.match("pairs")]);
      context.expect(a.id).toBe(b.id);
    });

    test.sequential("a code opens its room, a wrong one makes none, and guesses run out", async (context) => {
      const { expect } = context;
      const page = pageOf(url, context);
      const { id } = await createRoom({ url, payload: "attic" });
      expect((await page.byCode(` ${id.toUpperCase()} `)).confirmed.state.payload).toBe("attic");
      for (const spectate of [false, true]) {
        expect(await codeOf(page.join({ roomId: "typo", create: false, spectate }))).toBe(
          "room_not_found",
        );
      }
      expect(await codeOf(page.byCode("222222"))).toBe("room_not_found");
      await until(async () => (await fetch(`${url}/rooms/222222`)).status === 429);
      await until(async () => (await codeOf(page.byCode("222223"))) === "rate_limited");
    });

    if (host !== "workerd") return;
    test.sequential("players are matched near where Cloudflare says they are", async (context) => {
      const page = pageOf(url, context);
      const from = (continent, longitude, latitude) => {
        const WebSocket = socketWith({
          "test-place": JSON.stringify({ continent, longitude, latitude }),
        });
        return page.match("split", { WebSocket });
      };
      const [lisbon, warsaw] = [await from("EU", "-9.1"), await from("EU", "21.0")];
      const ids = [
        (await from("EU", "2.3")).id,
        (await page.match("split", { region: "eeur" })).id,
      ];
      context.expect([ids, lisbon.id === warsaw.id]).toEqual([[lisbon.id, warsaw.id], false]);
      const [tokyo, jakarta] = [
        await from("AS", "139.7", "35.7"),
        await from("AS", "106.8", "-6.2"),
      ];
      for (const [region, { id }] of Object.entries({ "apac-ne": tokyo, "apac-se": jakarta })) {
        context.expect((await page.match("split", { region })).id).toBe(id);
      }
      // The name of that directory's object is no room id.
      const path = encodeURIComponent("queue/split/weur");
      context
        .expect((await (await fetch(`${url}/rooms/${path}`)).json()).error.code)
        .toBe("bad_room_id");
    });
  },
);
