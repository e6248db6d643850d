import compiled from "#xxh64";
import { fail, messageOf } from "./error.ts";

let hash: (length: number, before: number) => number;
/**
 * It never grows. Growing detaches a buffer, and from then on V8 checks for that in every loop over
 * a typed array, the game's own included.
 */
let memory: Uint8Array;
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
}

/** The top 53 bits of XXH64: a digest fits a double, so it can be hashed again like any number. */
export function digest({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
  for (let at = 0; ; at += memory.length) {
    const length = Math.min(byteLength - at, memory.length);
    memory.set(new Uint8Array(buffer, byteOffset + at, length));
    const result = hash(length, at);
    if (at + length === byteLength) return result;
  }
}

/** The 32 bits of a digest that travel, as users see them. */
export const hex = (hash: number): string => (hash >>> 0).toString(16).padStart(8, "0");
