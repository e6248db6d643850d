// A page built with each release, playing against today's server.
import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { serve } from "../../src/hosts/node.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { joinRoom } from "../../src/page/index.ts";
import { quickMatch } from "../../src/page/lobby/index.ts";
import * as sim from "../../src/sim/index.ts";
import { until } from "../support/processes.ts";

const today = { ...sim, stateMode, joinRoom };

function gameOf({ blend, defineGame, effect, input, stateMode }, hidden) {
  const game = defineGame({
    name: "kept page",
    version: 1,
    tickRate: 60,
    maxPlayers: 3,
    input: { x: input.axis(), aim: input.angle(), add: input.press() },
    commands: { add: Number, end: String },
    effects: { added: effect() },
    view: blend({ players: { each: { x: "linear" }, owner: (_, id) => id } }),
    setup: () => ({ players: new Map(), noise: 0, total: 0, tiles: 0 }),
    onJoin: (state, { id }) => state.players.set(id, { x: 0 }),
    onLeave: (state, { id }) => state.players.delete(id),
    onCommand(state, _, { name, data }, ctx) {
      if (name === "end") ctx.end(data);
      else state.total += data;
      if (data < 0) throw new Error("as ordered");
    },
    step(state, ctx) {
      for (const { id, input } of ctx.players) {
        state.players.get(id).x += input.x;
        if (input.add) ctx.emit("added", ++state.total);
      }
      state.tiles = ctx.payload?.length ?? 0;
      state.noise = Math.sin(state.noise + Math.random());
    },
  });
  const same = (it) => it;
  const rules = {
    visibleTo: same,
    payloadVisibleTo: same,
    effectVisibleTo: () => true,
    precision: 0.01,
  };
  return hidden ? stateMode(game, rules) : game;
}

const MODES = [
  ["the default mode", false],
  ["state mode", true],
];

describe.each(readdirSync("test/kept/pages"))("the page of %s", (file) => {
  const code = gunzipSync(readFileSync(`test/kept/pages/${file}`)).toString("base64");

  test.each(MODES)(
    "plays beside today's in %s, reconnects, and sees the end",
    async (_, hidden) => {
      const released = await import(`data:text/javascript;base64,${code}`);
      const server = await serve(gameOf(today, hidden), { port: 0, lateWindowFrames: 3, log() {} });
      onTestFinished(() => server.close());
      const sockets = [];
      class Kept extends WebSocket {
        constructor(url) {
          super(url);
          sockets.push(this);
        }
      }
      const enter = async (sdk, more = {}) => {
        const options = { url: server.url, roomId: "kept", WebSocket: Kept, ...more };
        const room = await sdk.joinRoom(gameOf(sdk, hidden), options);
        onTestFinished(() => room.leave());
        return room;
      };
      const rooms = [
        await enter(released),
        await enter(today),
        await enter(released, { spectate: true }),
      ];
      const [old, recent] = rooms;
      const heard = [];
      old.onEffect("added", { confirm: (_, total) => heard.push(total) });
      old.on("end", ({ result }) => heard.push(result));
      recent.setInput({ add: true, x: 1 });
      await until(() => heard.length);
      sockets[0].terminate();
      await until(() => old.stats.reconnects);
      old.send("add", 10);
      await until(() => rooms.every((room) => room.confirmed.state.total === 11));
      recent.send("end", "over");
      await until(() => rooms.every((room) => room.status === "closed"));
      expect([old.playerId, heard]).toEqual([1, [1, "over"]]);
      for (const room of rooms) expect([room.error, room.stats.desyncs]).toEqual([null, 0]);
    },
  );

  test.each(MODES)(
    "meets a party, a large payload, a throw, a ban and idleMs in %s",
    async (_, hidden) => {
      const released = await import(`data:text/javascript;base64,${code}`);
      const payload = Array.from({ length: 20_000 }, (_, i) => i);
      const server = await serve(gameOf(today, hidden), {
        port: 0,
        queues: { casual: { payload } },
        idleMs: 1500,
        log() {},
      });
      onTestFinished(() => server.close());
      const options = { url: server.url, WebSocket };
      const party = { id: "friends", size: 2 };
      const queue = () => quickMatch(gameOf(today, hidden), { ...options, queue: "casual", party });
      const [recent, friend] = await Promise.all([queue(), queue()]);
      const playing = setInterval(() => friend.setInput({ x: Math.random() }), 50);
      onTestFinished(() => clearInterval(playing));
      const enter = (more) =>
        released.joinRoom(gameOf(released, hidden), { ...options, roomId: recent.id, ...more });
      const [old, watcher] = await Promise.all([enter(), enter({ spectate: true })]);
      onTestFinished(() => {
        for (const room of [recent, friend, old, watcher]) room.leave();
      });
      old.on("error", () => {});
      old.send("add", -1);
      old.send("add", 10);
      await until(() => [old, watcher].every((room) => room.confirmed.state.total === 10));
      expect([old.predicted.state.tiles, old.stats.desyncs]).toEqual([payload.length, 0]);

      await server.kick(recent.id, { playerId: old.playerId, reason: "Out.", ban: true });
      await expect(enter({ resume: old.resumeKey })).rejects.toMatchObject({ code: "banned" });
      clearInterval(playing);
      await until(() => old.error && watcher.error);
      expect([old.error.code, old.error.message, watcher.error.code]).toEqual([
        "kicked",
        "Out.",
        "idle",
      ]);
      expect(old.stats.reconnects + watcher.stats.reconnects).toBe(0);
    },
  );
});
