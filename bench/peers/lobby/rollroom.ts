import { WebSocket } from "ws";
import { QueueRunner } from "../../../src/matchmaking/runner.ts";
import { quickMatch } from "../../../src/page/lobby/index.ts";
import { identityOf } from "../../../src/protocol/identity.ts";
import { HEARTBEAT_MS } from "../../../src/protocol/limits.ts";
import { decodeFromQueue, encodeTicket, PLACED } from "../../../src/protocol/lobby.ts";
import { encodePing } from "../../../src/protocol/upstream.ts";
import type { Inquiry } from "../../../src/room/reservations/inquiry.ts";
import { type RoomBackend, RoomRunner } from "../../../src/server/runner/runner.ts";
import { anyGame, prepare } from "../../../src/sim/game.ts";
import { defineGame, input } from "../../../src/sim/index.ts";
import { MAX_PLAYERS, type Matchmaker, SEND_RATE, TICK_RATE } from "./matchmaker.ts";

const game = defineGame({
  name: "lobby",
  version: 1,
  tickRate: TICK_RATE,
  maxPlayers: MAX_PLAYERS,
  input: { x: input.axis() },
  setup: () => ({ players: new Map<number, { x: number; y: number }>() }),
  onJoin: (state, { id }) => void state.players.set(id, { x: 0, y: 0 }),
  step(state) {
    for (const player of state.players.values()) player.x++;
  },
});

const nothing = (): void => {};

async function serve(): Promise<string> {
  const host = await ("Bun" in globalThis
    ? import("../../../src/hosts/bun.ts")
    : import("../../../src/hosts/node.ts"));
  const options = { port: 0, queues: { casual: {} }, sendRateHz: SEND_RATE, log: nothing };
  return (await host.serve(game, options)).url;
}

/** A thousand clients cannot all simulate on one core, so each hands its socket to a heartbeat. */
async function join(url: string): Promise<string> {
  let socket!: WebSocket;
  class Noted extends WebSocket {
    constructor(address: string) {
      super(address);
      socket = this;
    }
  }
  const room = await quickMatch(game, { url, queue: "casual", WebSocket: Noted });
  const [send, { frame }, joinedAtMs] = [socket.send.bind(socket), room.confirmed, Date.now()];
  Object.assign(socket, { onmessage: null, send: nothing, close: nothing });
  room.leave();
  socket.on("close", (_, reason) => {
    throw new Error(`A client fell out: ${reason}`);
  });
  setInterval(() => {
    const playedMs = Math.max(0, Date.now() - joinedAtMs - 2 * HEARTBEAT_MS);
    send(encodePing(0, frame + Math.floor((playedMs * TICK_RATE) / 1000)));
  }, HEARTBEAT_MS);
  return room.id;
}

/** The clock stands still, so the first player's reservation keeps each room open. */
async function withOpenRooms(count: number): Promise<() => Promise<void>> {
  await prepare(anyGame(game));
  const still = { env: undefined, now: () => 0, schedule: nothing };
  const backend: RoomBackend<undefined> = {
    ...still,
    write: nothing,
    erase: nothing,
    setAlarm: nothing,
    sync: nothing,
    readRow: () => undefined,
  };
  const options = { log: nothing };
  const rooms = new Map<string, RoomRunner<undefined>>();
  const inquire = (id: string, argument: Inquiry) =>
    (rooms.get(id) as RoomRunner<undefined>).answerLobby({ name: "inquire", argument });
  for (let i = 0; i < count; i++) {
    const id = crypto.randomUUID();
    rooms.set(id, new RoomRunner(id, anyGame(game), options, backend, new Map()));
    const create = { payload: undefined, placement: { queue: "casual" } };
    inquire(id, { version: 1, create, release: [], reserve: [[{ key: id }]] });
  }
  const rows = [...rooms.keys()].map((id) => [id, { region: "", free: MAX_PLAYERS - 1 }] as const);
  const queue = new QueueRunner(
    { name: "casual" },
    anyGame(game),
    options,
    { ...still, inquire, store: nothing },
    rows,
  );
  const caller = { request: new Request("http://bench/"), region: "", address: undefined };
  const identity = identityOf(anyGame(game));
  return () =>
    new Promise((resolve, reject) => {
      const send = (bytes: Uint8Array): void => {
        if (decodeFromQueue(bytes)?.type !== PLACED) reject(new Error("A player got no seat."));
        queueMicrotask(() => resolve(closed()));
      };
      const { received, closed } = queue.connect(
        { send, close: nothing, unsentBytes: () => 0 },
        caller,
      );
      received(encodeTicket({ ...identity, key: crypto.randomUUID(), json: "{}" }));
    });
}

export default { serve, join, withOpenRooms } satisfies Matchmaker;
