import type { Bytes } from "../base/bytes.ts";
import type { Welcome } from "../protocol/downstream.ts";
import type { Follower } from "../stream/follower.ts";
import type { Peer } from "../stream/peer.ts";

export type Greeting = Omit<Welcome, "frame" | "snapshot">;

/** How a match reaches those who follow it: `Broadcast` sends records, and `Views` states. */
export interface Audience {
  followerOf(peer: Peer): Follower | undefined;
  /** False for a spectator while the delay still covers all that the room holds. */
  canStart(peer: Peer): boolean;
  start(peer: Peer, greeting: Greeting): void;
  /** Starts a follower over from a snapshot. */
  restart(peer: Peer): void;
  remove(peer: Peer): void;
  /** A frame was committed. */
  append(frame: Bytes): void;
  /** A tick after the end of the match. */
  idle(): void;
  /** Compresses this tick's slice of any snapshots, and passes it to those who wait for it. */
  pack(): void;
  /** `head` is the frame that the clock has reached. */
  send(head: number): void;
  /** Whether `peer` was sent the last frame. */
  hasAll(peer: Peer): boolean;
}
