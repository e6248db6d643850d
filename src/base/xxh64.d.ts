/** xxh64.wat as the build compiles it: bytes, or a module where none may be compiled, as in a Worker. */
declare module "#xxh64" {
  const compiled: Uint8Array<ArrayBuffer> | WebAssembly.Module;
  export default compiled;
}
