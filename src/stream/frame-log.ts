import type { Bytes } from "../base/bytes.ts";
import { joinFrames } from "../protocol/downstream.ts";

/** The newest committed frames, each encoded once for every socket. */
export class FrameLog {
  /** The log holds the frames after this one. */
  base: number;
  #frames: Bytes[] = [];
  #joined: { after: number; upTo: number; bytes: Bytes } | undefined;

  constructor(base: number) {
    this.base = base;
  }

  get newest(): number {
    return this.base + this.#frames.length;
  }

  append(frame: Bytes): void {
    this.#frames.push(frame);
  }

  /** One message of the frames after `after`, up to `upTo`. Most sockets ask for the same in a row. */
  between(after: number, upTo: number): Bytes {
    if (upTo === after + 1) return this.#frames[after - this.base] as Bytes;
    if (this.#joined?.after !== after || this.#joined.upTo !== upTo) {
      const bytes = joinFrames(this.#frames.slice(after - this.base, upTo - this.base));
      this.#joined = { after, upTo, bytes };
    }
    return this.#joined.bytes;
  }

  /** Lets go of the frames up to `frame`, in batches so that the array is seldom moved. */
  prune(frame: number): void {
    const count = Math.min(frame, this.newest) - this.base;
    if (count <= this.#frames.length / 8) return;
    this.#frames = this.#frames.slice(count);
    this.base += count;
  }
}
