// The browser code of the playground and of the Vite plugin, each bundled beside what serves it.
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { noticesOf } from "./notices.js";

export async function bundlePlayground() {
  const common = { bundle: true, minify: true, target: "es2022", outdir: "dist/cli/playground" };
  const footer = { js: noticesOf(["preact", "xxhash-wasm"]) };
  const panel = "src/playground/panel";
  await build({ ...common, footer, format: "esm", entryPoints: { panel: `${panel}/main.tsx` } });
  await build({ ...common, entryPoints: { panel: `${panel}/style.css` } });
  // A classic script, so that it runs before any module of the user's page.
  await build({ ...common, entryPoints: { probe: "src/playground/probe/main.ts" } });
  const page = { page: "src/vite/page/main.ts" };
  await build({ ...common, outdir: "dist/vite", format: "esm", entryPoints: page });
  // The compiler checked these, and nothing loads its output.
  rmSync("dist/playground", { recursive: true });
}
