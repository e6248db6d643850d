import type { Welcome } from "../protocol/downstream.ts";
import { framesIn } from "../protocol/limits.ts";
import type { CommittedFrame } from "../protocol/record-codec.ts";
import { Follower } from "./follower.ts";
import { FrameLog } from "./frame-log.ts";
import type { Keyframe, KeyframeSource } from "./keyframe.ts";
import { HISTORY_MS } from "./limits.ts";
import type { Payload } from "./payload.ts";
import type { Peer } from "./peer.ts";

/** Re-running this much of a match costs a client less than a snapshot does, whatever its size. */
const SHORT_GAP_MS = 2000;
/** Keyframes are kept for delayed spectators: this many within the delay, but at least this far apart. */
const KEYFRAMES_PER_DELAY = 4;
const MIN_KEYFRAME_MS = 5000;

/** A welcome, less what the stream decides: where the follower starts, and how. */
export interface Greeting<P = Payload | undefined>
  extends Omit<Welcome, "frame" | "snapshot" | "payloadId"> {
  readonly payload: P;
}

export interface FanOutOptions {
  readonly tickRate: number;
  /** The stream starts after this frame. */
  readonly frame: number;
  readonly keyframes: KeyframeSource;
  /** How far behind the newest frame spectators are held. Default: 0. */
  readonly spectatorDelayMs?: number;
  /** How much of the stream is kept for followers who reconnect. */
  readonly historyMs?: number;
}

/**
 * One stream of frames, sent to any number of followers. Each starts from a keyframe, or from the
 * last frame that it holds, and catches up from the log. Nothing here reads a frame, so one
 * class serves a room in either mode, and a relay.
 */
export class FanOut {
  readonly followers = new Map<Peer, Follower>();
  readonly #tickRate: number;
  readonly #log: FrameLog;
  readonly #keyframes: KeyframeSource;
  readonly #delayFrames: number;
  readonly #historyFrames: number;
  /** For delayed spectators, oldest first: the newest keyframe that they may see, and all after. */
  readonly #delayed: Keyframe[] = [];
  /** A ring of the newest frame on each of the last ticks. A tick with no frame counts for the delay too. */
  readonly #newestByTick: number[];
  #ticks = 0;

  constructor(options: FanOutOptions) {
    const { tickRate, frame, keyframes, spectatorDelayMs = 0, historyMs = HISTORY_MS } = options;
    this.#tickRate = tickRate;
    this.#log = new FrameLog(frame);
    this.#keyframes = keyframes;
    this.#delayFrames = this.#frames(spectatorDelayMs);
    this.#historyFrames = this.#frames(historyMs);
    this.#newestByTick = [frame];
    this.#keepDelayedKeyframe();
  }

  /** The newest frame in the stream. */
  get frame(): number {
    return this.#log.newest;
  }

  /** Whether anyone may yet be sent the next frame. */
  get watched(): boolean {
    return !!(this.followers.size || this.#delayFrames) || this.#keyframes.pinnedFrame() < Infinity;
  }

  append(frame: CommittedFrame): void {
    this.#log.append(frame);
    this.idle();
    this.#keepDelayedKeyframe();
  }

  /** A tick has passed, though the match has ended or sleeps. */
  idle(): void {
    if (!this.#delayFrames) return;
    this.#newestByTick[++this.#ticks % (this.#delayFrames + 1)] = this.frame;
  }

  /** False for a spectator while the delay still covers all that the stream holds. */
  canAdd(peer: Peer): boolean {
    return !peer.spectates || (this.#delayed[0]?.frame ?? 0) <= this.#newestFor(peer);
  }

  /** Welcomes `peer`, and catches it up: from the frame that its hello names, or a keyframe. */
  add(peer: Peer, { payload, ...greeting }: Greeting, nowMs: number): Follower {
    const frame = this.#newestFor(peer);
    const held = peer.hello?.epoch === greeting.epoch ? peer.hello.frame : undefined;
    const payloadId = payload?.id;
    const lacking = payloadId === peer.hello?.payloadId ? undefined : payload;
    const snapshot = held === undefined || !!lacking || !this.#logIsCheaper(held, frame);
    // Before the welcome, since taking a snapshot runs game code, which may throw.
    const start = snapshot ? this.#keyframeToJoin(peer) : held;
    const follower = new Follower(peer, { ...greeting, payloadId, frame, snapshot });
    this.followers.set(peer, follower);
    if (typeof start === "number") follower.startAfter(start);
    else follower.startFrom(start, nowMs, lacking?.chunks());
    follower.follow(this.#log, frame, nowMs);
    return follower;
  }

  /** Starts a follower over from a keyframe, or closes it if it has not read the last. */
  sendSnapshot(peer: Peer, nowMs: number): void {
    const follower = this.followers.get(peer);
    if (!follower) return;
    // Frames that wait for their batch go first, so that a relay's log has no gap.
    follower.follow(this.#log, this.#newestFor(peer), nowMs);
    follower.startOver(() => this.#keyframeFor(peer), nowMs);
  }

  /** Sends each follower the frames that it lacks and may see. */
  send(nowMs: number): void {
    let kept = this.frame - this.#historyFrames - this.#delayFrames;
    for (const follower of this.followers.values()) {
      follower.follow(this.#log, this.#newestFor(follower.peer), nowMs);
      // A finished keyframe may still wait behind a payload.
      kept = Math.min(kept, follower.keyframe?.frame ?? kept);
    }
    const needed = Math.min(this.#delayed[0]?.frame ?? kept, this.#keyframes.pinnedFrame());
    this.#log.prune(Math.min(kept, needed));
  }

  /** Whether `peer` is due the newest frame, with no delay or keyframe still to wait for. */
  isCaughtUp(peer: Peer): boolean {
    const follower = this.followers.get(peer);
    return !!follower && !follower.keyframe && this.#newestFor(peer) === this.frame;
  }

  #newestFor(peer: Peer): number {
    if (!(this.#delayFrames && peer.spectates)) return this.frame;
    const tick = this.#ticks - this.#delayFrames;
    const ring = this.#newestByTick;
    return tick < 0 ? (ring[0] as number) + tick : (ring[tick % (this.#delayFrames + 1)] as number);
  }

  #keyframeFor(peer: Peer): Keyframe {
    return (peer.spectates && this.#delayed[0]) || this.#keyframes.current();
  }

  /** A repair takes the present frame instead, to compare its own with. */
  #keyframeToJoin(peer: Peer): Keyframe {
    const isDelayed = peer.spectates && this.#delayFrames;
    return (!isDelayed && this.#keyframes.recent?.()) || this.#keyframeFor(peer);
  }

  #logIsCheaper(after: number, upTo: number): boolean {
    if (after < this.#log.base || after > upTo) return false;
    if (upTo - after <= this.#frames(SHORT_GAP_MS)) return true;
    return this.#log.sizeOf(after, upTo) < this.#keyframes.size();
  }

  #keepDelayedKeyframe(): void {
    if (!this.#delayFrames) return;
    const { frame } = this;
    const spacing = Math.max(
      this.#frames(MIN_KEYFRAME_MS),
      this.#delayFrames / KEYFRAMES_PER_DELAY,
    );
    if (frame - (this.#delayed.at(-1)?.frame ?? -Infinity) >= spacing) {
      this.#delayed.push(this.#keyframes.current());
    }
    if ((this.#delayed[1]?.frame ?? Infinity) <= frame - this.#delayFrames) this.#delayed.shift();
  }

  #frames(ms: number): number {
    return framesIn(ms, this.#tickRate);
  }
}
