// Rollroom's client, on its own.
import { getHeapSpaceStatistics } from "node:v8";
import { prepare } from "../../../src/sim/game.ts";
import type { Game } from "../../../src/sim/game-types.ts";
import { microsecondsOf, type Trial } from "../contender.ts";
import { plainGame, slabGame } from "../games.ts";
import { play, record } from "../recording.ts";
import { makeEntities, makePlayers, ROLLBACK_FRAMES } from "../workload.ts";

type Meter = (operation: () => void) => number;
type GameOf = (entities: number) => Game;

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

function bytesAllocatedBy(operation: () => void): number {
  // With nothing left to collect, no collection comes in between.
  bytesAlive();
  const before = youngBytes();
  operation();
  const bytes = youngBytes() - before;
  if (bytes < 0) throw new Error("A collection spoilt the count of allocated bytes.");
  return bytes;
}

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
export const slabGarbage: Trial = (n) => rollbacks(slabGame, n, bytesAllocatedBy);
export const slabMemory: Trial = (n) => memoryOf(slabGame, n);
export const plainMemory: Trial = (n) => memoryOf(plainGame, n);

export const plainHash: Trial = async (entities) => {
  const game = plainGame(entities);
  await prepare(game);
  const state = { players: makePlayers(), entities: makeEntities(entities) };
  return () => microsecondsOf(() => game.store.hash(state));
};
