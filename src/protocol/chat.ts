// What both ends know of a game's `messages`. "Chat" tells them from the messages of the wire.
import { TokenBucket } from "../base/token-bucket.ts";

/** Where a message stands among those of a room. */
export interface ChatPosition {
  /** Differs each time that the room is loaded, since messages are in memory only. */
  readonly series: number;
  /** Rises within a series, with gaps. */
  readonly index: number;
}

/** A message on its way to pages. */
export interface ChatLine extends ChatPosition {
  readonly name: string;
  /** Its data. */
  readonly json: string;
  /** Null from the server. */
  readonly playerId: number | null;
}

/** A message on its way to the room. */
export interface ChatPost {
  /** Counts up in each page, so that the room can tell one that is sent again. */
  readonly seq: number;
  readonly name: string;
  readonly json: string;
  /** If it is sent again: how long ago it was first sent. */
  readonly ageMs?: number;
}

/**
 * - `sent`: the room has passed it on to those who may see it.
 * - `refused`: by the game or the server's `onMessage`. No one got it.
 * - `rate_limited`: the player or the room has sent too many. No one got it.
 * - `lost`: the room did not answer, and will not. It may have been passed on.
 */
export type MessageOutcome = "sent" | "refused" | "rate_limited" | "lost";

export interface ChatAnswer {
  readonly seq: number;
  readonly outcome: MessageOutcome;
}

/** How long a message waits for a page that is not connected, on its way up and on its way down. */
export const CHAT_KEPT_MS = 60_000;
/** One player's messages that may wait for their answer. */
export const MAX_UNANSWERED_CHAT = 10;

const CHAT_PER_SECOND = 2;
const CHAT_BURST_MS = 5000;
const CHAT_UNIT_LENGTH = 512;

/** What a message counts as against a rate. */
export const chatCost = (json: string): number => Math.ceil(json.length / CHAT_UNIT_LENGTH) || 1;

/** One player's rate. The room gives it slack, since a link may bunch what a page had spaced. */
export const chatAllowance = (slack = 1): TokenBucket =>
  new TokenBucket(CHAT_PER_SECOND / 1000, slack * CHAT_BURST_MS);
