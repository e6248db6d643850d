// Real production builds of one game, played in Chromium against a server that runs its source.
// They hold the table in docs/determinism.md. Next.js, Parcel and Rollup need ALL_BUILDS=1.
import { cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { blocksOf, writeFiles } from "../docs/blocks.ts";
import { launch } from "../support/browsers.ts";
import { freePort, RUNTIMES, startProcess, until } from "../support/processes.ts";
import { install, run } from "./npm.ts";

const TOOLS = [
  "hono@4.13.28",
  "lodash@4.18.1",
  "lodash-es@4.18.1",
  "vite@8.4.5",
  "webpack@5.114.5",
];
const SLOW_TOOLS = ["next@16.5.3", "react@19.3.0", "react-dom@19.3.0", "parcel@2.16.4"];
SLOW_TOOLS.push(
  "rollup@4.71.1",
  "@rollup/plugin-node-resolve@16.1.0",
  "@rollup/plugin-commonjs@29.1.2",
);
// Parcel cannot read a package.json with the newest version of this dependency of its own.
SLOW_TOOLS.push("@lezer/lr@1.4.2");
const { ALL_BUILDS } = process.env;
const [bun] = RUNTIMES.bun;
const node = process.execPath;

const { root, tarball } = inject("packed");
const project = join(root, "builds");
const write = (files) => writeFiles(project, Object.entries(files));
const tool = (name, ...args) => run(project, join(project, "node_modules/.bin", name), ...args);
const htmlFor = (script) => `<!doctype html><script type="module" src="./${script}"></script>`;
const IMPORT = 'import { exactMath } from "rollroom/bundlers";';

const startServer = (command, PUBLIC = join(project, "out")) => startProcess(command, { PUBLIC });

let browser;
let server;
beforeAll(async () => {
  vi.stubEnv("NEXT_TELEMETRY_DISABLED", "1");
  vi.stubEnv("DO_NOT_TRACK", "1");
  cpSync("test/package/builds", project, { recursive: true });
  const settings = { private: true, type: "module" };
  const forParcel = { "@parcel/resolver-default": { packageExports: true } };
  write({
    "package.json": JSON.stringify({ ...settings, ...forParcel }),
    "index.html": htmlFor("page.js"),
    "ordered.html": htmlFor("ordered.js"),
    "threaded.html": htmlFor("threaded.js"),
    "out/index.html": "",
  });
  const tools = [...TOOLS, ...(ALL_BUILDS ? SLOW_TOOLS : [])];
  await install(project, "--install-links", tarball, "./drag", ...tools);
  browser = await launch("chromium");
  server = await startServer([node, join(project, "server.js")]);
}, 600_000);
afterAll(() => Promise.all([browser?.close(), server?.kill()]));

async function verdictAt(path, url = server.url) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  const errors = [];
  page.on("pageerror", ({ message }) => errors.push(message));
  await page.goto(`${url}/${path}`, { timeout: 0 });
  return until(() => errors[0] ?? page.evaluate(() => globalThis.verdict));
}

/** For the bundlers that write only a script. */
function verdictOf(script) {
  write({ [`out/${script}.html`]: htmlFor(script) });
  return verdictAt(`${script}.html`);
}

describe("Vite", () => {
  const configure = (plugins, more = "") =>
    write({
      "vite.config.js": `import { rollroom } from "rollroom/vite";
        export default { base: "./", plugins: [${plugins}], ${more} };`,
    });
  function build(name, plugins, input) {
    configure(plugins, `build: { rolldownOptions: { input: ${JSON.stringify(input)} } }`);
    return tool("vite", "build", "--outDir", `out/${name}`);
  }
  beforeAll(() => build("vite", "rollroom()", ["index.html", "threaded.html"]));

  test("is exact with the plugin, in a page and in a Web Worker", async () => {
    expect(await verdictAt("vite/index.html")).toBe("exact");
    expect(await verdictAt("vite/threaded.html")).toBe("exact");
  });

  test("desyncs without it", async () => {
    await build("bare-vite", "", ["ordered.html"]);
    expect(await verdictAt("bare-vite/ordered.html")).toBe("desync");
  });

  test("is exact in its dev server, which bundles packages apart", async () => {
    configure(
      "rollroom()",
      `server: { proxy: { "/rooms": { target: "${server.url}", ws: true } } }`,
    );
    const flags = ["--host", "127.0.0.1", "--port", `${await freePort()}`];
    const vite = join(project, "node_modules/.bin/vite");
    const dev = await startProcess([node, vite, project, ...flags], { NODE_ENV: "development" });
    onTestFinished(() => dev.kill());
    expect(await verdictAt("", dev.url)).toBe("exact");
  });

  test("makes a server that is exact, though it imports the game first", async () => {
    const source = readFileSync(join(project, "server.js"), "utf8");
    write({ "game-first.js": `import "./game.js";\n${source}` });
    configure("rollroom()", 'ssr: { noExternal: ["drag", "lodash", "lodash-es"] }');
    await tool("vite", "build", "--ssr", "game-first.js", "--minify", "--outDir", "built");
    const built = await startServer([node, join(project, "built/game-first.js")]);
    onTestFinished(() => built.kill());
    expect(await verdictAt("vite/index.html", built.url)).toBe("exact");
  });

  test.each(["bun", "deno"])("agrees with a server that %s runs from source", async (name) => {
    const source = readFileSync(join(project, "server.js"), "utf8");
    write({ [`${name}.js`]: source.replace("rollroom/node", `rollroom/${name}`) });
    // The starter's bunfig.toml, which Bun looks for in its working folder.
    cpSync("starter/bun", project, { recursive: true });
    const flags = name === "bun" ? ["--cwd", project] : [];
    const other = await startServer([...RUNTIMES[name], ...flags, join(project, `${name}.js`)]);
    onTestFinished(() => other.kill());
    expect(await verdictAt("vite/index.html", other.url)).toBe("exact");
  });
});

