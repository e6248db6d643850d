import { fail } from "../../../base/error.ts";
import { MAX_STATE_BYTES } from "../../limits.ts";
import { tooLarge } from "../plain/check.ts";
import { canonicalBytes, type TypedArray } from "../plain/kinds.ts";
import { type Each, Nesting, type Stream } from "./stream.ts";

function refuse(method: string, wanted: string, value: unknown): never {
  const got = typeof value === "number" || typeof value === "bigint" ? value : typeof value;
  return fail("bad_state", `stream.${method} needs ${wanted}; got ${got}.`);
}

/** A forgotten `return` would otherwise show much later, as a state full of `undefined`. */
function writeItem<T>(each: Each<T>, item: T): void {
  if (each(item) === undefined && item !== undefined) {
    fail("bad_state", "The function that serializes an item must return the item.");
  }
}

/** The stream for saving and hashing. It changes nothing, and its buffer serves state after state. */
export class StreamWriter implements Stream {
  readonly reading = false;
  /** The offsets of the integers that are -0. */
  negativeZeros: number[] = [];
  #bytes = new Uint8Array(256);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;
  readonly #nesting = new Nesting();

  /** The bytes so far, which are valid until the next `reset`. */
  get written(): Uint8Array {
    return this.#bytes.subarray(0, this.#length);
  }

  reset(): this {
    this.#length = this.#nesting.depth = 0;
    this.negativeZeros = [];
    return this;
  }

  readonly u8 = (value: number): number => this.#integer("u8", value, 1, 0, 0xff);
  readonly i8 = (value: number): number => this.#integer("i8", value, 1, -0x80, 0x7f);
  readonly u16 = (value: number): number => this.#integer("u16", value, 2, 0, 0xffff);
  readonly i16 = (value: number): number => this.#integer("i16", value, 2, -0x8000, 0x7fff);
  readonly u32 = (value: number): number => this.#integer("u32", value, 4, 0, 0xffff_ffff);
  readonly i32 = (value: number): number =>
    this.#integer("i32", value, 4, -0x8000_0000, 0x7fff_ffff);
  readonly u64 = (value: bigint): bigint => this.#bigint("u64", value, BigInt.asUintN);
  readonly i64 = (value: bigint): bigint => this.#bigint("i64", value, BigInt.asIntN);

  readonly f32 = (value: number): number => {
    if (typeof value !== "number" || !Object.is(value, Math.fround(value))) {
      refuse(
        "f32",
        "a number that fits 32 bits, so use f64 or round with Math.fround in step",
        value,
      );
    }
    const at = this.#take(4);
    if (Number.isNaN(value)) this.#bytes.fill(255, at, at + 4);
    else this.#view.setFloat32(at, value, true);
    return value;
  };

  readonly f64 = (value: number): number => {
    if (typeof value !== "number") refuse("f64", "a number", value);
    const at = this.#take(8);
    if (Number.isNaN(value)) this.#bytes.fill(255, at, at + 8);
    else this.#view.setFloat64(at, value, true);
    return value;
  };

  readonly bool = (value: boolean): boolean => {
    if (typeof value !== "boolean") refuse("bool", "true or false", value);
    this.u8(+value);
    return value;
  };

  readonly string = (value: string): string => {
    if (typeof value !== "string") refuse("string", "a string", value);
    const at = this.#take(2 * this.u32(value.length));
    for (let i = 0; i < value.length; i++) {
      this.#view.setUint16(at + 2 * i, value.charCodeAt(i), true);
    }
    return value;
  };

  readonly bytes = (value: Uint8Array): Uint8Array => {
    if (!(value instanceof Uint8Array)) refuse("bytes", "a Uint8Array", value);
    const at = this.#take(this.u32(value.length));
    this.#bytes.set(value, at);
    return value;
  };

  readonly inPlace = (array: TypedArray): void => {
    if (!ArrayBuffer.isView(array)) refuse("inPlace", "a typed array", array);
    this.bytes(canonicalBytes(array));
  };

  readonly array = <T>(items: T[], each: Each<T>): T[] => {
    if (!Array.isArray(items)) refuse("array", "an array", items);
    this.#items(items, items.length, (item) => writeItem(each, item));
    return items;
  };

  readonly set = <T>(items: Set<T>, each: Each<T>): Set<T> => {
    if (!(items instanceof Set)) refuse("set", "a Set", items);
    this.#items(items, items.size, (item) => writeItem(each, item));
    return items;
  };

  readonly map = <K, V>(map: Map<K, V>, key: Each<K>, each: Each<V>): Map<K, V> => {
    if (!(map instanceof Map)) refuse("map", "a Map", map);
    this.#items(map, map.size, (entry) => {
      writeItem(key, entry[0]);
      writeItem(each, entry[1]);
    });
    return map;
  };

  readonly optional = <T>(value: T, each: Each<NonNullable<T>>): T => {
    this.u8(value === undefined ? 0 : value === null ? 1 : 2);
    if (value !== undefined && value !== null)
      this.#nesting.run("bad_state", () => writeItem(each, value));
    return value;
  };

  #items<T>(items: Iterable<T>, count: number, each: (item: T) => void): void {
    this.u32(count);
    this.#nesting.run("bad_state", () => {
      for (const item of items) {
        const before = this.#length;
        each(item);
        // A reader trusts no count beyond the bytes that are left.
        if (this.#length === before) fail("bad_state", "Each item must write at least one value.");
      }
    });
  }

  #integer(method: string, value: number, width: number, min: number, max: number): number {
    if (!(Number.isInteger(value) && value >= min && value <= max)) {
      refuse(method, `an integer from ${min} to ${max}`, value);
    }
    const at = this.#take(width);
    if (Object.is(value, -0)) this.negativeZeros.push(at);
    for (let i = 0; i < width; i++) this.#bytes[at + i] = value >> (8 * i);
    return value;
  }

  #bigint(method: string, value: bigint, wrap: typeof BigInt.asIntN): bigint {
    if (typeof value !== "bigint" || wrap(64, value) !== value) {
      refuse(method, "a bigint that fits", value);
    }
    const at = this.#take(8);
    this.#view.setBigUint64(at, value, true);
    return value;
  }

  /** Returns where the next `count` bytes go. It may replace the buffer. */
  #take(count: number): number {
    const at = this.#length;
    this.#length += count;
    if (this.#length > this.#bytes.length) {
      if (this.#length > MAX_STATE_BYTES) tooLarge();
      const grown = new Uint8Array(Math.min(2 * this.#length, MAX_STATE_BYTES));
      grown.set(this.#bytes);
      this.#bytes = grown;
      this.#view = new DataView(grown.buffer);
    }
    return at;
  }
}
