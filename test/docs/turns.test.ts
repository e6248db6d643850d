// The game by correspondence that docs/turns.md gives: over days of virtual time, and on a real server.
import { join, resolve } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { joinRoom } from "../../src/page/index.ts";
import { syncTest } from "../../src/testing/index.ts";
import { play, seated } from "../support/play.ts";
import { scratchFolder, until } from "../support/processes.ts";
import { DAY, HOUR } from "../support/sleeper.ts";
import { blocksOf, writeFiles } from "./blocks.ts";

const SOURCES = { "": "sim/index", "/node": "hosts/node", "/client": "page/index" };
const BACKEND = `export const pushed = [];
  export const userIdOf = (token) => token;
  export const pushTo = async (userId, { text, roomId }) => void pushed.push([userId, text, roomId]);`;

const folder = scratchFolder();
afterAll(folder.remove);
const runnable = (code) =>
  code
    .replace(/"rollroom(.*)"/g, (_, entry) => JSON.stringify(resolve(`src/${SOURCES[entry]}.ts`)))
    .replace("serve(game, {", "$& port: 0, dataDir: false, log() {},");
const files = blocksOf("docs/turns.md").filter(({ name }) => name);
writeFiles(folder.path, [
  ...files.map((it) => [it.name, runnable(it.code)]),
  ["backend.ts", BACKEND],
]);
const load = (name) => import(join(folder.path, name));

test("a player who lets three days pass loses, though no one is online", async () => {
  const { default: game } = await load("game.ts");
  const turns = [];
  await play(
    (world) => {
      const players = [seated(world), seated(world)];
      for (const player of players) player.closeTab();
      for (const player of players) {
        world.run(3 * DAY - HOUR);
        player.refresh();
        world.run(1000);
        player.room.request("take", 2);
        world.run(200);
        player.closeTab();
        world.crash(1000);
      }
      world.run(3 * DAY - 1000);
      expect(world.ends).toEqual([]);
      world.run(2000);
      expect(world.ends).toMatchObject([{ result: { winner: 2 } }]);
    },
    { game, onEffect: { yourTurn: ({ data }) => void turns.push(data.playerId) } },
  );
  expect(turns).toEqual([1, 2, 1]);
  expect(await syncTest(game, { frames: 300 })).toMatchObject({ ok: true });
});

test("each move is answered, and the backend is told whose turn it is", async () => {
  vi.stubGlobal("WebSocket", WebSocket);
  const { server } = await load("server.ts");
  onTestFinished(() => server.close());
  const [{ default: game }, { move }, { pushed }] = await Promise.all(
    ["game.ts", "move.ts", "backend.ts"].map(load),
  );
  for (const token of ["ada", "bob"]) {
    const room = await joinRoom(game, { url: server.url, roomId: "post", token });
    room.disconnect();
  }
  expect(await move(server.url, "post", "bob", 1)).toBe("It is not your turn.");
  expect(await move(server.url, "post", "ada", 3)).toBe("Sent, with 71 hours to spare.");
  await until(() => pushed.length === 2);
  expect(pushed).toEqual(["ada", "bob"].map((userId) => [userId, "Your turn.", "post"]));

  // Whoever comes back to a match that is over is told so, and not to join again.
  const asBob = { headers: { Authorization: "Bearer bob" } };
  await server.kick("post", { userId: "ada" });
  await until(async () => (await (await fetch(`${server.url}/rooms/post`, asBob)).json()).result);
  expect(await move(server.url, "post", "bob", 1)).toBe("The match ended before this request.");
});
