/**
 * For `rapier`'s option of this name. On Cloudflare Workers it is Rapier's compiled module.
 * Elsewhere it is `undefined`, and Rapier compiles its own.
 */
export const wasm: WebAssembly.Module | undefined = undefined;
