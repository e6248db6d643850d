import type { Bytes } from "../base/bytes.ts";
import { CHUNK_BYTES } from "../protocol/packing.ts";

/** A snapshot or a payload as it is sent: compressed, and cut into messages. */
export interface Chunks {
  /** The messages that are ready. There are `count` in the end. */
  readonly chunks: Bytes[];
  readonly count: number;
}

export interface Keyframe extends Chunks {
  readonly frame: number;
}

/** Where a stream gets its keyframes. A room takes them, and a relay is sent them. */
export interface KeyframeSource {
  /** The keyframe that a follower would start from now. */
  current(): Keyframe;
  /** One that will do for a joiner, who catches up from the log. It may be a little older. */
  recent?(): Keyframe;
  /** About how large that keyframe is, in bytes. */
  size(): number;
  /** The oldest frame that `current` may yet give. The stream keeps the frames after it. */
  pinnedFrame(): number;
}

/** In bytes. A chunk that is not ready counts as if it did not compress. */
export const sizeOf = ({ chunks, count }: Chunks): number =>
  chunks.reduce((sum, chunk) => sum + chunk.length, (count - chunks.length) * CHUNK_BYTES);
