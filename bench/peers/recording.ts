// One client's side of a real match, kept so that the client can be measured with a process to
// itself, as it has in a browser.

import { Link } from "../../src/base/link/link.ts";
import { Processor, VirtualTime } from "../../src/base/virtual-time.ts";
import type { Client } from "../../src/client-sdk/client.ts";
import { type Platform, startClient } from "../../src/client-sdk/driver.ts";
import { createClientMode } from "../../src/modes/client.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { VirtualSocket } from "../../src/testing/socket.ts";
import { VirtualWorld } from "../../src/testing/world.ts";
import { FRAME_MS, PLAYERS, seeded, steerer } from "./workload.ts";

/** With its safety margin, this puts a client eight frames past the last one that it has. */
const RTT_MS = 115;

/** What arrived, and when. The entry without bytes is the socket's opening. */
export type Recording = readonly { readonly atMs: number; readonly bytes?: Uint8Array }[];

export function steer(
  time: VirtualTime,
  room: { setInput(input: object): void },
  player: number,
): void {
  const next = steerer(player);
  const everyFrame = (): void => {
    room.setInput({ direction: next() });
    time.after(FRAME_MS, everyFrame);
  };
  everyFrame();
}

function startPlayer(game: Game, time: VirtualTime, connect: Platform["connect"]): Client {
  const client = startClient(game, createClientMode, {}, "0".repeat(32), {
    now: () => time.nowMs,
    random: seeded("client").next,
    setTimer: (run, delayMs) => time.after(delayMs, run),
    connect,
  });
  steer(time, client, 0);
  return client;
}

/** Runs a real room and eight real clients on a virtual network, until `frames` after all are in. */
export function record(game: Game, frames: number): Recording {
  const world = new VirtualWorld(game, {}, []);
  const { time, server } = world;
  const recording: Recording[number][] = [];
  const link = new Link(time, seeded("link"), { rttMs: RTT_MS });
  const client = startPlayer(
    game,
    time,
    (events) =>
      new VirtualSocket(link, server, new Processor(time), {
        ...events,
        opened(token) {
          recording.push({ atMs: time.nowMs });
          events.opened(token);
        },
        received(bytes) {
          recording.push({ atMs: time.nowMs, bytes });
          events.received(bytes);
        },
      }),
  );
  for (let player = 1; player < PLAYERS; player++) {
    const { room } = world.join({ play: false, maxPredictionFrames: 0, link: { rttMs: RTT_MS } });
    steer(time, room, player);
  }
  while (client.status === "reconnecting") world.run(FRAME_MS);
  world.run(frames * FRAME_MS);
  return recording;
}

/** Plays it to a new client. Yields each message once the client is in, for the caller to deliver. */
export function* play(game: Game, recording: Recording): Generator<[Client, deliver: () => void]> {
  const time = new VirtualTime();
  let socket!: Parameters<Platform["connect"]>[0];
  const client = startPlayer(game, time, (events) => {
    socket = events;
    return { send() {}, close() {} };
  });
  for (const { atMs, bytes } of recording) {
    time.runUntil(atMs);
    if (!bytes) socket.opened(undefined);
    else if (client.status === "connected") yield [client, () => socket.received(bytes)];
    else socket.received(bytes);
  }
}
