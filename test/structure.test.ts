import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { beforeAll, expect, test } from "vitest";

const SDK_BUDGET_BYTES = 22_000;

const CORES = ["sim", "protocol", "room", "client-sdk"];
/** The table of folders in the docs: each with the layers that its last column names. */
const LAYERS = Object.fromEntries(
  [...readFileSync("docs/concepts.md", "utf8").matchAll(/^\| `src\/(.+?)` .*\|(.+)\|/gm)].map(
    ([, folder, cell]) => [folder, cell.match(/[\w-]+/g)],
  ),
);
/** A folder may also import what those may. */
const mayImport = (from, to) =>
  LAYERS[from].some((it) => it === "all" || it === to || (it in LAYERS && mayImport(it, to)));

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const sources = readdirSync("src", { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => `src/${path.replaceAll("\\", "/")}`);
const layerOf = (path) => path.split("/")[1];

/** Of code that runs, as the bundler sees them. */
let packageImports;
beforeAll(async () => {
  const { metafile } = await build({
    entryPoints: sources,
    outdir: "unused",
    format: "esm",
    write: false,
    metafile: true,
  });
  packageImports = Object.values(metafile.outputs).flatMap(({ entryPoint, imports }) =>
    imports.filter(({ path }) => !path.startsWith(".")).map(({ path }) => [entryPoint, path]),
  );
});

test("imports point one way, as docs/concepts.md says, those of types too", () => {
  expect(Object.keys(LAYERS).sort()).toEqual([...new Set(sources.map(layerOf))].sort());
  expect([mayImport("hosts", "sim"), mayImport("room", "client-sdk")]).toEqual([true, false]);
  const crossings = sources.flatMap((path) =>
    [...readFileSync(path, "utf8").matchAll(/(?:from |import\(?\s*)"(\.\.\/[^"]+)"/g)]
      .map(([, target]) => [path, new URL(target, `file:///${path}`).pathname.slice(1)])
      .filter(([from, to]) => layerOf(from) !== layerOf(to)),
  );
  expect(crossings.length).toBeGreaterThan(100);
  expect(crossings.filter(([from, to]) => !mayImport(layerOf(from), layerOf(to)))).toEqual([]);
});

test("the cores import nothing of a runtime's", () => {
  const ofRuntimes = packageImports.filter(([, name]) => /^(node|bun|cloudflare):|^ws$/.test(name));
  expect(ofRuntimes).toContainEqual(["src/hosts/node.ts", "ws"]);
  expect(ofRuntimes.filter(([path]) => CORES.includes(layerOf(path)))).toEqual([]);
});

test("every package that the source imports is installed with it, or is a peer", () => {
  const declared = { ...manifest.dependencies, ...manifest.peerDependencies };
  const missing = packageImports.filter(
    ([, name]) => !name.startsWith("node:") && !declared[/^(@[^/]+\/)?[^/]+/.exec(name)[0]],
  );
  expect(missing).toEqual([]);
});

test(`what a page imports to join and play is at most ${SDK_BUDGET_BYTES} bytes, minified and gzipped`, async () => {
  const contents = `
    export { defineGame, input } from "rollroom";
    export { joinRoom } from "rollroom/client";`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    write: false,
  });
  expect(gzipSync(outputFiles[0].contents, { level: 9 }).length).toBeLessThanOrEqual(
    SDK_BUDGET_BYTES,
  );
});
