import { Writer } from "../../../base/bytes.ts";

const CHUNK_BYTES = 16_384;

/**
 * Gives many short results a few buffers between them, since a buffer costs more to make than a
 * delta does to write. Each result lies beside other viewers', so it must be copied to be sent.
 */
export class Chunks {
  #writer = new Writer(0);

  write(fill: (writer: Writer) => unknown): Uint8Array {
    const writer = this.#writer;
    const start = writer.length;
    try {
      fill(writer);
      return writer.subarray(start);
    } finally {
      if (writer.length > CHUNK_BYTES) this.#writer = new Writer(CHUNK_BYTES + 2048);
    }
  }
}
