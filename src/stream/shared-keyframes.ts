import type { Bytes } from "../base/bytes.ts";
import { SNAPSHOT } from "../protocol/downstream.ts";
import type { Compressor } from "./compressor.ts";
import { type Keyframe, type KeyframeSource, sizeOf } from "./keyframe.ts";

/**
 * Takes keyframes of a running match on demand. All who ask on one frame share one, and so do all
 * who ask while a large one is being compressed, so that none queue up behind it.
 */
export class SharedKeyframes implements KeyframeSource {
  readonly #compressor: Compressor;
  readonly #match: { readonly frame: number };
  readonly #takeSnapshot: () => Bytes;
  #latest: Keyframe | undefined;

  /** `takeSnapshot` encodes the frame that `match` is on. */
  constructor(
    compressor: Compressor,
    match: { readonly frame: number },
    takeSnapshot: () => Bytes,
  ) {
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
      this.#latest = { frame, ...this.#compressor.add(SNAPSHOT, this.#takeSnapshot()) };
    }
    return this.#latest;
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
