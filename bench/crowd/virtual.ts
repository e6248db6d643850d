// The room and a client in virtual time, where a busy machine changes nothing of what they do.
// The room's run records what one client receives, which another process then plays to a client.
import { type State, TICK_RATE } from "../../examples/blobs/rules/world.ts";
import { VirtualTime } from "../../src/base/virtual-time.ts";
import type { Client } from "../../src/client-sdk/client.ts";
import { type Platform, startClient } from "../../src/client-sdk/driver.ts";
import type { PlayOptions } from "../../src/client-sdk/types.ts";
import { createClientMode } from "../../src/modes/client.ts";
import { prepare } from "../../src/sim/game.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { VirtualWorld } from "../../src/testing/world.ts";
import { BlendByHand } from "./blend-by-hand.ts";
import { type Case, RTT_MS, type Run, roomOptionsOf } from "./cases.ts";
import { gameOf } from "./games.ts";
import { handOf, INPUT_MS } from "./hand.ts";
import { cpuMs, growth, type RoomTotals } from "./meter.ts";
import { Sender } from "./sender.ts";

const DRAW_MS = 1000 / 60;
const JOIN_EVERY_MS = 2;
/** The measured client joins last, and late enough for lag compensation to have all its history. */
const CLIENT_JOINS_AT_MS = 1500;
const RTT_FRAMES = (RTT_MS * TICK_RATE) / 1000;

/** What arrived, and when. The entry without bytes is the socket's opening. */
export type Recording = { readonly atMs: number; readonly bytes?: Uint8Array }[];

type After = (delayMs: number, run: () => void) => () => void;

function repeat(after: After, periodMs: number, run: () => void): void {
  after(periodMs, () => {
    run();
    repeat(after, periodMs, run);
  });
}

/** A real client, whose player moves the mouse before each draw. */
function startPage(
  game: Game,
  time: VirtualTime,
  { after, connect }: { after: After; connect: Platform["connect"] },
  options: PlayOptions,
  draw?: (client: Client) => void,
): Client {
  const startMs = time.nowMs;
  const client = startClient(game, createClientMode, options, "0".repeat(32), {
    now: () => time.nowMs,
    random: () => 0.5,
    setTimer: (run, delayMs) => after(delayMs, run),
    connect,
  });
  const hand = handOf(0);
  repeat(after, DRAW_MS, () => {
    const ms = time.nowMs - startMs;
    if (client.status !== "connected") return;
    client.setInput(hand(ms));
    // As `view` would, so that a page which draws sends what one that does not sent.
    if (ms >= client.deadlineMs) client.tick(ms);
    draw?.(client);
  });
  return client;
}

function checkHealth({ status, error, stats }: Client): void {
  if (status === "connected" && !stats.desyncs && !stats.reconnects) return;
  throw error ?? new Error("The measured client fell out.");
}

