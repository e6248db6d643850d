// The arena on Colyseus, as a process for bench/load. The arena's own rules make the frames, with no
// hash, record or storage. What a page would draw is copied into the schema once for each patch,
// which costs less than changing the schema on every frame.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Client, matchMaker, Room, Server } from "@colyseus/core";
import { type MapSchema, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import arena from "../../../examples/arena/game.ts";
import type { State } from "../../../examples/arena/rules/types.ts";
import { Reader } from "../../../src/base/bytes.ts";
import { readPatch } from "../../../src/protocol/record-codec.ts";
import { parseConstants } from "../../../src/sim/constants.ts";
import { prepare } from "../../../src/sim/game.ts";
import type { Game } from "../../../src/sim/game-types.ts";
import { applyPatch, type Values } from "../../../src/sim/input/layout.ts";
import { checkpointOf } from "../../../src/sim/math/random.ts";
import { emptyRecord, recordInput } from "../../../src/sim/record.ts";
import { Simulation } from "../../../src/sim/simulation.ts";
import type { Point } from "../workload.ts";

const game = arena as unknown as Game;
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
    const { layout } = game;
    const simulation = new Simulation(game, parseConstants(game, "null"));
    simulation.setup(checkpointOf(this.roomId));
    const drawn = new Drawn();
    const inputs = new Map<number, Values>();
    const slots = new Map<Client, number>();
    let record = emptyRecord();
    this.state = drawn;

    this.onJoin = (client) => {
      record.joins.push({ slot: slots.size, id: slots.size + 1, json: "{}" });
      slots.set(client, slots.size);
    };
    this.onMessageBytes(0, (client: Client, bytes: Uint8Array) => {
      const values = applyPatch(layout.neutral, readPatch(new Reader(bytes)));
      inputs.set(slots.get(client) as number, values);
    });
    this.setFixedTimestep(() => {
      for (const member of simulation.roster) {
        const values = inputs.get(member.player.slot);
        if (values) recordInput(record, layout, member, values);
      }
      inputs.clear();
      simulation.step(record);
      record = emptyRecord();
    }, game.tickRate);
    this.onBeforePatch = () => {
      const { ships, shots, pickups } = simulation.state as State;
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

await prepare(game);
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
