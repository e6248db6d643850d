import type { Bytes } from "../base/bytes.ts";
import { framesIn } from "../protocol/limits.ts";
import type { RoomContext } from "../room/context.ts";
import { LOG_MS } from "../room/limits.ts";
import type { Audience, Greeting } from "../room/mode.ts";
import { Follower } from "./follower.ts";
import { FrameLog } from "./frame-log.ts";
import { Compressor, type Keyframe, sizeOf } from "./keyframe.ts";
import type { Peer } from "./peer.ts";

/** Re-running this much of a match costs a client less than a snapshot does, whatever its size. */
const SHORT_GAP_MS = 2000;
const MIN_KEYFRAME_MS = 5000;
const KEYFRAMES_PER_DELAY = 4;

export const isSpectator = (peer: Peer): boolean => peer.hello?.role === "spectator";

/** Gets committed frames to those who follow the match: players now, spectators after a delay. */
export class Broadcast implements Audience {
  readonly #followers = new Map<Peer, Follower>();
  readonly #room: RoomContext;
  readonly #log: FrameLog;
  readonly #compressor: Compressor;
  readonly #takeSnapshot: () => Bytes;
  readonly #delayFrames: number;
  #latest: Keyframe | undefined;
  /** For delayed spectators, oldest first: the newest one that they may see, and all after it. */
  readonly #delayed: Keyframe[] = [];
  /** Ticks since the last frame. They let the delay run out after the match has ended. */
  #idleFrames = 0;

  constructor(room: RoomContext, frame: number, takeSnapshot: () => Bytes) {
    this.#room = room;
    this.#log = new FrameLog(frame);
    this.#compressor = new Compressor(room.game.tickRate);
    this.#takeSnapshot = takeSnapshot;
    this.#delayFrames = this.#frames(room.settings.spectatorDelayMs);
    this.#keepDelayedKeyframe();
  }

  /** Whether anyone may yet be sent the next frame. */
  get watched(): boolean {
    return !!(this.#followers.size || this.#delayFrames || this.#compressor.current);
  }

  followerOf(peer: Peer): Follower | undefined {
    return this.#followers.get(peer);
  }

  remove(peer: Peer): void {
    this.#followers.delete(peer);
  }

  hasAll(peer: Peer): boolean {
    const follower = this.#followers.get(peer);
    return !!follower && !follower.keyframe && this.#horizonOf(peer) === this.#log.head;
  }

  canStart(peer: Peer): boolean {
    return !isSpectator(peer) || (this.#delayed[0]?.frame ?? 0) <= this.#horizonOf(peer);
  }

  append(frame: Bytes): void {
    this.#log.append(frame);
    this.#keepDelayedKeyframe();
  }

  idle(): void {
    this.#idleFrames++;
  }

  start(peer: Peer, welcome: Greeting): void {
    const frame = this.#horizonOf(peer);
    const held = peer.hello?.epoch === welcome.epoch ? peer.hello.frame : undefined;
    const snapshot = held === undefined || !this.#logIsCheaper(held, frame);
    const follower = new Follower(peer, { ...welcome, frame, snapshot });
    this.#followers.set(peer, follower);
    if (snapshot) this.#sendSnapshot(follower);
    else follower.startAfter(held);
    follower.follow(this.#log, frame, this.#room.clock.nowMs);
  }

  restart(peer: Peer): void {
    const follower = this.#followers.get(peer);
    if (!follower || follower.keyframe) return;
    // Frames that wait for their batch go first, so that a relay's log has no gap.
    follower.follow(this.#log, this.#horizonOf(peer), this.#room.clock.nowMs);
    this.#sendSnapshot(follower);
  }

  #sendSnapshot(follower: Follower): void {
    const delayed = isSpectator(follower.peer) ? this.#delayed[0] : undefined;
    this.#room.figures.snapshotsSent++;
    // All who ask while a large keyframe is being made share it, so that none queue up behind it.
    const keyframe = delayed ?? this.#compressor.current ?? this.#keyframe();
    follower.startFrom(keyframe, this.#room.clock.nowMs);
  }

  pack(): void {
    this.#compressor.tick();
    for (const follower of this.#followers.values()) follower.sendChunks(this.#room.clock.nowMs);
  }

  send(): void {
    for (const [peer, follower] of this.#followers) {
      follower.follow(this.#log, this.#horizonOf(peer), this.#room.clock.nowMs);
    }
    const kept = this.#log.head - this.#frames(LOG_MS) - this.#delayFrames;
    const needed = Math.min(
      this.#delayed[0]?.frame ?? kept,
      this.#compressor.current?.frame ?? kept,
    );
    this.#log.prune(Math.min(kept, needed));
  }

  /** The newest frame that `peer` may see. */
  #horizonOf(peer: Peer): number {
    const delay = isSpectator(peer) ? Math.max(0, this.#delayFrames - this.#idleFrames) : 0;
    return this.#log.head - delay;
  }

  #logIsCheaper(after: number, upTo: number): boolean {
    if (after < this.#log.base || after > upTo) return false;
    if (upTo - after <= this.#frames(SHORT_GAP_MS)) return true;
    return this.#log.between(after, upTo).length < sizeOf(this.#latest ?? this.#keyframe());
  }

  #keyframe(): Keyframe {
    const frame = this.#log.head;
    if (this.#latest?.frame !== frame) {
      this.#latest = this.#compressor.add(frame, this.#takeSnapshot());
    }
    return this.#latest;
  }

  #keepDelayedKeyframe(): void {
    if (!this.#delayFrames) return;
    const { head } = this.#log;
    const spacing = Math.max(
      this.#frames(MIN_KEYFRAME_MS),
      this.#delayFrames / KEYFRAMES_PER_DELAY,
    );
    if (head - (this.#delayed.at(-1)?.frame ?? -Infinity) >= spacing) {
      this.#delayed.push(this.#keyframe());
    }
    if ((this.#delayed[1]?.frame ?? Infinity) <= head - this.#delayFrames) this.#delayed.shift();
  }

  #frames(ms: number): number {
    return framesIn(ms, this.#room.game.tickRate);
  }
}
