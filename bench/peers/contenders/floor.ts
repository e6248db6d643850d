// The least that each job can cost: the game's own steps, and no library.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { WebSocket, WebSocketServer } from "ws";
import { digest, loadDigest } from "../../../src/base/digest.ts";
import { microsecondsOf, type Netcode, type Trial } from "../contender.ts";
import { FlatWorld } from "../flat-world.ts";
import {
  FRAME_MS,
  makeEntities,
  makePlayers,
  PLAYERS,
  ROLLBACK_FRAMES,
  steerer,
  stepObjects,
} from "../workload.ts";

await loadDigest();

/** One copy and the steps. */
export const rollback: Trial = async (entities) => {
  const [confirmed, predicted] = [new FlatWorld(entities), new FlatWorld(entities)];
  const steerers = Array.from({ length: PLAYERS }, (_, player) => steerer(player));
  return () => {
    const directions = steerers.map((steer) => steer());
    // The world moves on, or the processor would learn one rollback's branches by heart.
    confirmed.step(directions);
    return microsecondsOf(() => {
      predicted.bytes.set(confirmed.bytes);
      for (let i = 0; i < ROLLBACK_FRAMES; i++) predicted.step(directions);
    });
  };
};

/** Steps over plain objects, with no copy. */
const objectSteps =
  (steps: number): Trial =>
  async (count) => {
    const [players, entities] = [makePlayers(), makeEntities(count)];
    return () =>
      microsecondsOf(() => {
        for (let i = 0; i < steps; i++) stepObjects(entities, players);
      });
  };

export const rollbackSteps = objectSteps(ROLLBACK_FRAMES);
/** One on each of three machines. */
export const matchSteps = objectSteps(3);

/** An encoder written for this one shape, into a buffer that is reused, and the same XXH64. */
export const hash: Trial = async (count) => {
  const [players, entities] = [makePlayers(), makeEntities(count)];
  const lanes = new Float64Array(2 * PLAYERS + 5 * count);
  function encode(): Float64Array {
    let at = 0;
    for (const { x, y } of players) {
      lanes[at++] = x;
      lanes[at++] = y;
    }
    for (const { x, y, vx, vy, hp } of entities) {
      lanes[at++] = x;
      lanes[at++] = y;
      lanes[at++] = vx;
      lanes[at++] = vy;
      lanes[at++] = hp;
    }
    return lanes;
  }
  return () => microsecondsOf(() => digest(encode()));
};

/** Bare sockets. Each frame goes out as its number, its hash and the inputs that changed. */
export const sockets: Netcode = {
  async serve(entities) {
    const world = new FlatWorld(entities);
    const directions = new Uint8Array(PLAYERS);
    const changes: number[] = [];
    const server = new WebSocketServer({ port: 0, host: "127.0.0.1" });
    server.on("connection", (socket) => {
      const slot = server.clients.size - 1;
      socket.on("message", (data: Buffer) => {
        directions[slot] = data[2] as number;
        changes.push((slot << 2) | (data[2] as number));
      });
    });

    const startMs = performance.now();
    let frame = 0;
    function tick(): void {
      world.step(directions);
      const message = Buffer.allocUnsafe(6 + changes.length);
      message.writeUInt16LE(++frame & 0xffff, 0);
      message.writeUInt32LE(digest(world.bytes) >>> 0, 2);
      message.set(changes.splice(0), 6);
      for (const socket of server.clients) socket.send(message);
      const waitMs = startMs + (frame + 1) * FRAME_MS - performance.now();
      setTimeout(tick, Math.max(1, Math.ceil(waitMs)));
    }
    tick();
    await once(server, "listening");
    return { url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`, frame: () => frame };
  },

  async join(url) {
    const socket = new WebSocket(url);
    let frame = 0;
    socket.on("message", (data: Buffer) => {
      frame = data.readUInt16LE(0);
    });
    await once(socket, "message");
    return (direction) => socket.send(Uint8Array.of(frame, frame >> 8, direction));
  },
};
