// One process of a cluster, with the probe game, queues, and a backend that prints what it is told.
import process from "node:process";
import { Hono } from "hono";
import { postgres } from "../../src/hosts/postgres/index.ts";
import { gameWith } from "../hosts/fixture/server.ts";
import { authorizeByToken, QUEUES } from "../lobby/game.ts";

const { cluster, game, older, stalls, options } = JSON.parse(process.env.CONFIG);
const { serve } = await (globalThis.Bun
  ? import("../../src/hosts/bun.ts")
  : globalThis.Deno
    ? import("../../src/hosts/deno.ts")
    : import("../../src/hosts/node.ts"));

const told = (event) => (it) => {
  console.log(JSON.stringify({ event, roomId: it.roomId, key: it.key, data: it.data }));
  return stalls ? new Promise(() => {}) : undefined;
};

const server = await serve(gameWith(game), {
  port: 0,
  cluster: postgres(cluster),
  olderGames: older && [gameWith(older)],
  queues: { ...QUEUES, casual: {} },
  authorize: (access) => (access.token ? authorizeByToken(access) : true),
  authorizeAdmin: ({ token }) => token === "root",
  onEffect: { tapped: told("on_effect") },
  onEnd: told("on_end"),
  mount: (routes, { rooms }) =>
    new Hono().get("/own", (c) => c.json(rooms().map(({ id }) => id))).route("/", routes),
  ...options,
});
console.log(`listening ${server.url}`);
