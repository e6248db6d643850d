// Four-player rooms of a game that does next to nothing, and a server with no game at all.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { WebSocket, WebSocketServer } from "ws";
import { anyGame } from "../../../src/sim/game.ts";
import { defineGame, input } from "../../../src/sim/index.ts";
import type { Netcode } from "../contender.ts";
import { FRAME_MS, TICK_RATE } from "../workload.ts";
import { rollroom } from "./rollroom-sockets.ts";

const game = defineGame({
  name: "trivial",
  version: 1,
  tickRate: TICK_RATE,
  maxPlayers: 4,
  input: { direction: input.int(0, 3) },
  setup: () => ({ sum: 0 }),
  step(state, ctx) {
    for (const { input } of ctx.players) state.sum += input.direction;
  },
});

export const rooms = rollroom(() => anyGame(game));

/** One timer sends every socket 8 bytes a frame. What comes in is read and dropped. */
export const bare: Netcode = {
  async serve() {
    const server = new WebSocketServer({ port: 0, host: "127.0.0.1" });
    const message = Buffer.alloc(8);
    const startMs = performance.now();
    let frame = 0;
    function tick(): void {
      for (const socket of server.clients) socket.send(message);
      const waitMs = startMs + ++frame * FRAME_MS - performance.now();
      setTimeout(tick, Math.max(1, Math.ceil(waitMs)));
    }
    tick();
    await once(server, "listening");
    return { url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`, frame: () => frame };
  },

  async join(url) {
    const socket = new WebSocket(url);
    await once(socket, "message");
    return (direction) => socket.send(Uint8Array.of(direction));
  },
};

const withoutInput = (netcode: Netcode): Netcode => ({
  ...netcode,
  join: (...args) => netcode.join(...args).then(() => () => {}),
});

export const stillRooms = withoutInput(rooms);
export const stillBare = withoutInput(bare);
