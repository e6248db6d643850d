// Turns a game's files into one module that an engine can run.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { builtinModules, createRequire } from "node:module";
import { extname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import {
  type BuildOptions,
  build,
  type Loader,
  type Message,
  type Plugin,
  transform,
} from "esbuild";
import { fail } from "../base/error.ts";

/** The path of one of Rollroom's modules, such as `sim/index`, as source or compiled. */
export const ownModule = (name: string): string =>
  fileURLToPath(new URL(`../${name}${extname(import.meta.url)}`, import.meta.url));

export const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;
const loaderOf = (path: string): Loader => extname(path).replace(/\.[cm]?/, "") as Loader;

/** esbuild's failure as one of ours, with file and line. */
export function explainBuildFailure(thrown: unknown): never {
  const { errors } = thrown as { errors?: Message[] };
  if (!errors) throw thrown;
  const lines = errors
    .slice(0, 10)
    .map(({ location: at, text }) =>
      at ? `${at.file}:${at.line}:${at.column + 1} ${text}` : text,
    );
  return fail("bad_game", `The game does not compile.\n  ${lines.join("\n  ")}`);
}

/** A game gets this copy of Rollroom, so that it and the command share one swap of `Math`. */
const ownRollroom = (external: boolean): Plugin => ({
  name: "rollroom",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^rollroom(\/|$)/ }, ({ path: name, kind }) => {
      // `require` cannot load an ES module, so it gets one in the bundle that passes it on.
      if (external && kind === "require-call") return { path: name, namespace: "required" };
      // These differ by target, which only esbuild knows.
      if (name.startsWith("rollroom/rapier/wasm")) return undefined;
      const own = { rollroom: "sim/index", "rollroom/libraries": "sim/libraries" }[name];
      const path = own ? ownModule(own) : createRequire(import.meta.url).resolve(name);
      // An import that stays outside the bundle would run first, wherever the game has it.
      const staysOut = external && name !== "rollroom/libraries";
      return staysOut ? { path: pathToFileURL(path).href, external } : { path };
    });
    onResolve({ filter: /\/forwarders\.[jt]s$/ }, ({ importer }) =>
      external && importer === ownModule("sim/libraries")
        ? { path: pathToFileURL(ownModule("sim/math/forwarders")).href, external }
        : undefined,
    );
    onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
      contents: `export * from ${JSON.stringify(path)};`,
    }));
  },
});

/** A game finds the files that it loads from `import.meta`, which must not move with the bundle. */
const keepImportMeta: Plugin = {
  name: "import-meta",
  setup({ onLoad }) {
    onLoad({ filter: SCRIPT_FILE }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      if (!/import\.meta\.(url|dirname|filename)/.test(source)) return undefined;
      const url = pathToFileURL(path);
      const define = {
        "import.meta.url": JSON.stringify(url),
        "import.meta.filename": JSON.stringify(path),
        "import.meta.dirname": JSON.stringify(fileURLToPath(new URL(".", url)).slice(0, -1)),
      };
      const options = { define, loader: loaderOf(path), sourcefile: path };
      return { contents: (await transform(source, { ...options, sourcemap: "inline" })).code };
    });
  },
};

/** Importing a `.wasm` file gives a `WebAssembly.Module`, as it does in a Worker. */
const wasmModules: Plugin = {
  name: "wasm",
  setup({ onLoad }) {
    onLoad({ filter: /\.wasm$/ }, async ({ path }) => {
      const text = await readFile(path, "base64");
      const bytes = `Uint8Array.from(atob("${text}"), (character) => character.charCodeAt(0))`;
      return { contents: `export default new WebAssembly.Module(${bytes});` };
    });
  },
};

/** As Wrangler does, finds a `.wasm` file in a package whose `exports` leave it out. */
export const packagedWasm: Plugin = {
  name: "packaged-wasm",
  setup({ onResolve }) {
    onResolve({ filter: /^[@\w].*\.wasm$/ }, ({ path: name, resolveDir }) => {
      const folders = createRequire(join(resolveDir, "index.js")).resolve.paths(name) ?? [];
      const path = folders.map((folder) => join(folder, name)).find(existsSync);
      return path ? { path } : undefined;
    });
  },
};

/** What a package written for `require` needs to reach Node's own modules from an ES module. */
const REQUIRE = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`;

const NODE_MODULES = ["node:*", ...builtinModules];

export type Target = "here" | "process" | "browser" | "workerd";

const TARGETS: Record<Target, BuildOptions> = {
  here: { platform: "node", banner: { js: REQUIRE }, sourcemap: "inline" },
  process: { platform: "node", banner: { js: REQUIRE } },
  browser: { platform: "browser", external: NODE_MODULES },
  workerd: {
    platform: "browser",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*", ...NODE_MODULES],
    // workerd compiles no Wasm from bytes, so each file stays a module of its own.
    loader: { ".wasm": "copy" },
  },
};

/**
 * Writes the module `source` and all that it imports to `outfile`. The target `here` is this
 * process, whose Rollroom is imported and not copied.
 *
 * @throws `bad_game` if it does not compile.
 */
export async function bundle(source: string, target: Target, outfile: string): Promise<void> {
  await build({
    // A server imports Rollroom before its game, whatever order the game's own imports are in.
    stdin: { contents: `import "rollroom/libraries";\n${source}`, resolveDir: process.cwd() },
    outfile,
    bundle: true,
    format: "esm",
    target: "es2022",
    mainFields: TARGETS[target].platform === "node" ? ["module", "main"] : undefined,
    logLevel: "silent",
    plugins: [
      ownRollroom(target === "here"),
      keepImportMeta,
      ...(target === "workerd" ? [packagedWasm] : [wasmModules]),
    ],
    ...TARGETS[target],
  }).catch(explainBuildFailure);
}
