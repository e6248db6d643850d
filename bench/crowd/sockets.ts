// The room as users run it, with `serve` on loopback, and its players in another process.
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { type State, TICK_RATE } from "../../examples/blobs/rules/world.ts";
import { RawSocket } from "../../src/cli/load/raw-socket.ts";
import { serve as serveOnNode } from "../../src/hosts/node.ts";
import { joinRoom } from "../../src/page/index.ts";
import { socketUrl } from "../../src/protocol/url.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { ROOM_ID as roomId } from "./cases.ts";
import { play } from "./hand.ts";
import { meterServer } from "./meter.ts";
import { Sender } from "./sender.ts";

const FRAME_MS = 1000 / TICK_RATE;
const JOINS_AT_ONCE = 20;
/** A real client's input arrives about this long before its frame is made. */
const SPARE_MS = 10;

const held = { frames: 0, players: 0, cells: 0 };
export const measureServer = meterServer(() => held);

export function serve(game: Game, roomOptions: object = {}) {
  const counted: Game = {
    ...game,
    step(state, ctx) {
      game.step(state, ctx);
      const { names, cells } = state as State;
      Object.assign(held, { frames: ctx.frame, players: names.size, cells: cells.size });
    },
  };
  const options = { ...roomOptions, port: 0, hostname: "127.0.0.1", log() {} };
  return serveOnNode(counted, { ...options, dataDir: false });
}

/** One real client that does not predict tells the room's frame. The rest decode nothing. */
export async function fill(game: Game, url: string, players: number): Promise<void> {
  const room = await joinRoom(game, { url, roomId, WebSocket, maxPredictionFrames: 0 });
  let newest = { frame: room.confirmed.frame, atMs: performance.now() };
  room.on("confirmed", ({ frame }) => {
    newest = { frame, atMs: performance.now() };
  });
  play(0, (input) => room.setInput(input));

  async function join(player: number): Promise<void> {
    let sender: Sender | undefined;
    let [isWelcome, plays] = [false, false];
    const socket = new RawSocket(socketUrl(url, roomId), {
      opened() {
        sender = new Sender(game, player, players, (bytes) => socket.send(bytes));
      },
      received() {
        isWelcome = true;
        socket.paused = plays;
      },
      lost({ message }) {
        throw new Error(`A player fell out: ${message}`);
      },
    });
    const batchEnd = Math.min(players, (Math.floor(player / JOINS_AT_ONCE) + 1) * JOINS_AT_ONCE);
    while (!isWelcome || (room.confirmed.state as State).names.size < batchEnd) await sleep(10);
    plays = true;
    play(player, (input) => {
      const ahead = Math.ceil((performance.now() - newest.atMs + SPARE_MS) / FRAME_MS);
      const frame = newest.frame + Math.min(ahead, game.mode.name === "state" ? 3 : 2);
      if (sender?.input(input, frame, newest.frame)) socket.paused = false;
    });
  }

  const joins = [];
  for (let player = 1; player < players; player++) {
    joins.push(join(player));
    if ((player + 1) % JOINS_AT_ONCE === 0) await Promise.all(joins);
  }
  await Promise.all(joins);
}
