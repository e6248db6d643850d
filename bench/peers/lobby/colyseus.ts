// `joinOrCreate` with the default driver and presence, which keep everything in the process.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Client, matchMaker, Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { Client as Sdk } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { MAX_PLAYERS, type Matchmaker, TICK_RATE } from "./matchmaker.ts";

const Player = schema({ x: t.float32(), y: t.float32() }, "Player");
const State = schema({ players: t.map(Player) }, "State");

class Match extends Room {
  override maxClients = MAX_PLAYERS;
  readonly #state = new State();

  override onCreate(): void {
    this.state = this.#state;
    this.setFixedTimestep(() => {
      for (const player of this.#state.players.values()) player.x++;
    }, TICK_RATE);
  }

  override onJoin({ sessionId }: Client): void {
    this.#state.players.set(sessionId, new Player({ x: 0, y: 0 }));
  }
}

/** It has no timers, so that ten thousand of them cost nothing but their place in the matchmaker. */
class Still extends Room {
  /** A reservation cannot be given back, so there are seats for all. */
  override maxClients = 1e6;

  override onCreate(): void {
    this.autoDispose = false;
    this.patchRate = 1e9;
  }
}

async function serve(): Promise<string> {
  const http = createServer();
  const transport = new WebSocketTransport({ server: http });
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server.define("match", Match);
  server.define("still", Still);
  await Promise.all([once(http, "listening"), server.listen(0, "127.0.0.1", 4096)]);
  return `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
}

async function join(url: string): Promise<string> {
  const room = await new Sdk(url).joinOrCreate("match");
  await new Promise((resolve) => room.onStateChange.once(resolve));
  room.onLeave((code) => {
    throw new Error(`A client fell out, with the code ${code}.`);
  });
  room.connection.events.onmessage = () => {};
  return room.roomId;
}

async function withOpenRooms(count: number): Promise<() => Promise<void>> {
  await serve();
  for (let i = 0; i < count; i++) await matchMaker.createRoom("still", {});
  return async () => void (await matchMaker.joinOrCreate("still", {}));
}

export default { serve, join, withOpenRooms } satisfies Matchmaker;
