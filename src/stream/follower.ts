import { RollroomError } from "../base/error.ts";
import { encodeWelcome, type Welcome } from "../protocol/downstream.ts";
import { framesIn } from "../protocol/limits.ts";
import type { FrameLog } from "./frame-log.ts";
import { type Chunks, type Keyframe, sizeOf } from "./keyframe.ts";
import {
  HINT_LAG_BYTES,
  HINT_LAG_MS,
  MAX_LAG_BYTES,
  MAX_LAG_MS,
  MAX_UNSENT_BYTES,
  SNAPSHOT_BYTES_PER_MS,
} from "./limits.ts";
import type { Peer } from "./peer.ts";

/** Asking the host what waits in its buffer is a fair part of what a send costs. */
const CHECK_LAG_EVERY_MS = 100;

/**
 * A welcomed peer's place in the stream of frames. Joining, reconnecting and repair all come down
 * to setting that place; from there `follow` sends what the log has after it.
 */
export class Follower {
  readonly peer: Peer;
  /** Null for a spectator. */
  readonly playerId: number | null;
  /** Of the payload that the peer holds, once it has all that it was sent. */
  readonly payloadId: string | undefined;
  readonly #tickRate: number;
  #sentFrame = 0;
  #ackedFrame: number;
  #downloadsUntilMs = 0;
  #checkLagAtMs = 0;
  /** The keyframe that is on its way. Frames wait in the log until its last chunk has gone. */
  #keyframe: Keyframe | undefined;
  /** What is left to send of that keyframe, and of a payload before it. */
  #downloads: { readonly of: Chunks; sent: number }[] = [];
  /** The frame of the last keyframe that the peer asked for. */
  #askedFrame = 0;

  constructor(peer: Peer, welcome: Welcome) {
    this.peer = peer;
    this.playerId = welcome.playerId;
    this.payloadId = welcome.payloadId;
    this.#tickRate = welcome.tickRate;
    this.#ackedFrame = welcome.frame;
    peer.send(encodeWelcome(welcome));
  }

  get keyframe(): Keyframe | undefined {
    return this.#keyframe;
  }

  get sentFrame(): number {
    return this.#sentFrame;
  }

  /** Whether the peer's link has room for more than the match needs. */
  get keepsUp(): boolean {
    return !this.#keyframe && !this.#lags(HINT_LAG_BYTES, HINT_LAG_MS);
  }

  startAfter(frame: number): void {
    this.#sentFrame = frame;
  }

  startFrom(keyframe: Keyframe, nowMs: number, payload?: Chunks): void {
    this.peer.traffic.snapshotsSent++;
    this.#keyframe = keyframe;
    this.#downloads = [...(payload ? [payload] : []), keyframe].map((of) => ({ of, sent: 0 }));
    this.#sentFrame = keyframe.frame;
    this.sendChunks(nowMs);
  }

  /**
   * Starts over from a keyframe, at the peer's request. A client asks for one only once it has read
   * the last, so a peer that asks sooner is closed: the host would have to buffer them all.
   */
  startOver(keyframe: () => Keyframe, nowMs: number): void {
    const { peer } = this;
    if (
      this.#keyframe ||
      peer.unsentBytes > MAX_LAG_BYTES ||
      peer.reportedFrame < this.#askedFrame
    ) {
      const why = "The client asked for a snapshot before it had read the last one.";
      peer.close(new RollroomError("too_slow", why));
    } else {
      this.startFrom(keyframe(), nowMs);
      this.#askedFrame = this.#sentFrame;
    }
  }

  /** Sends what has become ready of the payload and the keyframe, in that order. */
  sendChunks(nowMs: number): void {
    if (!this.#keyframe) return;
    const bytes = this.#downloads.reduce((sum, { of }) => sum + sizeOf(of), 0);
    this.#downloadsUntilMs = nowMs + bytes / SNAPSHOT_BYTES_PER_MS;
    for (const download of this.#downloads) {
      const { chunks, count } = download.of;
      for (const chunk of chunks.slice(download.sent)) this.peer.send(chunk);
      download.sent = chunks.length;
      if (chunks.length < count) return;
    }
    this.#keyframe = undefined;
    this.#downloads = [];
  }

  acknowledge(frame: number): void {
    this.#ackedFrame = Math.max(this.#ackedFrame, Math.min(frame, this.#sentFrame));
  }

  follow(log: FrameLog, upTo: number, nowMs: number): void {
    if (this.#isTooSlow(nowMs)) {
      this.peer.close(new RollroomError("too_slow", "The client fell too far behind the room."));
    } else if (!this.#keyframe && upTo > this.#sentFrame) {
      this.peer.sendFrames(log.between(this.#sentFrame, upTo), nowMs);
      this.#sentFrame = upTo;
    }
  }

  #isTooSlow(nowMs: number): boolean {
    if (nowMs < this.#checkLagAtMs) return false;
    this.#checkLagAtMs = nowMs + CHECK_LAG_EVERY_MS;
    const downloads = this.#keyframe || nowMs < this.#downloadsUntilMs;
    return downloads
      ? this.peer.unsentBytes > MAX_UNSENT_BYTES
      : this.#lags(MAX_LAG_BYTES, MAX_LAG_MS);
  }

  /** Acknowledgements stand in for the send buffer where it cannot be seen, as on workerd. */
  #lags(bytes: number, ms: number): boolean {
    return (
      this.peer.unsentBytes > bytes ||
      this.#sentFrame - this.#ackedFrame > framesIn(ms, this.#tickRate)
    );
  }
}
