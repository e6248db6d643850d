import compiled from "#xxh64";
import { fail, messageOf } from "./error.ts";

let hash: (length: number, before: number) => number;
/**
 * It never grows. Growing detaches a buffer, and from then on V8 checks for that in every loop over
 * a typed array, the game's own included.
 */
let memory: Uint8Array;
let doubles: Float64Array;
let loading: Promise<void> | undefined;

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
  const module = compiled instanceof Uint8Array ? await WebAssembly.compile(compiled) : compiled;
  const { exports } = await WebAssembly.instantiate(module);
  hash = exports.hash as typeof hash;
  memory = new Uint8Array((exports.memory as WebAssembly.Memory).buffer);
  doubles = new Float64Array(memory.buffer);
}

/**
 * The top 53 bits of XXH64, of bytes or of numbers as doubles. A digest fits a double, so it can be
 * hashed again like any number.
 */
export function digest(data: ArrayBufferView | number[]): number {
  const view = Array.isArray(data) ? doubles : data instanceof Uint8Array && memory;
  const { length } = data as number[];
  // Most messages are short, and a new view of one would cost more than hashing it.
  if (view && length <= view.length) {
    view.set(data as number[]);
    return hash(length * view.BYTES_PER_ELEMENT, 0);
  }
  const { buffer, byteOffset, byteLength } = Array.isArray(data) ? new Float64Array(data) : data;
  for (let at = 0; ; at += memory.length) {
    const length = Math.min(byteLength - at, memory.length);
    memory.set(new Uint8Array(buffer, byteOffset + at, length));
    const result = hash(length, at);
    if (at + length === byteLength) return result;
  }
}

/** The 32 bits of a digest that travel, as users see them. */
export const hex = (hash: number): string => (hash >>> 0).toString(16).padStart(8, "0");
