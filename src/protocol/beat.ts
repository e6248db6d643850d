// The heartbeat of a socket whose match sleeps. It is the same byte both ways. A WebSocket may carry
// it as text, which alone Cloudflare can answer without waking a Durable Object.
import type { Bytes } from "../base/bytes.ts";
import { BEAT_MS, SILENCE_MS } from "./limits.ts";

/** Its message type. */
export const BEAT = 10;
export const BEAT_TEXT = "\n";

export const encodeBeat = (): Bytes => Uint8Array.of(BEAT);

/** A message as it goes onto a WebSocket towards the room. */
export const beatAsText = (bytes: Bytes): Bytes | string =>
  bytes.length === 1 && bytes[0] === BEAT ? BEAT_TEXT : bytes;

/** A message as it comes off any WebSocket. All other text is junk, and stays text. */
export const beatAsBytes = (data: Uint8Array | string): Uint8Array | string =>
  data === BEAT_TEXT ? encodeBeat() : data;

/** When a page or a relay beats, and when it has waited too long for the answer. */
export class Beats {
  dueAtMs: number;
  /** When the socket is given up, unless it speaks. Only a beat calls for an answer. */
  silentAtMs = Infinity;

  constructor(nowMs: number) {
    this.dueAtMs = nowMs + BEAT_MS;
  }

  heard(): void {
    this.silentAtMs = Infinity;
  }

  /** After a yes, the caller sends one. */
  isDue(nowMs: number): boolean {
    if (nowMs < this.dueAtMs) return false;
    this.dueAtMs = nowMs + BEAT_MS;
    this.silentAtMs = nowMs + SILENCE_MS;
    return true;
  }
}
