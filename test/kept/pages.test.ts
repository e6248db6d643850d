// A page built with each release, playing against today's server.
import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { serve } from "../../src/hosts/node.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { joinRoom } from "../../src/page/index.ts";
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
    setup: () => ({ players: new Map(), noise: 0, total: 0 }),
    onJoin: (state, { id }) => state.players.set(id, { x: 0 }),
    onLeave: (state, { id }) => state.players.delete(id),
    onCommand(state, _, { name, data }, ctx) {
      if (name === "end") ctx.end(data);
      else state.total += data;
    },
    step(state, ctx) {
      for (const { id, input } of ctx.players) {
        state.players.get(id).x += input.x;
        if (input.add) ctx.emit("added", ++state.total);
      }
      state.noise = Math.sin(state.noise + Math.random());
    },
  });
  const rules = { visibleTo: (state) => state, effectVisibleTo: () => true, precision: 0.01 };
  return hidden ? stateMode(game, rules) : game;
}

describe.each(readdirSync("test/kept/pages"))("the page of %s", (file) => {
  const code = gunzipSync(readFileSync(`test/kept/pages/${file}`)).toString("base64");

  test.each([
    ["the default mode", false],
    ["state mode", true],
  ])("plays beside today's in %s, reconnects, and sees the end", async (_, hidden) => {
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
  });
});
