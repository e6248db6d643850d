import { type ChunkType, encodeChunk } from "../protocol/downstream.ts";
import { CHUNK_BYTES, pack } from "../protocol/packing.ts";
import type { Chunks } from "./keyframe.ts";
import { PACKED_BYTES_PER_MS } from "./limits.ts";

/** Compresses snapshots and payloads a slice per tick, oldest first, so that a large one delays no frame. */
export class Compressor {
  readonly #chunksPerTick: number;
  readonly #jobs: { type: ChunkType; bytes: Uint8Array; made: Chunks }[] = [];
  /** What is left of this tick's slice. */
  #allowed: number;
  #hasNewChunks = false;

  constructor(tickRate: number) {
    this.#chunksPerTick = Math.ceil((PACKED_BYTES_PER_MS * 1000) / tickRate / CHUNK_BYTES);
    this.#allowed = this.#chunksPerTick;
  }

  get busy(): boolean {
    return this.#jobs.length > 0;
  }

  /** A few bytes come back finished. */
  add(type: ChunkType, bytes: Uint8Array): Chunks {
    const made = { chunks: [], count: Math.ceil(bytes.length / CHUNK_BYTES) };
    this.#jobs.push({ type, bytes, made });
    this.#work();
    return made;
  }

  /** Stops work that no one waits for any more. */
  cancel({ chunks }: Chunks): void {
    const at = this.#jobs.findIndex(({ made }) => made.chunks === chunks);
    if (at >= 0) this.#jobs.splice(at, 1);
  }

  /** Returns whether any chunk was made since the last tick. */
  tick(): boolean {
    this.#allowed = this.#chunksPerTick;
    this.#work();
    const hasNewChunks = this.#hasNewChunks;
    this.#hasNewChunks = false;
    return hasNewChunks;
  }

  #work(): void {
    for (let job = this.#jobs[0]; job && this.#allowed; job = this.#jobs[0]) {
      const { chunks, count } = job.made;
      const start = chunks.length * CHUNK_BYTES;
      const packed = pack(job.bytes.subarray(start, start + CHUNK_BYTES));
      chunks.push(encodeChunk(count - 1 - chunks.length, packed, job.type));
      this.#allowed--;
      this.#hasNewChunks = true;
      if (chunks.length === count) this.#jobs.shift();
    }
  }
}
