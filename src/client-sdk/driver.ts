import { aBoolean, anInteger, anObject, optional, type Rule } from "../base/validate.ts";
import { aDelay } from "../sim/game.ts";
import type { Game } from "../sim/game-types.ts";
import type { ClientSocket, Connect } from "../stream/transport.ts";
import { Client } from "./client.ts";
import type { CreateClientMode } from "./mode.ts";
import type { ClientOptions, PlayOptions } from "./types.ts";

/** A clock, a timer and sockets: real ones in `joinRoom`, virtual ones in `simulate`. */
export interface Platform {
  now(): number;
  random(): number;
  /** Returns a function that cancels the timer. */
  setTimer(run: () => void, delayMs: number): () => void;
  readonly connect: Connect;
}

export const playOptionRules = ({
  tickRate,
  sharedClock,
}: Game): Record<keyof PlayOptions, Rule> => ({
  data: optional(anObject),
  spectate: optional(aBoolean),
  inputDelayFrames: optional(
    sharedClock ? ["left out, since game.sharedClock sets it", () => false] : aDelay(tickRate),
  ),
  maxPredictionFrames: optional(anInteger(0, 4 * tickRate)),
  predictionBudgetMs: optional(anInteger(1)),
});

/** Runs a client on a platform, until it closes. */
export function startClient(
  game: Game,
  createMode: CreateClientMode,
  options: ClientOptions,
  resumeKey: string,
  platform: Platform,
): Client {
  let socket: ClientSocket | undefined;
  let cancelTimer: (() => void) | undefined;
  let timerAtMs = Infinity;
  let lastMs = platform.now();
  let elapsedMs = 0;

  /** From zero, and never backwards, whatever is done to the platform's clock. */
  function now(): number {
    const readingMs = platform.now();
    elapsedMs += Math.max(0, readingMs - lastMs);
    lastMs = readingMs;
    return elapsedMs;
  }

  function arm(): void {
    const { deadlineMs } = client;
    if (deadlineMs === timerAtMs) return;
    cancelTimer?.();
    timerAtMs = deadlineMs;
    if (deadlineMs === Infinity) return;
    cancelTimer = platform.setTimer(
      () => {
        timerAtMs = NaN;
        client.tick(now());
        arm();
      },
      Math.max(1, Math.ceil(deadlineMs - now())),
    );
  }

  const client: Client = new Client(game, createMode, options, resumeKey, {
    now,
    random: platform.random,
    deadlineMoved: arm,
    send: (bytes) => socket?.send(bytes),
    stats: () => socket?.stats,
    connect(route) {
      // A socket that was given up may still speak, and is not heard.
      const heard =
        <T>(handle: (event: T, nowMs: number) => void) =>
        (event: T): void => {
          if (socket !== mine) return;
          handle.call(client, event, now());
          arm();
        };
      const mine: ClientSocket = platform.connect(
        {
          opened: heard(client.opened),
          received: heard(client.receive),
          lost: heard(client.lost),
        },
        route,
      );
      socket = mine;
    },
    disconnect() {
      socket?.close();
      socket = undefined;
    },
  });
  client.on("status", arm);
  client.tick(now());
  arm();
  return client;
}
