import { malformed } from "../../../base/bytes.ts";
import { stringOfUnits } from "../../../base/code-units.ts";
import type { TypedArray } from "../plain/kinds.ts";
import { type Each, Nesting, type Stream } from "./stream.ts";

/** The stream that fills in a state. No length is trusted beyond the bytes that are left. */
export class StreamReader implements Stream {
  readonly reading = true;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #negativeZeros: Set<number>;
  readonly #nesting = new Nesting();
  #at = 0;

  constructor(bytes: Uint8Array, negativeZeros: readonly number[]) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#negativeZeros = new Set(negativeZeros);
  }

  end(): void {
    if (this.#at < this.#bytes.length) malformed("serialize read less than was written");
  }

  readonly u8 = (): number => this.#view.getUint8(this.#take(1)) || this.#zero(1);
  readonly i8 = (): number => this.#view.getInt8(this.#take(1)) || this.#zero(1);
  readonly u16 = (): number => this.#view.getUint16(this.#take(2), true) || this.#zero(2);
  readonly i16 = (): number => this.#view.getInt16(this.#take(2), true) || this.#zero(2);
  readonly u32 = (): number => this.#view.getUint32(this.#take(4), true) || this.#zero(4);
  readonly i32 = (): number => this.#view.getInt32(this.#take(4), true) || this.#zero(4);
  readonly u64 = (): bigint => this.#view.getBigUint64(this.#take(8), true);
  readonly i64 = (): bigint => this.#view.getBigInt64(this.#take(8), true);
  readonly f32 = (): number => this.#view.getFloat32(this.#take(4), true);
  readonly f64 = (): number => this.#view.getFloat64(this.#take(8), true);
  readonly bool = (): boolean => [false, true][this.u8()] ?? malformed("a bad boolean");

  readonly string = (): string => stringOfUnits(this.u32(), this.u16);

  readonly bytes = (): Uint8Array => new Uint8Array(this.#blob());

  readonly inPlace = ({ buffer, byteOffset, byteLength }: TypedArray): void => {
    const bytes = this.#blob();
    if (bytes.length !== byteLength) {
      malformed(
        `stream.inPlace has room for ${byteLength} bytes, and ${bytes.length} were written`,
      );
    }
    new Uint8Array(buffer, byteOffset).set(bytes);
  };

  readonly array = <T>(_: unknown, each: Each<T>, create?: () => T): T[] => {
    const count = this.u32();
    if (count > this.#bytes.length - this.#at) malformed("it is cut short");
    return this.#nesting.run("bad_message", () => {
      const items: T[] = [];
      while (items.length < count) items.push(each(create?.() as T));
      return items;
    });
  };

  readonly set = <T>(_: unknown, each: Each<T>, create?: () => T): Set<T> =>
    new Set(this.array(undefined, each, create));

  readonly map = <K, V>(_: unknown, key: Each<K>, each: Each<V>, create?: () => V): Map<K, V> =>
    new Map(this.array<[K, V]>(undefined, () => [key(undefined as K), each(create?.() as V)]));

  readonly optional = <T>(_: T, each: Each<NonNullable<T>>, create?: () => NonNullable<T>): T => {
    const tag = this.u8();
    if (tag > 2) malformed("a bad optional");
    if (tag < 2) return (tag ? null : undefined) as T;
    return this.#nesting.run("bad_message", () => each(create?.() as NonNullable<T>));
  };

  #blob(): Uint8Array {
    return this.#bytes.subarray(this.#take(this.u32()), this.#at);
  }

  #zero(width: number): number {
    return this.#negativeZeros.has(this.#at - width) ? -0 : 0;
  }

  /** Returns where the next `count` bytes are. */
  #take(count: number): number {
    if (count > this.#bytes.length - this.#at) malformed("serialize read more than was written");
    this.#at += count;
    return this.#at - count;
  }
}
