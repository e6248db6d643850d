// Compiles the package to dist/, then bundles each example's page into its public/ folder.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });

for (const name of readdirSync("examples")) {
  if (!existsSync(`examples/${name}/page/main.ts`)) continue;
  await build({
    entryPoints: [`examples/${name}/page/main.ts`],
    outdir: `examples/${name}/public`,
    bundle: true,
    minify: true,
    sourcemap: true,
    format: "esm",
    target: "es2022",
  });
}
