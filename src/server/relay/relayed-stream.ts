import { malformed } from "../../base/bytes.ts";
import {
  ASLEEP,
  type ChunkType,
  type Downstream,
  decodeDownstream,
  ERROR,
  encodeChunk,
  FRAMES,
  HINT,
  PAYLOAD,
  SNAPSHOT,
  WELCOME,
  type Welcome,
} from "../../protocol/downstream.ts";
import { unpack } from "../../protocol/packing.ts";
import { snapshotFrame } from "../../protocol/snapshot.ts";
import { FanOut } from "../../stream/fan-out.ts";
import { HintQueue } from "../../stream/hints.ts";
import { type Chunks, type Keyframe, type KeyframeSource, sizeOf } from "../../stream/keyframe.ts";
import type { Payload } from "../../stream/payload.ts";
import type { Peer } from "../../stream/peer.ts";

/** A newcomer re-runs up to this much of the match, after each relay on the way. */
const KEYFRAME_MS = 10_000;

/** As upstream compressed them. */
const chunksOf = (packed: readonly Uint8Array[], type: ChunkType): Chunks => ({
  chunks: packed.map((chunk, i) => encodeChunk(packed.length - 1 - i, chunk, type)),
  count: packed.length,
});

/**
 * Reads a room's stream as one spectator, and fans it out to many: a recent keyframe and the frames
 * after it. It reads no state and does no I/O.
 */
export class RelayedStream {
  /** Everyone who watches, welcomed or still waiting for the stream to begin. */
  readonly spectators = new Set<Peer>();
  readonly #hints = new HintQueue();
  #welcome: Welcome | undefined;
  #payload: Payload | undefined;
  /** Made when the first keyframe has come. */
  #fanOut: FanOut | undefined;
  #keyframe!: Keyframe;
  #chunks: Uint8Array[] = [];
  /** The last frame that upstream sent. A fresh snapshot may take it back, to send some again. */
  #position = 0;
  #renewAtMs = Infinity;
  /** While the room says that the match sleeps: the match's time, less this machine's. */
  #sleepOffsetMs: number | undefined;

  get frame(): number {
    return this.#fanOut?.frame ?? 0;
  }

  /** Whether the relay has caught up with its own welcome, and so can welcome others. */
  get live(): boolean {
    return !!this.#fanOut && !!this.#welcome && this.frame >= this.#welcome.frame;
  }

  get asleep(): boolean {
    return this.#sleepOffsetMs !== undefined;
  }

  /** True once, when it is time to ask upstream for a newer snapshot. */
  shouldRenew(nowMs: number): boolean {
    if (nowMs < this.#renewAtMs) return false;
    this.#renewAtMs = Infinity;
    return true;
  }

  /** @throws the room's error, or `bad_message`. */
  receive(bytes: Uint8Array, nowMs: number): void {
    const wasLive = this.live;
    this.#handle(decodeDownstream(bytes), nowMs);
    if (!wasLive) for (const peer of this.spectators) this.add(peer, nowMs);
    this.#fanOut?.send(nowMs);
    this.#sendHints(nowMs);
  }

  add(peer: Peer, nowMs: number): void {
    this.spectators.add(peer);
    if (!this.live) return;
    this.#fanOut?.add(peer, { ...(this.#welcome as Welcome), payload: this.#payload }, nowMs);
    this.#sendHints(nowMs);
  }

  remove(peer: Peer): void {
    this.spectators.delete(peer);
    this.#fanOut?.followers.delete(peer);
  }

  acknowledge(peer: Peer, frame: number): void {
    this.#fanOut?.followers.get(peer)?.acknowledge(frame);
  }

  sendSnapshot(peer: Peer, nowMs: number): void {
    this.#fanOut?.sendSnapshot(peer, nowMs);
  }

  #sendHints(nowMs: number): void {
    if (this.#fanOut) this.#hints.send(this.#fanOut.followers, this.frame, nowMs);
  }

  /** Passes on that the match sleeps, to a spectator who has all of it. */
  restIfAsleep(peer: Peer, nowMs: number): void {
    if (this.#sleepOffsetMs === undefined || !peer.mayRest) return;
    if (this.#fanOut?.isCaughtUp(peer)) peer.rest(nowMs + this.#sleepOffsetMs, nowMs);
  }

  #handle(message: Downstream, nowMs: number): void {
    if (message.type === ERROR) throw message.error;
    if (message.type === WELCOME) this.#welcome = message.welcome;
    if (message.type === HINT && message.hint) this.#hints.post(message.hint, this.frame);
    // The room has judged and delayed it, for all spectators alike.
    if (message.type === HINT && message.line) this.#hints.chat.post(message.line, nowMs);
    if (message.type === ASLEEP) {
      this.#sleepOffsetMs = message.timeMs - nowMs;
      for (const peer of this.spectators) this.restIfAsleep(peer, nowMs);
    }
    if (message.type === FRAMES) {
      this.#sleepOffsetMs = undefined;
      for (const frame of message.frames) {
        if (++this.#position > this.frame) this.#fanOut?.append(frame);
      }
    }
    if (message.type === PAYLOAD) {
      this.#chunks.push(message.chunk);
      if (!message.chunksLeft) this.#keepPayload(this.#chunks.splice(0));
    }
    if (message.type === SNAPSHOT) {
      this.#chunks.push(message.chunk);
      if (!message.chunksLeft) this.#keepKeyframe(this.#chunks.splice(0), nowMs);
    }
  }

  #keepPayload(packed: Uint8Array[]): void {
    const id = this.#welcome?.payloadId ?? malformed("a payload that no welcome named");
    const chunks = chunksOf(packed, PAYLOAD);
    this.#payload = { id, chunks: () => chunks };
  }

  #keepKeyframe(packed: Uint8Array[], nowMs: number): void {
    const { tickRate } = this.#welcome ?? malformed("a snapshot before the welcome");
    const frame = snapshotFrame(unpack(packed[0] as Uint8Array));
    this.#keyframe = { frame, ...chunksOf(packed, SNAPSHOT) };
    this.#position = frame;
    this.#renewAtMs = nowMs + KEYFRAME_MS;
    const keyframes: KeyframeSource = {
      current: () => this.#keyframe,
      size: () => sizeOf(this.#keyframe),
      pinnedFrame: () => this.#keyframe.frame,
    };
    this.#fanOut ??= new FanOut({ tickRate, frame, keyframes });
  }
}
