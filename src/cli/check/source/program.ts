// A game's own files as one JavaScript module. In one module an import is just a variable, and the
// code that the game does not use, such as a page's helpers in a shared file, is gone.
import { SourceMap } from "node:module";
import { relative, resolve } from "node:path";
import { parse } from "acorn";
import { build, type Plugin } from "esbuild";
import type { Node, Program } from "estree";
import { explainBuildFailure, SCRIPT_FILE } from "../../bundle.ts";

export interface Place {
  /** From the working folder. */
  readonly file: string;
  /** From 1, like `column`. */
  readonly line: number;
  readonly column: number;
  /** All of the file. */
  readonly lines: readonly string[];
}

export interface Source {
  readonly program: Program;
  readonly fileCount: number;
  /** Nothing for the code that the bundler adds. */
  placeOf(node: Node): Place | undefined;
}

type Reach = "project" | "with packages";

/** An alias or a workspace looks like a package, so only where an import leads can tell. */
const scriptsOnly = (reach: Reach): Plugin => ({
  name: "scripts-only",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, async ({ path, pluginData, kind, importer, resolveDir }) => {
      if (pluginData || !importer || importer === "<stdin>") return undefined;
      if (/^rollroom(\/|$)/.test(path)) return { path, external: true };
      const found = await bundler.resolve(path, { kind, importer, resolveDir, pluginData: true });
      const isRelative = path.startsWith(".");
      if (isRelative && found.errors.length) return undefined;
      const isLeftOut =
        reach === "project" && !isRelative && /[\\/]node_modules[\\/]/.test(found.path);
      return SCRIPT_FILE.test(found.path) && !isLeftOut ? undefined : { path, external: true };
    });
  },
});

const bundleOf = (file: string, exports: string, reach: Reach) =>
  build({
    stdin: {
      contents: `export ${exports} from ${JSON.stringify(resolve(file))};`,
      resolveDir: ".",
    },
    outfile: "game.js",
    write: false,
    bundle: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    target: "es2022",
    sourcemap: "external",
    metafile: true,
    logLevel: "silent",
    plugins: [scriptsOnly(reach)],
  });

/** A game that is not the default export is told from the other exports by how it is made. */
async function bundleOfNamed(file: string, reach: Reach): ReturnType<typeof bundleOf> {
  const whole = await bundleOf(file, "*", reach);
  const name = /^var (\w+) = defineGame\(/m.exec(whole.outputFiles.at(-1)?.text ?? "")?.[1];
  return name ? bundleOf(file, `{ ${name} }`, reach).catch(() => whole) : whole;
}

/** @throws `bad_game` if the game does not compile. */
export async function readSource(file: string, reach: Reach = "project"): Promise<Source> {
  const { outputFiles, metafile } = await bundleOf(file, "{ default }", reach)
    .catch(() => bundleOfNamed(file, reach))
    .catch(explainBuildFailure);
  const [map, code] = [".map", ".js"].map(
    (end) => outputFiles.find(({ path }) => path.endsWith(end))?.text,
  ) as [string, string];
  const payload = JSON.parse(map);
  const sourceMap = new SourceMap(payload);
  const files = new Map<string, string[]>(
    payload.sources.map((source: string, i: number) => [
      source,
      (payload.sourcesContent[i] ?? "").split(/\r\n|[\n\r\u2028\u2029]/),
    ]),
  );
  const options = { ecmaVersion: "latest", sourceType: "module" } as const;
  return {
    program: parse(code, { ...options, locations: true, ranges: true }) as Program,
    fileCount: Object.keys(metafile.inputs).length - 1,
    placeOf({ loc }) {
      const entry = loc && sourceMap.findEntry(loc.start.line - 1, loc.start.column);
      if (!(entry && "originalSource" in entry)) return undefined;
      const { originalSource, originalLine, originalColumn } = entry;
      return {
        file: relative(".", decodeURI(originalSource)),
        line: originalLine + 1,
        column: originalColumn + 1,
        lines: files.get(originalSource) ?? [],
      };
    },
  };
}