/** Each is given the entry, the name of the script to write, and the plugins. */
const SCRIPTS = {
  webpack: (entry, name, plugins) => `import webpack from "webpack";
    const output = { path: import.meta.dirname + "/out", filename: "${name}" };
    webpack({ mode: "production", entry: "./${entry}", output, plugins: [${plugins}] }, (error, stats) => {
      if (error || stats.hasErrors()) throw error ?? new Error(stats.toString());
    });`,
  esbuild: (entry, name, plugins) => `import { build } from "esbuild";
    await build({ entryPoints: ["${entry}"], outfile: "out/${name}", bundle: true, minify: true, format: "esm", plugins: [${plugins}] });`,
  bun: (entry, name, plugins) =>
    `await Bun.build({ entrypoints: ["${entry}"], outdir: "out", naming: "${name}", minify: true, plugins: [${plugins}] });`,
  rollup: (entry, name, plugins) => `import { rollup } from "rollup";
    import commonjs from "@rollup/plugin-commonjs";
    import resolve from "@rollup/plugin-node-resolve";
    const bundle = await rollup({ input: "${entry}", plugins: [resolve({ browser: true }), commonjs(), ${plugins}] });
    await bundle.write({ file: "out/${name}" });`,
  rolldown: (entry, name, plugins) => `import { build } from "rolldown";
    await build({ input: "${entry}", output: { file: "out/${name}", minify: true }, plugins: [${plugins}] });`,
};

describe.each([
  ["webpack", "exact"],
  ["esbuild", "exact"],
  ["bun", "exact"],
  ["rolldown", "desync", "rollup"],
  ...(ALL_BUILDS ? [["rollup", "desync"]] : []),
])("%s", (bundler, withoutPlugin, plugin = bundler) => {
  async function verdictOfBuild(entry, plugins) {
    const name = `${bundler}-${entry}`;
    write({ "build.js": IMPORT + SCRIPTS[bundler](entry, name, plugins) });
    await run(project, bundler === "bun" ? bun : node, "build.js");
    return verdictOf(name);
  }

  test("is exact with the plugin", async () => {
    expect(await verdictOfBuild("page.js", `exactMath.${plugin}()`)).toBe("exact");
  });

  test(`without it, and with Rollroom imported first: ${withoutPlugin}`, async () => {
    expect(await verdictOfBuild("ordered.js", "")).toBe(withoutPlugin);
  });
});

describe.runIf(ALL_BUILDS)("Next.js", { timeout: 600_000 }, () => {
  test.each([
    ["--turbopack", "exactMath.next", "exact"],
    ["--webpack", "exactMath.next", "exact"],
    ["--turbopack", "Object", "desync"],
  ])("with %s and %s(config): %s", async (flag, wrapper, verdict) => {
    const name = `next${flag}-${verdict}`;
    const page = readFileSync(resolve("test/package/builds/app/page.js"), "utf8");
    const first = verdict === "desync" ? 'import "rollroom/libraries";' : "";
    write({
      "app/page.js": page.replace("import", `${first}import`),
      "next.config.js": `${IMPORT}
        export default ${wrapper}({ output: "export", distDir: "out/${name}", assetPrefix: "/${name}" });`,
    });
    await tool("next", "build", flag);
    expect(await verdictAt(`${name}/index.html`)).toBe(verdict);
  });
});

describe.runIf(ALL_BUILDS)("Parcel", { timeout: 600_000 }, () => {
  test.each([
    ["index.html", "the manual's .parcelrc", "exact"],
    ["ordered.html", "its defaults", "desync"],
  ])("builds %s with %s: %s", async (page, _, verdict) => {
    const { code } = blocksOf("docs/determinism.md").find((it) => it.language === "json");
    write({ ".parcelrc": verdict === "exact" ? code : '{ "extends": "@parcel/config-default" }' });
    const flags = ["--dist-dir", `out/parcel-${verdict}`, "--public-url", "./", "--no-autoinstall"];
    await tool("parcel", "build", page, ...flags);
    expect(await verdictAt(`parcel-${verdict}/${page}`)).toBe(verdict);
  });
});
