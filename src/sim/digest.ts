import xxhash from "xxhash-wasm";

let hash64: (bytes: Uint8Array) => bigint;
let loading: Promise<void> | undefined;

/** Must finish before anything is hashed. */
export function loadDigest(): Promise<void> {
  loading ??= xxhash().then(({ h64Raw }) => {
    hash64 = h64Raw;
  });
  return loading;
}

/** The top 53 bits of XXH64: a digest fits a double, so it can be hashed again like any number. */
export function digest({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
  return Number(hash64(new Uint8Array(buffer, byteOffset, byteLength)) >> 11n);
}

/** The 32 bits of a digest that travel, as users see them. */
export const hex = (hash: number): string => (hash >>> 0).toString(16).padStart(8, "0");
