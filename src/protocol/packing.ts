// Compression for one chunk of a snapshot. It is our own because the cores are synchronous and
// `CompressionStream` is not, and because the decoder must cost a page next to nothing.
//
//   stride  1 byte   the chunk was dealt into this many planes: bytes 0, stride, 2 * stride, ... first
//   length  varint   of the chunk
//   then, until the planes are full: literal bytes with their count, match length, match distance
//
// Planes put the like bytes of a column of numbers side by side, where matches can find them.
import { type Bytes, malformed, Reader, Writer } from "../base/bytes.ts";

/** Small enough that a slow link shows signs of life while a large snapshot crosses it. */
export const CHUNK_BYTES = 32 << 10;

const STRIDES = [1, 4, 8];
/** Each stride is tried on this much of the chunk. */
const SAMPLE_BYTES = 2048;
/** A shorter match costs as much as its bytes do. */
const MIN_MATCH = 5;
const TABLE_BITS = 12;
/** Two to that power, spelt out so that a bundler can see that a page has no use for the table. */
const TABLE_SIZE = 4096;

/** Where each hash of four bytes was last seen. */
const seen = /* @__PURE__ */ new Uint16Array(TABLE_SIZE);

function toPlanes(chunk: Uint8Array, stride: number): Uint8Array {
  if (stride === 1) return chunk;
  const planes = new Uint8Array(chunk.length);
  for (let plane = 0, at = 0; plane < stride; plane++) {
    for (let i = plane; i < chunk.length; i += stride) planes[at++] = chunk[i] as number;
  }
  return planes;
}

function packWith(chunk: Uint8Array, stride: number): Writer {
  const planes = toPlanes(chunk, stride);
  const { length } = planes;
  const words = new DataView(planes.buffer, planes.byteOffset, length);
  const writer = new Writer().u8(stride).uint(length);
  let written = 0;
  seen.fill(0);
  for (let at = 1; at + MIN_MATCH <= length; ) {
    const slot = Math.imul(words.getInt32(at, true), 0x9e3779b1) >>> (32 - TABLE_BITS);
    const from = seen[slot] as number;
    seen[slot] = at;
    let matched = 0;
    while (at + matched < length && planes[from + matched] === planes[at + matched]) matched++;
    if (matched < MIN_MATCH) {
      // Ever longer steps through noise, such as the low bytes of floats.
      at += 1 + ((at - written) >> 6);
      continue;
    }
    writer.blob(planes.subarray(written, at));
    writer.uint(matched).uint(at - from);
    written = at += matched;
  }
  return written < length ? writer.blob(planes.subarray(written)).uint(0).uint(0) : writer;
}

/** `chunk` holds at most {@link CHUNK_BYTES}. Noise grows by a few bytes. */
export function pack(chunk: Uint8Array): Bytes {
  const start = Math.max(0, chunk.length - SAMPLE_BYTES) >> 1;
  const sample = chunk.subarray(start, start + SAMPLE_BYTES);
  const sizes = STRIDES.map((stride) => packWith(sample, stride).length);
  return packWith(chunk, STRIDES[sizes.indexOf(Math.min(...sizes))] as number).finish();
}

/** @throws `bad_message` */
export function unpack(packed: Uint8Array): Bytes {
  const reader = new Reader(packed);
  const stride = reader.u8();
  const upTo = (count: number, max: number): number =>
    count > max ? malformed("a chunk is too long") : count;
  const length = upTo(reader.uint(), CHUNK_BYTES);
  const planes = new Uint8Array(length);
  const chunk = new Uint8Array(length);
  for (let at = 0; at < length; ) {
    const literals = reader.raw(upTo(reader.uint(), length - at));
    planes.set(literals, at);
    at += literals.length;
    const end = upTo(at + reader.uint(), length);
    for (const distance = reader.uint(); at < end; at++) {
      planes[at] = planes[at - distance] as number;
    }
  }
  for (let plane = 0, at = 0; plane < stride; plane++) {
    for (let i = plane; i < length; i += stride) chunk[i] = planes[at++] as number;
  }
  return chunk;
}
