// Schema state with the slab's field widths, a fixed timestep, and the default 20 patches a second.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Client, Room, Server } from "@colyseus/core";
import { Encoder, StateView, schema, t } from "@colyseus/schema";
import { Client as Sdk } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";
import type { Netcode } from "../contender.ts";
import {
  makeEntities,
  makePlayers,
  moveObject,
  PLAYERS,
  type Point,
  sees,
  stepObjects,
  TICK_RATE,
} from "../workload.ts";

const Player = schema({ x: t.float32(), y: t.float32() }, "Player");
const Entity = schema(
  { x: t.float32(), y: t.float32(), vx: t.float32(), vy: t.float32(), hp: t.uint8() },
  "Entity",
);
const State = schema({ players: t.array(Player), entities: t.array(Entity) }, "State");
const FilteredState = schema(
  { players: t.array(Player), entities: t.map(Entity).view() },
  "FilteredState",
);

/** Tells a view of the entities that have come into sight or left it. `shown` is cheaper to ask. */
function refresh(view: StateView, shown: Uint8Array, playerX: number, entities: Point[]): void {
  for (let i = 0; i < entities.length; i++) {
    const entity = entities[i] as InstanceType<typeof Entity>;
    const visible = +sees(playerX, entity.x);
    if (visible === shown[i]) continue;
    shown[i] = visible;
    if (visible) view.add(entity);
    else view.remove(entity);
  }
}

const colyseus = (filters: boolean): Netcode => ({
  async serve(count) {
    // As its warning advises for a large state.
    Encoder.BUFFER_SIZE = 16_384 + 64 * count;
    let frame = 0;

    class Workload extends Room {
      override maxClients = PLAYERS;

      override onCreate(): void {
        const players = makePlayers().map((player) => new Player(player));
        const entities = makeEntities(count).map((entity) => new Entity(entity));
        const directions = players.map(() => 0);
        const state = filters ? new FilteredState() : new State();
        for (const player of players) state.players.push(player);
        for (const [i, entity] of entities.entries()) {
          if ("push" in state.entities) state.entities.push(entity);
          else state.entities.set(`${i}`, entity);
        }
        if (filters) {
          const shown = players.map(() => new Uint8Array(count));
          this.onJoin = (client) => {
            client.view = new StateView();
          };
          this.onBeforePatch = () =>
            this.clients.forEach(({ view }, i) => {
              if (view) refresh(view, shown[i] as Uint8Array, (players[i] as Point).x, entities);
            });
        }
        this.state = state;
        this.onMessage(0, (client: Client, direction: number) => {
          directions[this.clients.indexOf(client)] = direction;
        });
        // Over plain arrays of the same instances, which is faster than through the schema's own.
        this.setFixedTimestep(() => {
          for (const [i, player] of players.entries()) moveObject(player, directions[i] as number);
          stepObjects(entities, players);
          frame++;
        }, TICK_RATE);
      }
    }

    const http = createServer();
    const transport = new WebSocketTransport({ server: http });
    const server = new Server({ transport, greet: false, gracefullyShutdown: false });
    server.define("workload", Workload);
    await Promise.all([once(http, "listening"), server.listen(0, "127.0.0.1")]);
    return { url: `http://127.0.0.1:${(http.address() as AddressInfo).port}`, frame: () => frame };
  },

  async join(url, _, idle) {
    const room = await new Sdk(url).joinOrCreate("workload");
    room.onLeave((code) => {
      throw new Error(`A client fell out, with the code ${code}.`);
    });
    if (idle) room.connection.events.onmessage = () => {};
    else await new Promise((resolve) => room.onStateChange.once(resolve));
    return (direction) => room.send(0, direction);
  },
});

export const sockets = colyseus(false);
export const filtered = colyseus(true);
