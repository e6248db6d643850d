// Compiles the package to dist/, writes llms.txt, and bundles each example's pages into its public/ folder.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { bundleForBrowsers } from "./browser-bundle.js";
import { llmsText } from "./llms.js";
import { bundlePlayground } from "./playground-bundle.js";

// CI builds once and names the folder here, since its steps read dist/ side by side.
if (process.env.ALREADY_BUILT === process.cwd()) process.exit();

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
await bundleForBrowsers();
await bundlePlayground();
writeFileSync("llms.txt", llmsText());

const { exactMath } = await import("../dist/bundlers/index.js");
for (const name of readdirSync("examples")) {
  const pages = ["main", "replay", "offline"].map((page) => `examples/${name}/page/${page}.ts`);
  if (!pages.some(existsSync)) continue;
  await build({
    entryPoints: pages.filter(existsSync),
    outdir: `examples/${name}/public`,
    bundle: true,
    minify: true,
    sourcemap: true,
    format: "esm",
    target: "es2022",
    plugins: [exactMath.esbuild()],
  });
}
