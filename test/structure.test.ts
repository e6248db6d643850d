import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { beforeAll, expect, test } from "vitest";

const SDK_BUDGET_BYTES = 36_000;

const CORES = ["base", "sim", "protocol", "stream", "storage", "room", "client-sdk", "modes"];
/** The table of folders in the docs: each with the layers that its last column names. */
const LAYERS = Object.fromEntries(
  [...readFileSync("docs/internals.md", "utf8").matchAll(/^\| `src\/(.+?)` .*\|(.+)\|/gm)].map(
    ([, folder, cell]) => [folder, cell.match(/[\w-]+/g)],
  ),
);
/** A folder may also import what those may. */
const mayImport = (from, to) =>
  LAYERS[from].some((it) => it === "all" || it === to || (it in LAYERS && mayImport(it, to)));

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const sources = readdirSync("src", { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => `src/${path.replaceAll("\\", "/")}`);
const layerOf = (path) => path.split("/")[1];

/** Those of types too. */
const importsOf = (path) =>
  [...readFileSync(path, "utf8").matchAll(/(?:from |import\(?\s*)"(\.\.?\/[^"]+\.tsx?)"/g)]
    .map(([, target]) => new URL(target, `file:///${path}`).pathname.slice(1))
    .filter((target) => sources.includes(target));

async function bundle(contents) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    write: false,
    metafile: true,
  });
  const inputs = Object.entries(Object.values(metafile.outputs)[0].inputs);
  const files = inputs.filter(([, { bytesInOutput }]) => bytesInOutput).map(([path]) => path);
  return { code: outputFiles[0].contents, files };
}

const PAGE_CORE = `
  export { defineGame, input } from "rollroom";
  export { joinRoom } from "rollroom/client";`;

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

test("imports point one way, as docs/internals.md says, those of types too", () => {
  expect(Object.keys(LAYERS).sort()).toEqual([...new Set(sources.map(layerOf))].sort());
  expect([mayImport("hosts", "sim"), mayImport("room", "client-sdk")]).toEqual([true, false]);
  const crossings = sources
    .flatMap((path) => importsOf(path).map((target) => [path, target]))
    .filter(([from, to]) => layerOf(from) !== layerOf(to));
  expect(crossings.length).toBeGreaterThan(100);
  expect(crossings.filter(([from, to]) => !mayImport(layerOf(from), layerOf(to)))).toEqual([]);
});

test("storage takes none of the wire's messages, so the wire can change without it", () => {
  const taken = sources.filter((path) => layerOf(path) === "storage").flatMap(importsOf);
  expect([...new Set(taken.filter((path) => layerOf(path) === "protocol"))].sort()).toEqual(
    ["identity", "limits", "snapshot"].map((name) => `src/protocol/${name}.ts`),
  );
});

test("no file imports itself by way of others, not even for a type", () => {
  const cycles = [];
  const done = new Set();
  const visit = (path, chain) => {
    if (chain.includes(path)) cycles.push(chain.slice(chain.indexOf(path)).join(" > "));
    else if (!done.has(path)) for (const next of importsOf(path)) visit(next, [...chain, path]);
    done.add(path);
  };
  for (const path of sources) visit(path, []);
  expect(cycles).toEqual([]);
});

test("only the entry points that choose a mode reach into src/modes, and none asks which it is", () => {
  // Local play brings a mode of its own, whatever the game's.
  const outside = sources.filter((path) => !["modes", "local"].includes(layerOf(path)));
  const reached = outside.flatMap(importsOf).filter((path) => layerOf(path) === "modes");
  expect([...new Set(reached)].sort()).toEqual(
    ["client", "expected", "filter", "room"].map((name) => `src/modes/${name}.ts`),
  );
  const asks = (path) => /mode\.name\s*([!=]==|\))/.test(readFileSync(path, "utf8"));
  expect(sources.filter(asks)).toEqual([...new Set(reached)].sort());
});

test("a page bundles no room half, and state mode only if its game uses it", async () => {
  const ofRoom = (path) => /\/room[/.]|\/stream\//.test(path);
  const plain = await bundle(PAGE_CORE);
  const hidden = await bundle(`${PAGE_CORE} export { stateMode } from "rollroom/state-mode";`);
  expect(plain.files.filter((path) => path.includes("modes/state"))).toEqual([]);
  expect(hidden.files).toContain("dist/modes/state/client.js");
  expect(hidden.files.filter(ofRoom)).toEqual([]);
});

test("a page bundles the lobby only if it imports it, and then nothing of the server's", async () => {
  const ofLobby = (path) => /lobby|protocol\/code/.test(path);
  const finding = await bundle(`${PAGE_CORE} export * from "rollroom/lobby";`);
  expect((await bundle(PAGE_CORE)).files.filter(ofLobby)).toEqual([]);
  expect(finding.files.filter(ofLobby)).toContain("dist/page/lobby/quick-match.js");
  expect(
    finding.files.filter((path) => /^dist\/(matchmaking|room|server|hosts)\//.test(path)),
  ).toEqual([]);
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
  // The playground ships as a bundle.
  expect(missing.filter(([path]) => layerOf(path) !== "playground")).toEqual([]);
});

test(`what a page imports to join and play is at most ${SDK_BUDGET_BYTES} bytes, minified and gzipped`, async () => {
  const { code } = await bundle(PAGE_CORE);
  expect(gzipSync(code, { level: 9 }).length).toBeLessThanOrEqual(SDK_BUDGET_BYTES);
});
