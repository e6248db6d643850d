import xxhash, { type XXHashAPI } from "xxhash-wasm";
import { fail, messageOf } from "./error.ts";

/**
 * With a running hash's state, this much fits the library's memory, which therefore never grows.
 * Growing detaches a buffer, and from then on V8 checks for that in every loop over a typed array,
 * the game's own included.
 */
const PIECE_BYTES = 63 * 1024;

let library: XXHashAPI;
let loading: Promise<void> | undefined;

// Most of what is hashed is short, and a new buffer or BigInt would cost more than hashing it.
const doubles = /* @__PURE__ */ new Float64Array(512);
const bytesOfDoubles: Uint8Array[] = [];
const result = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** Must finish before anything is hashed. @throws `wasm_blocked` */
export function loadDigest(): Promise<void> {
  loading ??= instantiate().catch((cause) =>
    fail(
      "wasm_blocked",
      `WebAssembly is blocked. Add 'wasm-unsafe-eval' to the page's Content Security Policy, or turn off the browser's lockdown mode. ${messageOf(cause)}`,
    ),
  );
  return loading;
}

async function instantiate(): Promise<void> {
  library = await xxhash();
}

function bytesOf(data: ArrayBufferView | number[]): Uint8Array {
  if (data instanceof Uint8Array) return data;
  if (!Array.isArray(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  const { length } = data;
  if (length > doubles.length) return bytesOf(new Float64Array(data));
  for (let i = 0; i < length; i++) doubles[i] = data[i] as number;
  bytesOfDoubles[length] ??= new Uint8Array(doubles.buffer, 0, 8 * length);
  return bytesOfDoubles[length];
}

function hashInPieces(bytes: Uint8Array): bigint {
  const hash = library.create64();
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    hash.update(bytes.subarray(at, at + PIECE_BYTES));
  }
  return hash.digest();
}

/**
 * The top 53 bits of XXH64, of bytes or of numbers as doubles. A digest fits a double, so it can be
 * hashed again like any number.
 */
export function digest(data: ArrayBufferView | number[]): number {
  const bytes = bytesOf(data);
  result.setBigUint64(0, bytes.length > PIECE_BYTES ? hashInPieces(bytes) : library.h64Raw(bytes));
  return result.getUint32(0) * 2 ** 21 + (result.getUint32(4) >>> 11);
}

/** The 32 bits of a digest that travel, as users see them. */
export const hex = (hash: number): string => (hash >>> 0).toString(16).padStart(8, "0");
