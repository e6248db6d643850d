import type { Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import WebSocket from "ws";
import { joinRoom } from "../src/page/index.ts";
import { BEAT_MS } from "../src/protocol/limits.ts";
import { sleeper } from "../test/support/sleeper.ts";
import { startWorkerd } from "../test/support/workerd.ts";
import { type Benchmark, count, printTable } from "./benchmark.ts";

/** A beat, its answer and the acknowledgement of that: three IPv4 and TCP headers, and two TLS records. */
const HEADER_BYTES_PER_BEAT = 3 * 52 + 2 * 22;
const SETTLE_MS = 3000;

export default {
  summary: "What a sleeping match costs its pages and its Durable Object, on workerd.",
  options: { minutes: { value: "COUNT", help: "How long it sleeps. Default: 60." } },
  async run(options) {
    const minutes = count(options, "minutes", 60, 1440);
    const define = { CONFIG: "{}" };
    const server = await startWorkerd("test/hosts/fixture/sleep/worker.ts", { define } as never);
    const sockets: Socket[] = [];
    class Counted extends WebSocket {
      constructor(url: string) {
        super(url);
        this.once("upgrade", ({ socket }) => sockets.push(socket));
      }
    }
    const join = () => joinRoom(sleeper, { url: server.url, roomId: "bench", WebSocket: Counted });
    const rooms = [await join(), await join()] as const;
    const read = () => ({
      bytes: sockets.reduce((sum, it) => sum + it.bytesRead + it.bytesWritten, 0) / rooms.length,
      loads: server.lines.filter((line: string) => line.includes('"name":"bench"')).length,
    });
    await pause(SETTLE_MS);
    const before = read();
    await pause(minutes * 60_000);
    const after = read();
    const movedAtMs = performance.now();
    await rooms[0].request("say" as never, 1 as never);
    const moveMs = performance.now() - movedAtMs;
    await pause(SETTLE_MS);
    const hourly = ((after.bytes - before.bytes) * 60) / minutes;
    printTable(`Two pages of a match that slept for ${minutes} minutes`, [
      {
        "bytes a page and hour": Math.round(hourly),
        "with TCP and TLS": Math.round(hourly + (3_600_000 / BEAT_MS) * HEADER_BYTES_PER_BEAT),
        "loads while asleep": after.loads - before.loads,
        "loads for the next move": read().loads - after.loads,
        "ms to store it": Math.round(moveMs),
        reconnects: sockets.length - rooms.length,
      },
    ]);
    for (const room of rooms) room.leave();
    await server.close();
  },
} satisfies Benchmark;
