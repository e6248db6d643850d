// The arena on Colyseus, as a process for bench/load. The arena's own rules make the frames, with no
// hash, record or storage. What a page would draw is copied into the schema once for each patch,
// which costs less than changing the schema on every frame.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Client, matchMaker, Room, Server } from "@colyseus/core";
import { type MapSchema, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import type { State } from "../../../examples/arena/rules/types.ts";
import { BareArena, game } from "../../load/bare-arena.ts";
import type { Point } from "../workload.ts";

const point = () => ({ x: t.float32(), y: t.float32() });
const Dot = schema(point(), "Dot");
const Ship = schema({ ...point(), aim: t.float32(), health: t.uint8(), score: t.uint16() }, "Ship");
const Drawn = schema({ ships: t.map(Ship), shots: t.map(Dot), pickups: t.map(Dot) }, "Drawn");

function mirror<From extends Point & { id: number }, To extends Point>(
  items: Iterable<From>,
  into: MapSchema<To>,
  Type: new () => To,
  copyRest?: (from: From, to: To) => void,
): void {
  const keys = new Set<string>();
  for (const item of items) {
    const key = `${item.id}`;
    const to = into.get(key) ?? new Type();
    to.x = item.x;
    to.y = item.y;
    copyRest?.(item, to);
    if (!into.has(key)) into.set(key, to);
    keys.add(key);
  }
  if (into.size > keys.size) for (const key of into.keys()) if (!keys.has(key)) into.delete(key);
}

class Arena extends Room {
  override maxClients = game.maxPlayers;

  override onCreate(): void {
    const arena = new BareArena(this.roomId);
    const drawn = new Drawn();
    const slots = new Map<Client, number>();
    this.state = drawn;

    this.onJoin = (client) => void slots.set(client, arena.join());
    this.onMessageBytes(0, (client: Client, bytes: Uint8Array) =>
      arena.input(slots.get(client) as number, bytes),
    );
    this.setFixedTimestep(() => arena.step(), game.tickRate);
    this.onBeforePatch = () => {
      const { ships, shots, pickups } = arena.simulation.state as State;
      mirror(ships.values(), drawn.ships, Ship, (from, to) => {
        to.aim = from.aim;
        to.health = from.health;
        to.score = from.score;
      });
      mirror(shots, drawn.shots, Dot);
      mirror(pickups, drawn.pickups, Dot);
    };
  }
}

const http = createServer();
const transport = new WebSocketTransport({ server: http });
const { PORT = 0, REDIS_URL } = process.env;
const cluster = REDIS_URL && {
  presence: new (await import("@colyseus/redis-presence")).RedisPresence(REDIS_URL),
  driver: new (await import("@colyseus/redis-driver")).RedisDriver(REDIS_URL),
  publicAddress: `127.0.0.1:${PORT}`,
  // Its own choice goes by counts that are a second old, and would give a burst of rooms to one process.
  selectProcessIdToCreateRoom: async () => matchMaker.processId,
};
const server = new Server({ transport, greet: false, gracefullyShutdown: false, ...cluster });
server.define("arena", Arena);
await Promise.all([once(http, "listening"), server.listen(Number(PORT), "127.0.0.1")]);
console.log(`listening http://127.0.0.1:${(http.address() as AddressInfo).port}`);