export async function runRoom(it: Case, run: Run, hasClient: boolean) {
  const game = gameOf(it);
  await prepare(game);
  const world = new VirtualWorld(game, { room: roomOptionsOf(it) }, []);
  const { time, server } = world;
  const totals = { down: 0, up: 0, clientMs: 0 };

  /** Returns a function that sends to the room. */
  function connect(receive?: (bytes: Uint8Array) => void): (bytes: Uint8Array) => void {
    const handlers = server.accept({
      send(bytes) {
        totals.down += bytes.length;
        receive?.(bytes);
      },
      close(_, reason) {
        throw new Error(`The room closed a socket: ${reason}`);
      },
      unsentBytes: () => 0,
    });
    return (bytes) => {
      totals.up += bytes.length;
      handlers?.received(bytes);
    };
  }

  for (let player = hasClient ? 1 : 0; player < run.players; player++) {
    let isWelcome = false;
    const send = connect(() => {
      isWelcome = true;
    });
    const [sender, hand] = [new Sender(game, player, run.players, send), handOf(player)];
    const startMs = time.nowMs;
    time.after((player * 37) % INPUT_MS, () =>
      repeat(time.after.bind(time), INPUT_MS, () => {
        if (!isWelcome) return;
        const { frame } = server.lastCommit;
        sender.input(hand(time.nowMs - startMs), frame + 1, Math.max(0, frame - RTT_FRAMES));
      }),
    );
    world.run(JOIN_EVERY_MS);
  }
  time.runUntil(CLIENT_JOINS_AT_MS);

  const recording: Recording = [];
  const after: After = (delayMs, event) =>
    time.after(delayMs, () => {
      const startMs = cpuMs();
      event();
      totals.clientMs += cpuMs() - startMs;
    });
  const connectClient: Platform["connect"] = (events) => {
    const send = connect((bytes) =>
      after(RTT_MS / 2, () => {
        recording.push({ atMs: time.nowMs, bytes });
        events.received(bytes);
      }),
    );
    after(RTT_MS, () => {
      recording.push({ atMs: time.nowMs });
      events.opened(undefined);
    });
    return { send: (bytes) => void time.after(RTT_MS / 2, () => send(bytes)), close() {} };
  };
  const client =
    hasClient &&
    startPage(game, time, { after, connect: connectClient }, { maxPredictionFrames: 0 });

  world.run(run.warmUpMs);
  const grown = await growth(
    () => ({ ...totals, cpuMs: cpuMs() - totals.clientMs, frames: server.lastCommit.frame }),
    () => world.run(run.forMs),
    run.profile && `${run.profile}-room.cpuprofile`,
  );
  if (client) checkHealth(client);
  const { names, cells } = Reflect.get(server.lastCommit, "simulation").state as State;
  const room: RoomTotals = { ...grown, players: names.size, cells: cells.size };
  return { room, recording };
}

export async function runClient(it: Case, run: Run, recording: Recording) {
  const totals = { draws: 0, viewMs: 0, stepMs: 0, depth: 0, drawnCells: 0 };
  const rules = gameOf(it);
  const game: Game = {
    ...rules,
    step(state, ctx) {
      const startMs = performance.now();
      rules.step(state, ctx);
      totals.stepMs += performance.now() - startMs;
    },
  };
  await prepare(game);
  const time = new VirtualTime();
  time.runUntil(CLIENT_JOINS_AT_MS);
  const connect: Platform["connect"] = (events) => {
    for (const { atMs, bytes } of recording) {
      time.at(atMs, () => (bytes ? events.received(bytes) : events.opened(undefined)));
    }
    return { send() {}, close() {} };
  };
  // Only during the warm-up, so that its garbage is no part of the client's figure.
  let byHand: BlendByHand | undefined = new BlendByHand();
  const client = startPage(game, time, { after: time.after.bind(time), connect }, {}, (page) => {
    // A rollback that is due runs here, and is not counted as the view's.
    totals.depth += page.predicted.frame - page.confirmed.frame;
    // By the clock, since asking for the CPU time takes as long as drawing dozens of cells.
    const startMs = performance.now();
    totals.drawnCells += (page.view() as State).cells.size;
    totals.viewMs += performance.now() - startMs;
    totals.draws++;
    byHand?.draw(page.confirmed.state as State, page.predicted.state as State);
  });
  let joinBytes = 0;
  client.on("status", () => {
    joinBytes ||= client.stats.bytesReceived;
  });
  time.runUntil(time.nowMs + run.warmUpMs / 2);
  byHand = new BlendByHand();
  time.runUntil(time.nowMs + run.warmUpMs / 2);
  const byHandMs = byHand.msPerCell;
  byHand = undefined;
  const grown = await growth(
    () => ({ ...totals, cpuMs: cpuMs(), rollbacks: client.stats.rollbacks }),
    () => time.runUntil(time.nowMs + run.forMs),
    run.profile && `${run.profile}-client.cpuprofile`,
  );
  checkHealth(client);
  return { ...grown, joinBytes, byHandMs };
}
