// What a plain state may hold. The numbers are the tags of the snapshot format: never renumber.

export const UNDEFINED = 0;
export const NULL = 1;
export const FALSE = 2;
export const TRUE = 3;
export const INTEGER = 4;
export const FLOAT = 5;
export const NAN = 6;
export const STRING = 7;
export const BIGINT = 8;
export const HOLE = 9;
export const REFERENCE = 10;
export const OBJECT = 11;
export const BARE_OBJECT = 12;
export const ARRAY = 13;
export const MAP = 14;
export const SET = 15;
/** Plus the index in {@link TYPED_ARRAYS}. */
export const TYPED_ARRAY = 16;
/** See parts.ts. */
export const REGISTERED = 64;

export const TYPED_ARRAYS = [
  Float64Array,
  Float32Array,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
] as const;

export type TypedArray = InstanceType<(typeof TYPED_ARRAYS)[number]>;
export type Fields = Record<string, unknown>;

/**
 * For reading inside `for in`. Written there as `object[key]`, the read can make V8 13 deoptimize
 * the loop again and again, at up to thirty times the cost.
 */
export const fieldOf = (object: object, key: string): unknown => (object as Fields)[key];

/** Assignment is much faster, but would run a setter that the class has under the same name. */
export function define(made: Fields, key: string, value: unknown): void {
  if (key in made) {
    Object.defineProperty(made, key, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  } else {
    made[key] = value;
  }
}

const KINDS = /* @__PURE__ */ new Map<unknown, number>([
  [null, BARE_OBJECT],
  [Array.prototype, ARRAY],
  [Map.prototype, MAP],
  [Set.prototype, SET],
  ...TYPED_ARRAYS.map((type, i): [unknown, number] => [type.prototype, TYPED_ARRAY + i]),
]);

/** The prototype must be exact: a subclass would come back from a snapshot without its methods. */
export function kindOf(value: object): number | undefined {
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype ? OBJECT : KINDS.get(prototype);
}

/** For any prototype but a plain object's. */
export const kindOfPrototype = (prototype: unknown): number | undefined => KINDS.get(prototype);

/** An array's bytes with one bit pattern for NaN, of which processors make several. */
export function canonicalBytes(array: TypedArray): Uint8Array {
  const { buffer, byteOffset, byteLength, BYTES_PER_ELEMENT: width } = array;
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  if (!(array as Float64Array).includes(NaN)) return bytes;
  const copy = bytes.slice();
  array.forEach((value, i) => {
    if (Number.isNaN(value)) copy.fill(255, i * width, (i + 1) * width);
  });
  return copy;
}

/** Puts what `replace` gives in the place of each value that a container holds, keeping the order. */
export function replaceChildren(container: object, replace: (child: unknown) => unknown): void {
  if (container instanceof Map || container instanceof Set) {
    const entries = [...container.entries()];
    container.clear();
    for (const [key, item] of entries) {
      if (container instanceof Set) container.add(replace(key));
      else container.set(replace(key), replace(item));
    }
  } else if (Array.isArray(container)) {
    container.forEach((item, i) => {
      container[i] = replace(item);
    });
  } else if (!ArrayBuffer.isView(container)) {
    const fields = container as Fields;
    for (const key of Object.keys(fields)) fields[key] = replace(fields[key]);
  }
}
