import { type Bytes, Writer } from "../base/bytes.ts";
import { FRAMES } from "../protocol/downstream.ts";
import { type CommittedFrame, writeFrame } from "../protocol/record-codec.ts";

const MIN_CAPACITY = 256;

/**
 * The newest committed frames, each encoded once for every socket. They stand end to end in one
 * buffer, since an array for each would live long enough to cost the collector more than the frame.
 */
export class FrameLog {
  /** The log holds the frames after this one. */
  base: number;
  /** A spare byte, so that every run of frames has room for a header before it, and the frames. */
  #bytes = new Writer(MIN_CAPACITY).u8(0);
  /** Where `base` would end, and where each frame does. */
  readonly #ends = [1];
  /** The last message that was made, and of which frames. */
  #message: Bytes | undefined;
  #after = 0;
  #upTo = 0;

  constructor(base: number) {
    this.base = base;
  }

  get newest(): number {
    return this.base + this.#ends.length - 1;
  }

  append(frame: CommittedFrame): void {
    this.#ends.push(writeFrame(this.#bytes, frame).length);
  }

  /** Of the frames after `after`, up to `upTo`. */
  sizeOf(after: number, upTo: number): number {
    return this.#endOf(upTo) - this.#endOf(after);
  }

  /** A FRAMES message of those frames. Most sockets ask for the same in a row. */
  between(after: number, upTo: number): Bytes {
    if (!this.#message || this.#after !== after || this.#upTo !== upTo) {
      this.#message = this.#bytes.reserve(0).slice(this.#endOf(after) - 1, this.#endOf(upTo));
      this.#message[0] = FRAMES;
      this.#after = after;
      this.#upTo = upTo;
    }
    return this.#message;
  }

  /** Lets go of the frames up to `frame`, in batches so that the rest is seldom moved. */
  prune(frame: number): void {
    const ends = this.#ends;
    const count = Math.min(frame, this.newest) - this.base;
    if (count <= (ends.length - 1) / 8) return;
    const { length } = this.#bytes;
    const buffer = this.#bytes.reserve(0);
    const dropped = this.sizeOf(this.base, this.base + count);
    // A burst of large frames does not keep its memory for good.
    if (buffer.length > 4 * Math.max(length, MIN_CAPACITY)) {
      this.#bytes = new Writer(Math.max(length, MIN_CAPACITY));
      this.#bytes.raw(buffer.subarray(dropped, length));
    } else {
      buffer.copyWithin(0, dropped, length);
      this.#bytes.length -= dropped;
    }
    for (let i = count; i < ends.length; i++) ends[i - count] = (ends[i] as number) - dropped;
    ends.length -= count;
    this.base += count;
  }

  #endOf(frame: number): number {
    return this.#ends[frame - this.base] as number;
  }
}
