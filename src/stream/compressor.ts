import { encodeChunk } from "../protocol/downstream.ts";
import { CHUNK_BYTES, pack } from "../protocol/packing.ts";
import type { Keyframe } from "./keyframe.ts";
import { PACKED_BYTES_PER_MS } from "./limits.ts";

/** Compresses snapshots a slice per tick, oldest first, so that a large one delays no frame. */
export class Compressor {
  readonly #chunksPerTick: number;
  readonly #jobs: { keyframe: Keyframe; snapshot: Uint8Array }[] = [];
  /** What is left of this tick's slice. */
  #allowed: number;

  constructor(tickRate: number) {
    this.#chunksPerTick = Math.ceil((PACKED_BYTES_PER_MS * 1000) / tickRate / CHUNK_BYTES);
    this.#allowed = this.#chunksPerTick;
  }

  /** A small snapshot comes back finished. */
  add(frame: number, snapshot: Uint8Array): Keyframe {
    const keyframe = { frame, chunks: [], count: Math.ceil(snapshot.length / CHUNK_BYTES) };
    this.#jobs.push({ keyframe, snapshot });
    this.#work();
    return keyframe;
  }

  /** Stops work on a keyframe that no one waits for any more. */
  cancel(keyframe: Keyframe): void {
    const at = this.#jobs.findIndex((job) => job.keyframe === keyframe);
    if (at >= 0) this.#jobs.splice(at, 1);
  }

  tick(): void {
    this.#allowed = this.#chunksPerTick;
    this.#work();
  }

  #work(): void {
    for (let job = this.#jobs[0]; job && this.#allowed; job = this.#jobs[0]) {
      const { chunks, count } = job.keyframe;
      const start = chunks.length * CHUNK_BYTES;
      const packed = pack(job.snapshot.subarray(start, start + CHUNK_BYTES));
      chunks.push(encodeChunk(count - 1 - chunks.length, packed));
      this.#allowed--;
      if (chunks.length === count) this.#jobs.shift();
    }
  }
}
