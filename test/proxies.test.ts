// What frameworks do to the objects that a page gives them.
import { ref } from "@vue/reactivity";
import { freeze } from "immer";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { serve } from "../src/hosts/node.ts";
import { localRoom } from "../src/local/index.ts";
import { joinRoom } from "../src/page/index.ts";
import { playReplay, reportDesyncs } from "../src/page/replay/index.ts";
import { simulate } from "../src/testing/index.ts";
import { probeWith } from "./support/games.ts";
import { until } from "./support/processes.ts";

const game = probeWith({ level: () => ({ name: "docks" }) });

let server;
beforeAll(async () => {
  server = await serve(game, { dataDir: false, port: 0, hostname: "127.0.0.1", log() {} });
});
afterAll(() => server.close());

const ROOMS = {
  joinRoom: () => joinRoom(game, { url: server.url, roomId: crypto.randomUUID(), WebSocket }),
  localRoom: () => localRoom(game),
};

describe.each([
  ["Vue's ref", (it) => ref(it).value],
  ["a bare proxy", (it) => new Proxy(it, {})],
  ["a store that freezes it", (it) => freeze({ it }, true).it],
])("inside %s", (_, wrap) => {
  test.each(Object.keys(ROOMS))("what %s gives plays on", async (name) => {
    const room = wrap(await ROOMS[name]());
    const errors = [];
    room.on("error", (error) => errors.push(error));
    room.setInput({ tap: true });
    room.send("say", 1);
    await until(() => room.confirmed.state.players.get(room.playerId).said.length);
    expect(room.view().players.get(1).taps).toBe(1);
    expect([room.level.name, room.stats.desyncs, errors]).toEqual(["docks", 0, []]);
    reportDesyncs(room, () => {})();
    room.leave();
    expect(room.status).toBe("closed");
  });

  test("so does a replay", async () => {
    const room = await localRoom(game);
    await until(() => room.confirmed.frame > 5);
    const player = wrap(await playReplay(game, await room.replay()));
    room.leave();
    player.speed = 2;
    await player.seek(4);
    expect([player.frame, player.speed, player.state.players.size]).toEqual([4, 2, 1]);
  });
});

function expectPublicOnly(room) {
  expect(room.send).toBe(room.send);
  expect(["mode", "tick", "welcome", "joinedWith"].filter((name) => name in room)).toEqual([]);
  expect(JSON.stringify(room)).toBe("{}");
}

test.each(Object.keys(ROOMS))("the methods of what %s gives work by themselves", async (name) => {
  const room = await ROOMS[name]();
  const { setInput, view, leave } = room;
  expectPublicOnly(room);
  setInput({ tap: true });
  await until(() => view().players.get(1).taps === 1);
  leave();
  expect(room.status).toBe("closed");
});

test("so do those of a simulated player's room", () =>
  simulate(game, {
    script(world) {
      const { room } = world.join({ play: false });
      const { setInput, view } = room;
      world.run(500);
      expectPublicOnly(room);
      setInput({ tap: true });
      world.run(500);
      expect(view().players.get(1).taps).toBe(1);
    },
  }));

test("a local room plays on when the page freezes its state", async () => {
  const room = await localRoom(game);
  onTestFinished(() => room.leave());
  room.on("confirmed", ({ state }) => freeze(state.players, true));
  room.setInput({ x: 1 });
  await until(() => room.error || room.confirmed.state.players.get(1).x > 5);
  expect(room.error).toBeNull();
});
