import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

/** Bundles a file of this folder, with the `src` of `checkout` in place of this repository's. */
export async function bundleChild(file: string, checkout: string, outfile: string): Promise<void> {
  if (!existsSync(resolve(checkout, "src/testing/world.ts"))) {
    throw new Error(`"${checkout}" is not a checkout of Rollroom's repository.`);
  }
  await build({
    entryPoints: [`bench/crowd/${file}`],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    alias: { rollroom: resolve(checkout, "src/sim/index.ts") },
    plugins: [
      {
        name: "checkout",
        setup: ({ onResolve }) =>
          onResolve({ filter: /^\.\.\/\.\.\/src\// }, ({ path }) => {
            const theirs = resolve(checkout, path.replace("../../", ""));
            // A tool that the benchmark uses may be newer than the checkout.
            return existsSync(theirs) ? { path: theirs } : undefined;
          }),
      },
    ],
  });
}
