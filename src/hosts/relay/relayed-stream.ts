import { RollroomError } from "../../base/error.ts";
import {
  type Downstream,
  decodeDownstream,
  ERROR,
  encodeChunk,
  encodeFrame,
  FRAME,
  HINT,
  SNAPSHOT,
  WELCOME,
  type Welcome,
} from "../../protocol/downstream.ts";
import { framesIn } from "../../protocol/limits.ts";
import { unpack } from "../../protocol/packing.ts";
import { snapshotFrame } from "../../protocol/snapshot.ts";
import { LOG_MS } from "../../room/limits.ts";
import { Follower } from "../../stream/follower.ts";
import { FrameLog } from "../../stream/frame-log.ts";
import { HintBoard } from "../../stream/hints.ts";
import type { Keyframe } from "../../stream/keyframe.ts";
import type { Peer } from "../../stream/peer.ts";

/** A newcomer re-runs up to this much of the match, after each relay on the way. */
const KEYFRAME_MS = 10_000;

/**
 * One room's stream, shared by its spectators: a recent snapshot and the frames after it. It reads
 * no state and does no I/O.
 */
export class Feed {
  /** Everyone who watches; without a follower until the stream has begun. */
  readonly viewers = new Map<Peer, Follower | undefined>();
  readonly #hints = new HintBoard();
  #welcome: Welcome | undefined;
  #log: FrameLog | undefined;
  #keyframe: Keyframe | undefined;
  #chunks: Uint8Array[] = [];
  /** The last frame that upstream sent. A fresh snapshot may take it back, to send some again. */
  #position = 0;
  #renewAtMs = Infinity;

  get head(): number {
    return this.#log?.head ?? 0;
  }

  get live(): boolean {
    return !!this.#log && !!this.#welcome && this.head >= this.#welcome.frame;
  }

  /** True when it is time to ask upstream for a newer snapshot. */
  shouldRenew(nowMs: number): boolean {
    if (nowMs < this.#renewAtMs) return false;
    this.#renewAtMs = Infinity;
    return true;
  }

  /** @throws the room's error, or `bad_message`. */
  receive(bytes: Uint8Array, nowMs: number): void {
    for (const message of decodeDownstream(bytes)) this.#handle(message, nowMs);
    for (const [peer, follower] of this.viewers) {
      if (follower) follower.follow(this.#log as FrameLog, this.head, nowMs);
      else this.add(peer, nowMs);
      if (follower) this.#hints.tell(follower);
    }
    this.#hints.prune(this.head);
    const kept = this.head - framesIn(LOG_MS, this.#welcome?.tickRate ?? 0);
    this.#log?.prune(Math.min(kept, this.#keyframe?.frame ?? 0));
  }

  add(peer: Peer, nowMs: number): void {
    this.viewers.set(peer, undefined);
    if (!(this.live && this.#welcome && this.#log && this.#keyframe)) return;
    const held = peer.hello?.epoch === this.#welcome.epoch ? peer.hello.frame : -1;
    const snapshot = held < this.#log.base || held > this.head;
    const follower = new Follower(peer, { ...this.#welcome, frame: this.head, snapshot });
    this.viewers.set(peer, follower);
    if (snapshot) follower.startFrom(this.#keyframe, nowMs);
    else follower.startAfter(held);
    follower.follow(this.#log, this.head, nowMs);
  }

  repair(peer: Peer, nowMs: number): void {
    if (this.#keyframe) this.viewers.get(peer)?.startFrom(this.#keyframe, nowMs);
  }

  #handle(message: Downstream, nowMs: number): void {
    if (message.type === ERROR) throw new RollroomError(message.code, message.message);
    if (message.type === WELCOME) this.#welcome = message.welcome;
    if (message.type === HINT) this.#hints.post(message.hint, this.head);
    if (message.type === FRAME && ++this.#position > this.head)
      this.#log?.append(encodeFrame(message));
    if (message.type !== SNAPSHOT) return;
    this.#chunks.push(message.chunk);
    if (message.chunksLeft) return;
    const packed = this.#chunks.splice(0);
    const frame = snapshotFrame(unpack(packed[0] as Uint8Array));
    const chunks = packed.map((chunk, i) => encodeChunk(packed.length - 1 - i, chunk));
    this.#log ??= new FrameLog(frame);
    this.#position = frame;
    this.#keyframe = { frame, chunks, count: chunks.length };
    this.#renewAtMs = nowMs + KEYFRAME_MS;
  }
}
