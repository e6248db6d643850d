// All that a page may import, as one module with no imports, for pages that have no bundler.
import { readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";

const ENTRY_POINTS = ["", "/client", "/state-mode", "/controls", "/overlay", "/replay"];
const BUNDLED = ["@msgpack/msgpack", "xxhash-wasm"];

function licenceIn(folder) {
  const file = readdirSync(folder).find((name) => name.startsWith("LICENSE"));
  return readFileSync(`${folder}/${file}`, "utf8").trim();
}

export function bundleForBrowsers() {
  const notices = [
    `rollroom\n\n${licenceIn(".")}`,
    ...BUNDLED.map((name) => `${name}\n\n${licenceIn(`node_modules/${name}`)}`),
  ];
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
    footer: { js: `/*! ${notices.join("\n\n---\n")}\n*/` },
  });
}
