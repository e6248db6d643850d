// The two processes of `crowd-joins` that do the work: the server, and the crowd.
import { setTimeout as sleep } from "node:timers/promises";
import { TICK_RATE } from "../../examples/blobs/rules/world.ts";
import { Run } from "../../src/cli/load/run.ts";
import { scriptOf } from "../../src/cli/load/script.ts";
import { serve as serveOnNode } from "../../src/hosts/node.ts";
import { prepare } from "../../src/sim/game.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { answer } from "../child-process.ts";
import { type Case, ROOM_ID, roomOptionsOf } from "./cases.ts";
import { gameOf } from "./games.ts";
import { handOf, INPUT_MS } from "./hand.ts";

const SCRIPT_STEPS = 400;
const RETURN_WITHIN_MS = 60_000;

function threadMs(): number {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

/** By the CPU that the server's thread takes from one frame to the next. */
const lateness = { fromFrame: Infinity, atMs: 0, ms: 0, worstMs: 0 };

function frameBegins(frame: number): void {
  const nowMs = threadMs();
  if (frame > lateness.fromFrame) {
    lateness.ms = Math.max(0, lateness.ms + nowMs - lateness.atMs - 1000 / TICK_RATE);
    lateness.worstMs = Math.max(lateness.worstMs, lateness.ms);
  }
  lateness.atMs = nowMs;
}

async function serve(it: Case, port: number, dataDir: string): Promise<string> {
  const game = gameOf(it);
  const timed: Game = {
    ...game,
    step(state, ctx) {
      frameBegins(ctx.frame);
      game.step(state, ctx);
    },
  };
  const server = await serveOnNode(timed, {
    ...roomOptionsOf(it),
    port,
    hostname: "127.0.0.1",
    dataDir,
    log(entry) {
      // No one is waiting for a frame while the room is made or opened.
      if (entry.event === "created") lateness.fromFrame = 1;
      if (entry.event === "restored") lateness.fromFrame = entry.frame + 1;
    },
  });
  return server.url;
}

let run: Run;

/** Resolves when all have the state. */
async function arrive(it: Case, url: string, count: number, withinMs: number): Promise<void> {
  const game = gameOf(it);
  await prepare(game);
  const players = Array.from({ length: count }, (_, player) => {
    const hand = handOf(player);
    const steps = Array.from({ length: SCRIPT_STEPS }, (_, step) => ({
      input: hand(step * INPUT_MS),
      waitMs: INPUT_MS,
    }));
    return { json: "{}", script: scriptOf(game, steps, "the hand") };
  });
  const joinsPerSecond = (1000 * count) / withinMs;
  run = new Run({ url, game, players, joinsPerSecond, place: () => ROOM_ID });
  await run.ramped;
  while (run.joining) await sleep(10);
  checkNoOneIsOut();
}

/** Resolves when all are back in their seats. */
async function comeBack(): Promise<void> {
  const untilMs = performance.now() + RETURN_WITHIN_MS;
  while (!run.crowd.members.every(({ plays }) => plays)) {
    if (performance.now() > untilMs) throw new Error(`${run.crowd.away.size} did not come back.`);
    await sleep(10);
  }
  checkNoOneIsOut();
}

function checkNoOneIsOut(): void {
  const { refusals, drops } = run.crowd.tally;
  for (const { first } of [...refusals.byCode.values(), ...drops.byCode.values()]) throw first;
}

const calls = { serve, worstLatenessMs: () => lateness.worstMs, arrive, comeBack };

export type Calls = typeof calls;

answer(calls);
