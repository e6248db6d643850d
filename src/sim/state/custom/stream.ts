// A custom state as bytes, little-endian:
//
//   numbers          their width; every NaN is all ones      bool      1 byte
//   string           u32 count, UTF-16 units                 optional  0 undefined, 1 null, 2 and a value
//   bytes, inPlace   u32 count, bytes                        array, map, set   u32 count, items
//
// Integers have no -0, and `-velocity` makes one, so the offsets of those travel beside the bytes.
import { fail } from "../../../base/error.ts";
import { MAX_STREAM_DEPTH } from "../../limits.ts";
import type { TypedArray } from "../plain/kinds.ts";

/** Writes an item and returns it, or reads one. */
export type Each<T> = (item: T) => T;

/**
 * What `serialize` is given. Every method takes a field's value and returns the value that the
 * field should have, so `ship.x = stream.f64(ship.x)` both writes and reads. The methods are bound.
 *
 * Writing throws `bad_state` for a value that would not come back the same, and reading throws
 * `bad_message` rather than run past the end.
 */
export interface Stream {
  /** True while the state is being filled in; false while it is saved or hashed. */
  readonly reading: boolean;
  u8(value: number): number;
  i8(value: number): number;
  u16(value: number): number;
  i16(value: number): number;
  u32(value: number): number;
  i32(value: number): number;
  u64(value: bigint): bigint;
  i64(value: bigint): bigint;
  /** The value must be one that `Math.fround` leaves as it is. */
  f32(value: number): number;
  f64(value: number): number;
  bool(value: boolean): boolean;
  string(value: string): string;
  /** Bytes of any length. Reading makes a new array. */
  bytes(value: Uint8Array): Uint8Array;
  /** A typed array that keeps its length, such as a view of Wasm memory. Reading fills it. */
  inPlace(array: TypedArray): void;
  /** When reading, `each` gets what `create` returns; without it, `undefined`. */
  array<T>(items: T[], each: Each<T>, create?: () => T): T[];
  set<T>(items: Set<T>, each: Each<T>, create?: () => T): Set<T>;
  map<K, V>(map: Map<K, V>, key: Each<K>, each: Each<V>, create?: () => V): Map<K, V>;
  /** A value that may be `null` or `undefined`. */
  optional<T>(value: T, each: Each<NonNullable<T>>, create?: () => NonNullable<T>): T;
}

/** Counts how deep collections nest, so that every engine gives up at the same place. */
export class Nesting {
  depth = 0;

  run<T>(code: "bad_state" | "bad_message", inside: () => T): T {
    if (++this.depth > MAX_STREAM_DEPTH) {
      fail(code, `The state nests deeper than ${MAX_STREAM_DEPTH} levels.`);
    }
    const result = inside();
    this.depth--;
    return result;
  }
}
