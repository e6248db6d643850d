import type { Bytes } from "../base/bytes.ts";
import { SNAPSHOT } from "../protocol/downstream.ts";
import type { Compressor } from "./compressor.ts";
import { type Keyframe, type KeyframeSource, sizeOf } from "./keyframe.ts";
import { MAX_SHARED_SNAPSHOT_MS, SHARED_SNAPSHOT_BYTES_PER_MS } from "./limits.ts";

/**
 * Takes keyframes of a running match on demand. All who ask on one frame share one, and so do all
 * who ask while a large one is being compressed, so that none queue up behind it. With
 * a `tickRate`, so do all who join soon after: the larger the snapshot, the longer.
 */
export class SharedKeyframes implements KeyframeSource {
  readonly #compressor: Compressor;
  readonly #match: { readonly frame: number };
  readonly #takeSnapshot: () => Bytes;
  readonly #tickRate: number;
  #latest: Keyframe | undefined;
  #sharedUntilFrame = 0;

  /** `takeSnapshot` encodes the frame that `match` is on. */
  constructor(
    compressor: Compressor,
    match: { readonly frame: number },
    takeSnapshot: () => Bytes,
    tickRate = 0,
  ) {
    this.#tickRate = tickRate;
    this.#compressor = compressor;
    this.#match = match;
    this.#takeSnapshot = takeSnapshot;
  }

  /** The keyframe that is still being compressed, if there is one. */
  get unfinished(): Keyframe | undefined {
    const latest = this.#latest;
    return latest && latest.chunks.length < latest.count ? latest : undefined;
  }

  current(): Keyframe {
    const { frame } = this.#match;
    if (!this.#latest || (this.#latest.frame !== frame && !this.unfinished)) {
      const bytes = this.#takeSnapshot();
      const sharedMs = Math.min(
        bytes.length / SHARED_SNAPSHOT_BYTES_PER_MS,
        MAX_SHARED_SNAPSHOT_MS,
      );
      this.#latest = { frame, ...this.#compressor.add(SNAPSHOT, bytes) };
      this.#sharedUntilFrame = frame + (sharedMs * this.#tickRate) / 1000;
    }
    return this.#latest;
  }

  recent(): Keyframe {
    return (this.#match.frame <= this.#sharedUntilFrame && this.#latest) || this.current();
  }

  size(): number {
    return sizeOf(this.#latest ?? this.current());
  }

  pinnedFrame(): number {
    return this.unfinished?.frame ?? Infinity;
  }

  /** No one will ask again, or wait for a keyframe that is unfinished. */
  cancel(): void {
    if (this.unfinished) this.#compressor.cancel(this.unfinished);
  }
}
