// The process that runs a contender. It answers the calls of processes.ts, one at a time.
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { get } from "node:http";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { answer } from "../child-process.ts";
import type { Address, Netcode, Trial } from "./contender.ts";
import { TURNS_PER_SECOND, turner } from "./workload.ts";

/** A batch of a slow operation goes on, for up to this long, until it has this many samples. */
const SLOW_BATCH_MS = 500;
const MIN_SAMPLES = 5;
const SETTLE_MS = 300;

async function load<T>([file, name]: Address): Promise<T> {
  return (await import(new URL(`contenders/${file}.js`, import.meta.url).href))[name];
}

let sample: () => number;
let frame: () => number;
const sockets: Socket[] = [];

const calls = {
  async prepare(address: Address, entities: number): Promise<void> {
    sample = await (await load<Trial>(address))(entities);
  },

  /** The mean, so that the collections which an operation causes count against it. */
  async batch(forMs: number): Promise<number> {
    const startMs = performance.now();
    let [sum, count] = [0, 0];
    do {
      sum += sample();
      count++;
    } while (performance.now() - startMs < (count < MIN_SAMPLES ? SLOW_BATCH_MS : forMs));
    return sum / count;
  },

  async serve(address: Address, entities: number): Promise<string> {
    subscribe("net.server.socket", (event) => sockets.push((event as { socket: Socket }).socket));
    const server = await (await load<Netcode>(address)).serve(entities);
    frame = server.frame;
    return server.url;
  },

  /** A server's totals so far. Bytes are counted on its TCP sockets, alike for every contender. */
  async read() {
    const { user, system } = process.cpuUsage();
    return {
      seconds: performance.now() / 1000,
      cpuMs: (user + system) / 1000,
      frames: frame(),
      down: sockets.reduce((sum, socket) => sum + socket.bytesWritten, 0),
      up: sockets.reduce((sum, socket) => sum + socket.bytesRead, 0),
    };
  },

  async play(address: Address, url: string, entities: number, players: number): Promise<void> {
    const netcode = await load<Netcode>(address);
    for (let player = 0; player < players; player++) {
      const send = await netcode.join(url, entities, true);
      const turn = turner(player);
      const periodMs = 1000 / TURNS_PER_SECOND;
      // Spread evenly over the period, whenever each happened to get in.
      const offsetMs = (player * periodMs) / players;
      const waitMs = offsetMs + periodMs - (performance.now() % periodMs);
      setTimeout(() => setInterval(() => send(turn()), periodMs), waitMs);
    }
  },

  /** In ms, with the code loaded and never run, as on a page that has just opened. */
  async join(address: Address, url: string, entities: number): Promise<number> {
    const netcode = await load<Netcode>(address);
    // Node loads its two HTTP clients on first use, which no page waits for.
    await fetch(url).then((response) => response.arrayBuffer());
    await once(get(url, { agent: false }), "response");
    await sleep(SETTLE_MS);
    const startMs = performance.now();
    await netcode.join(url, entities, false);
    return performance.now() - startMs;
  },
};

export type Calls = typeof calls;

answer(calls);
