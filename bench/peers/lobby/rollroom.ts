import { WebSocket } from "ws";
import { quickMatch } from "../../../src/page/lobby/index.ts";
import { identityOf } from "../../../src/protocol/identity.ts";
import { HEARTBEAT_MS } from "../../../src/protocol/limits.ts";
import { decodeFromQueue, encodeTicket, PLACED } from "../../../src/protocol/lobby.ts";
import { encodePing } from "../../../src/protocol/upstream.ts";
import { Limiter } from "../../../src/server/admission/limiter.ts";
import { deploymentOf } from "../../../src/server/deployment.ts";
import type { RoomCalls } from "../../../src/server/host.ts";
import { runQueue } from "../../../src/server/runner/queue.ts";
import { RoomRunner } from "../../../src/server/runner/runner.ts";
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
  return (await host.serve(game, { ...options, dataDir: false })).url;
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
    send(encodePing(frame + Math.floor((playedMs * TICK_RATE) / 1000)));
  }, HEARTBEAT_MS);
  return room.id;
}

/** The clock stands still, so the first player's reservation keeps each room open. */
async function withOpenRooms(count: number): Promise<() => Promise<void>> {
  await prepare(anyGame(game));
  const still = { env: undefined, now: () => 0, schedule: nothing };
  const storage = {
    write: nothing,
    erase: nothing,
    setAlarm: nothing,
    sync: nothing,
    readRecording: () => () => undefined,
  };
  const options = { log: nothing, queues: { casual: {} } };
  const deployment = deploymentOf<undefined>(anyGame(game), options);
  const runners = new Map<string, RoomRunner<undefined>>();
  const rooms: RoomCalls = {
    call: (id, it) => (runners.get(id) as RoomRunner<undefined>).call(it),
  };
  for (let i = 0; i < count; i++) {
    const id = crypto.randomUUID();
    runners.set(id, new RoomRunner(id, deployment, { ...still, storage }, new Map()));
    const create = { placement: { queue: "casual" } };
    const argument = { version: 1, create, release: [], reserve: [[{ key: id }]] };
    rooms.call(id, { name: "reserve", argument });
  }
  const rows = [...runners.keys()].map(
    (id) => [id, { region: "", free: MAX_PLAYERS - 1 }] as const,
  );
  const host = { ...still, rooms, limiter: new Limiter({}), store: nothing };
  const queue = runQueue(deployment, deployment.queues.get("casual"), host, rows);
  const [from, request] = [{ region: "", address: undefined }, new Request("http://bench/")];
  const identity = identityOf(anyGame(game));
  return () =>
    new Promise((resolve, reject) => {
      const send = (bytes: Uint8Array): void => {
        if (decodeFromQueue(bytes)?.type !== PLACED) reject(new Error("A player got no seat."));
        queueMicrotask(() => resolve(closed()));
      };
      const { received, closed } = queue.connect(
        { send, close: nothing, unsentBytes: () => 0 },
        from,
        request,
      );
      received(encodeTicket({ ...identity, key: crypto.randomUUID(), json: "{}" }));
    });
}

export default { serve, join, withOpenRooms } satisfies Matchmaker;
