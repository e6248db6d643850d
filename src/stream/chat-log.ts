import type { Bytes } from "../base/bytes.ts";
import { CHAT_KEPT_MS, type ChatLine, type ChatPosition } from "../protocol/chat.ts";
import { encodeChatLine } from "../protocol/downstream.ts";
import type { Follower } from "./follower.ts";

interface Entry extends ChatPosition {
  readonly bytes: Bytes;
  readonly atMs: number;
  /** Null: a spectator. */
  isFor(playerId: number | null): boolean;
}

/**
 * The last minute of the game's messages, in a room or a relay. Each follower has a place in it, so
 * one that lags or reconnects gets them late, but in order and once. The rates of senders bound it.
 * It goes by time alone, since a match may be making no frames.
 */
export class ChatLog {
  readonly #delayMs: number;
  readonly #entries: Entry[] = [];
  /** Places count from the first entry that there ever was. */
  #expired = 0;
  readonly #places = new WeakMap<Follower, number>();
  /** When the next entry that a connected spectator waits for has served its delay. */
  deadlineMs = Infinity;

  /** `delayMs` is how far behind spectators are held. */
  constructor(delayMs: number) {
    this.#delayMs = delayMs;
  }

  get isEmpty(): boolean {
    return !this.#entries.length;
  }

  post(line: ChatLine, nowMs: number, isFor: Entry["isFor"] = () => true): void {
    const { series, index } = line;
    this.#entries.push({ series, index, bytes: encodeChatLine(line), atMs: nowMs, isFor });
  }

  send(followers: Iterable<Follower>, nowMs: number): void {
    const oldestMs = nowMs - CHAT_KEPT_MS - this.#delayMs;
    for (; (this.#entries[0]?.atMs ?? Infinity) < oldestMs; this.#expired++) this.#entries.shift();
    this.deadlineMs = Infinity;
    for (const follower of followers) this.#tell(follower, nowMs);
  }

  #tell(follower: Follower, nowMs: number): void {
    const { peer, playerId } = follower;
    const heard = peer.hello?.heard;
    const wasHeard = ({ series, index }: Entry): boolean =>
      series === heard?.series && index <= heard.index;
    const place = this.#places.get(follower);
    let next =
      place === undefined
        ? this.#entries.findLastIndex(wasHeard) + 1
        : Math.max(0, place - this.#expired);
    for (; next < this.#entries.length; next++) {
      const entry = this.#entries[next] as Entry;
      // A relay that has just started may still be learning what the page heard from another.
      if (wasHeard(entry) || !entry.isFor(playerId)) continue;
      const dueMs = entry.atMs + (playerId === null ? this.#delayMs : 0);
      if (dueMs > nowMs) this.deadlineMs = Math.min(this.deadlineMs, dueMs);
      if (dueMs > nowMs || !follower.keepsUp) break;
      peer.send(entry.bytes);
    }
    this.#places.set(follower, next + this.#expired);
  }
}
