// Compiles the hash function into the two files that "#xxh64" in package.json names.
import { readFileSync, writeFileSync } from "node:fs";
import loadWabt from "wabt";

export async function compileHash() {
  const source = "src/base/xxh64.wat";
  const module = (await loadWabt()).parseWat(source, readFileSync(source, "utf8"));
  module.validate();
  const { buffer } = module.toBinary({});
  writeFileSync("dist/base/xxh64.wasm", buffer);
  // Wrangler knows a Wasm module by the name in its import.
  writeFileSync("dist/base/xxh64-workerd.js", 'export { default } from "./xxh64.wasm";\n');
  writeFileSync("dist/base/xxh64.js", `export default new Uint8Array([${buffer}]);\n`);
}
