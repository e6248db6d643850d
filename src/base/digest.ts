import xxhash, { type XXHashAPI } from "xxhash-wasm";
import { fail, messageOf } from "./error.ts";

let hasher: XXHashAPI;
let loading: Promise<void> | undefined;

/** Must finish before anything is hashed. @throws `wasm_blocked` */
export function loadDigest(): Promise<void> {
  loading ??= xxhash().then(
    (loaded) => {
      hasher = loaded;
    },
    (cause) =>
      fail(
        "wasm_blocked",
        `WebAssembly is blocked. Add 'wasm-unsafe-eval' to the page's Content Security Policy, or turn off the browser's lockdown mode. ${messageOf(cause)}`,
      ),
  );
  return loading;
}

/** The top 53 bits of XXH64: a digest fits a double, so it can be hashed again like any number. */
export function digest({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
  return Number(hasher.h64Raw(new Uint8Array(buffer, byteOffset, byteLength)) >> 11n);
}

/** Fits the hasher's first page of Wasm memory, beside its own state. */
const PIECE_BYTES = 60 << 10;

/**
 * The same digest, without growing the hasher's memory. Growing detaches a buffer, and from then
 * on V8 checks for that in every loop over a typed array, the game's own included.
 */
export function digestLarge(bytes: Uint8Array): number {
  if (bytes.length <= PIECE_BYTES) return digest(bytes);
  const stream = hasher.create64();
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    stream.update(bytes.subarray(at, at + PIECE_BYTES));
  }
  return Number(stream.digest() >> 11n);
}

/** The 32 bits of a digest that travel, as users see them. */
export const hex = (hash: number): string => (hash >>> 0).toString(16).padStart(8, "0");
