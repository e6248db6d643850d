// Rollroom's client, on its own.
import { getHeapSpaceStatistics } from "node:v8";
import { prepare } from "../../../src/sim/game.ts";
import type { Game } from "../../../src/sim/game-types.ts";
import { plain } from "../../../src/sim/index.ts";
import { VirtualWorld } from "../../../src/testing/world.ts";
import { microsecondsOf, type Trial } from "../contender.ts";
import { plainGame, slabGame } from "../games.ts";
import { play, record, steer } from "../recording.ts";
import {
  FRAME_MS,
  makeEntities,
  makePlayers,
  ROLLBACK_FRAMES,
  TICK_RATE,
  TURNS_PER_SECOND,
} from "../workload.ts";

type Meter = (operation: () => void) => number;
type GameOf = (entities: number) => Game;

const compiledGame: GameOf = (entities) => ({
  ...plainGame(entities),
  store: plain({ compile: true }),
});

/**
 * Meters all that a client does from the arrival of a frame that it guessed wrong until it has a
 * state to draw: it decodes the frame, runs it on the confirmed state, checks the hash, copies the
 * state, and runs the seven frames after it again.
 */
async function rollbacks(gameOf: GameOf, entities: number, meter: Meter): Promise<() => number> {
  const game = gameOf(entities);
  await prepare(game);
  // Small worlds go through more frames in the time.
  const recording = record(game, Math.max(30, 60_000 / entities));

  function* costs(): Generator<number, never> {
    for (;;) {
      let found = false;
      for (const [client, deliver] of play(game, recording)) {
        client.view();
        const from = client.confirmed.frame;
        const before = client.stats.rollbacks;
        const cost = meter(() => {
          deliver();
          client.view();
        });
        const { rollbacks, desyncs } = client.stats;
        if (desyncs) throw new Error("The client desynced.");
        if (rollbacks === before || client.predicted.frame - from !== ROLLBACK_FRAMES) continue;
        found = true;
        yield cost;
      }
      if (!found) throw new Error("The client makes no 8-frame rollbacks.");
    }
  }
  const samples = costs();
  return () => samples.next().value;
}

/** New objects and buffers go here, and only a collection frees any. */
function youngBytes(): number {
  const young = getHeapSpaceStatistics().filter((space) => space.space_name.startsWith("new_"));
  return young.reduce(
    (sum, space) => sum + space.space_used_size,
    process.memoryUsage().arrayBuffers,
  );
}

function growthDuring(operation: () => void): number {
  // With nothing left to collect, no collection comes in between.
  bytesAlive();
  const before = youngBytes();
  operation();
  const bytes = youngBytes() - before;
  if (bytes < 0) throw new Error("A collection spoilt the count of allocated bytes.");
  return bytes;
}

/** Reading the heap's statistics allocates some 4 kB itself. */
const bytesAllocatedBy: Meter = (operation) => growthDuring(operation) - growthDuring(() => {});

function bytesAlive(): number {
  // The second collection waits for the buffers that the first one freed.
  globalThis.gc?.();
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** In kB, with the recording, which holds one compressed snapshot. */
async function memoryOf(gameOf: GameOf, entities: number): Promise<() => number> {
  const before = bytesAlive();
  const rollBack = await rollbacks(gameOf, entities, microsecondsOf);
  return () => {
    rollBack();
    return (bytesAlive() - before) / 1000;
  };
}

export const slabRollback: Trial = (n) => rollbacks(slabGame, n, microsecondsOf);
export const plainRollback: Trial = (n) => rollbacks(plainGame, n, microsecondsOf);
export const compiledRollback: Trial = (n) => rollbacks(compiledGame, n, microsecondsOf);
export const slabGarbage: Trial = (n) => rollbacks(slabGame, n, bytesAllocatedBy);
export const slabMemory: Trial = (n) => memoryOf(slabGame, n);
export const plainMemory: Trial = (n) => memoryOf(plainGame, n);

async function hashes(game: Game, entities: number): Promise<() => number> {
  await prepare(game);
  const state = { players: makePlayers(), entities: makeEntities(entities) };
  return () => microsecondsOf(() => game.store.hash(state));
}

export const plainHash: Trial = (n) => hashes(plainGame(n), n);
export const compiledHash: Trial = (n) => hashes(compiledGame(n), n);

/** A room and two clients in virtual time. A sample is a whole turn of each, so it has its rollbacks. */
async function match(game: Game): Promise<() => number> {
  await prepare(game);
  const world = new VirtualWorld(game, {}, []);
  const players = [0, 1].map((player) => {
    const joined = world.join({ play: false, link: { rttMs: 100 } });
    steer(world.time, joined.room, player);
    return joined;
  });
  while (!players.every(({ joined }) => joined)) world.run(FRAME_MS);
  const frames = TICK_RATE / TURNS_PER_SECOND;
  return () => {
    if (players.some(({ room }) => room.error || room.stats.desyncs))
      throw new Error("A client fell out.");
    return microsecondsOf(() => world.run(frames * FRAME_MS)) / frames;
  };
}

export const plainMatch: Trial = (n) => match(plainGame(n));
export const compiledMatch: Trial = (n) => match(compiledGame(n));
export const emptyMatch: Trial = () => match(plainGame(0));
