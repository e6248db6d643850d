// What a player does: the mouse never rests, and they split about every four seconds.
import type { Input } from "../../examples/blobs/rules/world.ts";

/** How often `throttle` lets a moving mouse through. */
export const INPUT_MS = 100;
const SPLIT_MS = 4000;
const GOLDEN = 0.618034;

/** Returns a function that gives the input at a time since the join. No two players are in step. */
export function handOf(player: number): (ms: number) => Input {
  const phase = (player * GOLDEN) % 1;
  // Two are due at once, so that a short run has as many cells as a long one.
  let splits = -2;
  return (ms) => {
    const split = splits < Math.floor(ms / SPLIT_MS + phase);
    if (split) splits++;
    const turns = phase + ms / (player % 2 ? 20_000 : -20_000) + Math.sin(ms / 700 + player) / 8;
    return { aim: 2 * Math.PI * (turns - Math.round(turns)), split };
  };
}

/** Calls `send` with a player's input as often as a page would send it, in real time. */
export function play(player: number, send: (input: Input) => void): void {
  const hand = handOf(player);
  let ms = 0;
  const next = (): void => {
    ms += INPUT_MS;
    send(hand(ms));
  };
  setTimeout(() => setInterval(next, INPUT_MS), (player * 37) % INPUT_MS);
}
