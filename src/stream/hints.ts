import type { Bytes } from "../base/bytes.ts";
import { encodeHint } from "../protocol/downstream.ts";
import type { Hint } from "../protocol/hint.ts";
import { ChatLog } from "./chat-log.ts";
import type { Follower } from "./follower.ts";
import { DELAYED_HINTS_PER_SECOND, MAX_HINTS } from "./limits.ts";

/** `shed`: the room has no one to tell, or is getting more hints than it passes on. */
export type HintStatus = "accepted" | "duplicate" | "expired" | "shed";

interface Posted {
  readonly hint: Hint;
  readonly bytes: Bytes;
  /** The hint waits for this frame, so that it tells a delayed spectator nothing of the future. */
  readonly frame: number;
  readonly told: WeakSet<Follower>;
}

/**
 * What a room or a relay sends beside the frames: the live hints, and the game's messages. They are
 * in memory only, and no frame waits for one.
 */
export class HintQueue {
  readonly chat: ChatLog;
  readonly #capacity: number;
  /** In order of frame. */
  #posted: Posted[] = [];

  /** `delayMs` is how long the last followers are kept waiting for a frame, and so for its hints. */
  constructor(delayMs = 0) {
    this.chat = new ChatLog(delayMs);
    this.#capacity = MAX_HINTS + (delayMs / 1000) * DELAYED_HINTS_PER_SECOND;
  }

  get isEmpty(): boolean {
    return !this.#posted.length && this.chat.isEmpty;
  }

  post(hint: Hint, frame: number): HintStatus {
    if (hint.expiresAtFrame < frame) return "expired";
    const isTwin = ({ hint: other }: Posted): boolean =>
      other.payloadHash === hint.payloadHash && other.expiresAtFrame >= frame;
    if (this.#posted.some(isTwin)) return "duplicate";
    this.#posted.push({ hint, bytes: encodeHint(hint), frame, told: new WeakSet() });
    if (this.#posted.length > this.#capacity) this.#posted.shift();
    return "accepted";
  }

  /** Sends each follower what is due to it. None of them is before `oldestFrame`. */
  send(followers: ReadonlyMap<unknown, Follower>, oldestFrame: number, nowMs: number): void {
    if (!this.chat.isEmpty) this.chat.send(followers.values(), nowMs);
    if (!this.#posted.length) return;
    for (const follower of followers.values()) this.#tell(follower);
    this.#posted = this.#posted.filter(({ hint }) => hint.expiresAtFrame >= oldestFrame);
  }

  #tell(follower: Follower): void {
    const { sentFrame, peer } = follower;
    for (const { hint, bytes, frame, told } of this.#posted) {
      if (frame > sentFrame) return;
      if (sentFrame > hint.expiresAtFrame || told.has(follower) || !follower.keepsUp) continue;
      told.add(follower);
      peer.send(bytes);
    }
  }
}
