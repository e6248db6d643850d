// The least that a server of the arena can do: read the inputs, step the rules, and send each socket
// 16 bytes for each three frames. It checks, hashes and stores nothing, and its bytes mean nothing.
// Players come and go as they do with Colyseus, so that one visitor serves for both.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { BareArena, game } from "./bare-arena.ts";

const FRAMES_PER_SEND = 3;
/** As many as share one of Rollroom's wake-ups. */
const ROOMS_PER_TIMER = 16;
const ROOM_STATE_PATCH = 15;
const UPDATE = Buffer.alloc(16, ROOM_STATE_PATCH);
const FRAMED_UPDATE = Buffer.concat([Uint8Array.of(0x82, UPDATE.length), UPDATE]);

interface Room {
  readonly id: string;
  readonly arena: BareArena;
  readonly sockets: Set<unknown>;
}

const rooms = new Map<string, Room>();
let newestGroup: Room[] = [];
let broadcast: (room: Room) => void;

function startTimer(group: Room[]): void {
  let dueMs = performance.now();
  function tick(): void {
    for (const room of group) {
      if (!rooms.has(room.id)) continue;
      for (let frame = 0; frame < FRAMES_PER_SEND; frame++) room.arena.step();
      broadcast(room);
    }
    dueMs += (1000 * FRAMES_PER_SEND) / game.tickRate;
    const goesOn = group === newestGroup || group.some(({ id }) => rooms.has(id));
    if (goesOn) setTimeout(tick, Math.ceil(dueMs - performance.now()));
  }
  tick();
}

function matchmake(path: string): string {
  const known = /joinById\/(.*)/.exec(path)?.[1];
  const roomId = known ?? crypto.randomUUID();
  if (!known) {
    const room = { id: roomId, arena: new BareArena(roomId), sockets: new Set() };
    rooms.set(roomId, room);
    if (newestGroup.length % ROOMS_PER_TIMER) newestGroup.push(room);
    else {
      newestGroup = [room];
      startTimer(newestGroup);
    }
  }
  return JSON.stringify({ processId: "floor", roomId, sessionId: "" });
}

function seat(url: string, socket: unknown) {
  const room = rooms.get(/floor\/(.*)\?/.exec(url)?.[1] ?? "") as Room;
  const slot = room.arena.join();
  room.sockets.add(socket);
  return {
    room,
    received: (bytes: Uint8Array): void => room.arena.input(slot, bytes.subarray(2)),
    closed(): void {
      room.sockets.delete(socket);
      if (!room.sockets.size) rooms.delete(room.id);
    },
  };
}

function listenOnBun(): number {
  type Socket = {
    data: { url: string; seat: ReturnType<typeof seat> };
    subscribe(id: string): void;
  };
  const server = Object(globalThis).Bun.serve({
    port: 0,
    hostname: "127.0.0.1",
    fetch: (request: Request) =>
      server.upgrade(request, { data: { url: request.url } })
        ? undefined
        : new Response(matchmake(request.url)),
    websocket: {
      open(socket: Socket) {
        socket.data.seat = seat(socket.data.url, socket);
        socket.subscribe(socket.data.seat.room.id);
      },
      message: ({ data }: Socket, bytes: Uint8Array) => data.seat.received(bytes),
      close: ({ data }: Socket) => data.seat.closed(),
    },
  });
  broadcast = ({ id }) => server.publish(id, UPDATE);
  return server.port;
}

async function listenWithWs(): Promise<number> {
  const server = createServer(({ url }, response) => response.end(matchmake(`${url}`)));
  new WebSocketServer({ server }).on("connection", (socket, request) => {
    const { received, closed } = seat(`${request.url}`, request.socket);
    socket.on("message", received).on("close", closed).on("error", closed);
  });
  broadcast = ({ sockets }) => {
    for (const stream of sockets) (stream as Duplex).write(FRAMED_UPDATE);
  };
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

const port = process.versions.bun ? listenOnBun() : await listenWithWs();
console.log(`listening http://127.0.0.1:${port}`);
