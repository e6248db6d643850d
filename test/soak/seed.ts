import { createRequire } from "node:module";
import { resolve } from "node:path";
import { compileFunction } from "node:vm";
import { build } from "esbuild";
import { planOf } from "./plan.ts";
import { runSeed } from "./run.ts";

const ENTRY = resolve("test/soak/run.ts");
let compiled;

/** A buffer that a module keeps grows once, and then hides what goes wrong as it grows. */
async function loadAfresh() {
  compiled ??= build({
    entryPoints: [ENTRY],
    bundle: true,
    format: "cjs",
    platform: "node",
    packages: "external",
    write: false,
  }).then(({ outputFiles }) => compileFunction(outputFiles[0].text, ["module", "require"]));
  const module = {};
  (await compiled)(module, createRequire(ENTRY));
  return module.exports.runSeed;
}

/** The problems of one seed, which runs on freshly loaded modules if its plan says so. */
export async function problemsOf(seed, trace?) {
  const run = planOf(seed).has.freshModules ? await loadAfresh() : runSeed;
  return run(seed, trace);
}
