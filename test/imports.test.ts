// Vitest gives `undefined` for an imported name that does not exist, and no compiler reads the
// tests. So esbuild links them here.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { project } from "./support/cli.ts";

/** These are compiled by tests of their own, or only once they stand beside other files. */
const LEFT_OUT =
  /node_modules|^test.(types|check.fixtures.libraries|docs.preludes|package.project|kept.releases)/;

/** Other people's packages stay unread: their versions are locked, and some are not installed. */
const onlyOurs = {
  name: "only-ours",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^[^.]/ }, ({ path, kind }) =>
      kind === "entry-point" || /^rollroom(\/|$)/.test(path) ? undefined : { external: true },
    ),
};

async function brokenImports(entryPoints) {
  const { errors } = await build({
    entryPoints,
    outdir: "unwritten",
    entryNames: "[hash]",
    write: false,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    loader: { ".wasm": "empty" },
    plugins: [onlyOurs],
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
    logLevel: "silent",
    logOverride: { "import-is-undefined": "error" },
  }).catch((failure) => failure);
  return errors.map(({ location, text }) => `${location?.file}:${location?.line} ${text}`);
}

test("every name that a test, a benchmark or a script imports exists", async () => {
  const files = ["test", "bench", "scripts"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((it) => join(folder, it)))
    .filter((path) => /\.[jt]s$/.test(path) && !LEFT_OUT.test(path));
  expect(files).toContain(join("test", "imports.test.ts"));
  expect(await brokenImports(files)).toEqual([]);
});

test.each([
  ['import { gone } from "./other.ts"; console.log({ ...gone });', /No matching export.*"gone"/],
  ['import * as other from "./other.ts"; console.log(other.gone);', /"gone" will always be undef/],
  ['import { here } from "./moved.ts"; console.log(here);', /Could not resolve ".\/moved.ts"/],
])("a broken import is found: %s", async (source, message) => {
  const file = project({ "case.ts": source, "other.ts": "export const here = 1;" });
  expect(await brokenImports([file])).toEqual([expect.stringMatching(message)]);
});
