import { fail } from "./error.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

const float = /* @__PURE__ */ new Float64Array(1);
const floatBytes = /* @__PURE__ */ new Uint8Array(float.buffer);
const encoder = /* @__PURE__ */ new TextEncoder();
const decoder = /* @__PURE__ */ new TextDecoder("utf-8", { ignoreBOM: true });

export const utf8 = (text: string): Bytes => encoder.encode(text);
export const fromUtf8 = (bytes: Uint8Array): string => decoder.decode(bytes);

/** Interleaves the signs, so that small negative numbers stay short. */
export const zigzag = (value: number): number => (value < 0 ? -2 * value - 1 : 2 * value);
export const unzigzag = (value: number): number => (value % 2 ? -(value + 1) / 2 : value / 2);

export function concat(chunks: readonly Uint8Array[]): Bytes {
  const whole = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}

/** Appends little-endian values to a buffer that grows. */
export class Writer {
  #bytes: Bytes;
  length = 0;

  constructor(capacity = 64) {
    this.#bytes = new Uint8Array(capacity);
  }

  u8(value: number): this {
    this.reserve(1)[this.length++] = value;
    return this;
  }

  u32(value: number): this {
    const bytes = this.reserve(4);
    for (let shift = 0; shift < 32; shift += 8) bytes[this.length++] = value >>> shift;
    return this;
  }

  /** Any safe integer from 0, seven bits to the byte. */
  uint(value: number): this {
    let rest = value;
    const bytes = this.reserve(8);
    // `|` keeps the low bits of any integer, and the array keeps the lowest eight of those.
    for (; rest > 127; rest = Math.floor(rest / 128)) bytes[this.length++] = rest | 128;
    bytes[this.length++] = rest;
    return this;
  }

  /** Zigzag, so that small negative numbers stay short. */
  int(value: number): this {
    return this.uint(zigzag(value));
  }

  f64(value: number): this {
    float[0] = value;
    const bytes = this.reserve(8);
    for (let i = 0; i < 8; i++) bytes[this.length++] = floatBytes[i] as number;
    return this;
  }

  raw(bytes: Uint8Array): this {
    this.reserve(bytes.length).set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  blob(bytes: Uint8Array): this {
    return this.uint(bytes.length).raw(bytes);
  }

  text(text: string): this {
    return this.blob(utf8(text));
  }

  list<T>(items: readonly T[], write: (item: T) => unknown): this {
    this.uint(items.length);
    for (const item of items) write(item);
    return this;
  }

  /** Always a copy, since the writer may be rewound and used again while the result is held. */
  finish(): Bytes {
    return this.#bytes.slice(0, this.length);
  }

  /** @internal A view of a part of what is written. It holds until the writer is rewound. */
  subarray(start: number, end = this.length): Bytes {
    return this.#bytes.subarray(start, end);
  }

  /** @internal Makes room for `count` more bytes, and gives the buffer. It holds until the next write. */
  reserve(count: number): Bytes {
    if (this.length + count > this.#bytes.length) {
      const grown = new Uint8Array(Math.max(this.length + count, 2 * this.length));
      grown.set(this.#bytes);
      this.#bytes = grown;
    }
    return this.#bytes;
  }
}

/** Appends a short part of what `source` has written, for less than a view would cost. */
export function appendPart(writer: Writer, source: Writer, start: number, end: number): void {
  const to = writer.reserve(end - start);
  const from = source.reserve(0);
  for (let i = start, at = writer.length; i < end; i++) to[at++] = from[i] as number;
  writer.length += end - start;
}

export const malformed = (why: string): never => fail("bad_message", `Malformed data: ${why}.`);

/** Reads what {@link Writer} wrote. No length is trusted beyond the bytes that are left. */
export class Reader {
  readonly #bytes: Uint8Array;
  at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get left(): number {
    return this.#bytes.length - this.at;
  }

  u8(): number {
    return this.#bytes[this.at++] ?? malformed("it is cut short");
  }

  u32(): number {
    return (this.u8() | (this.u8() << 8) | (this.u8() << 16) | (this.u8() << 24)) >>> 0;
  }

  uint(): number {
    for (let value = 0, scale = 1; scale < 1e15; scale *= 128) {
      const byte = this.u8();
      value += (byte & 127) * scale;
      if (byte < 128 && value <= Number.MAX_SAFE_INTEGER) return value;
    }
    return malformed("a number is too long");
  }

  int(): number {
    return unzigzag(this.uint());
  }

  f64(): number {
    floatBytes.set(this.raw(8));
    return float[0] as number;
  }

  /** A count of things that each take at least a byte. */
  count(): number {
    const count = this.uint();
    return count > this.left ? malformed("it is cut short") : count;
  }

  /** A view of the input, not a copy. */
  raw(length: number): Uint8Array {
    if (length > this.left) malformed("it is cut short");
    this.at += length;
    return this.#bytes.subarray(this.at - length, this.at);
  }

  blob(): Uint8Array {
    return this.raw(this.uint());
  }

  text(): string {
    return decoder.decode(this.blob());
  }

  list<T>(read: () => T): T[] {
    const items: T[] = [];
    for (let left = this.count(); left > 0; left--) items.push(read());
    return items;
  }

  end(): void {
    if (this.left) malformed("bytes are left over");
  }
}
