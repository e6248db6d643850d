// All that a page may import, as one module with no imports, for pages that have no bundler.
import { build } from "esbuild";
import { noticesOf } from "./notices.js";

const ENTRY_POINTS = [
  "",
  "/client",
  "/lobby",
  "/state-mode",
  "/controls",
  "/overlay",
  "/replay",
  "/webtransport",
];
const BUNDLED = ["@msgpack/msgpack", "xxhash-wasm"];

export function bundleForBrowsers() {
  return build({
    stdin: {
      contents: ENTRY_POINTS.map((path) => `export * from "rollroom${path}";`).join(""),
      resolveDir: ".",
    },
    outfile: "dist/rollroom.js",
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    footer: { js: noticesOf(BUNDLED) },
  });
}
