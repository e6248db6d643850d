// A module runs once, when it is first imported. So a page or a server that imports a package before
// it imports Rollroom has loaded that package too soon, whatever the game's own file says.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { build, type Metafile } from "esbuild";
import { SCRIPT_FILE } from "../../bundle.ts";
import { projectOf } from "../builds/bundlers.ts";
import type { MathUse } from "./math-use.ts";

/** The entry points that put the forwarders into `Math` as they load. */
export const FORWARDING =
  /^rollroom(\/(libraries|client|local|testing|cloudflare|bun|deno|node))?$/;
const HOST = /^rollroom\/(cloudflare|bun|deno|node)$/;

const PRELOAD = /^[^#\n]*preload\b[^\]]*rollroom\/libraries/m;
const IMPORT_FIRST = 'make this its first import: import "rollroom/libraries";';
const PRELOAD_ON_BUN =
  'Bun runs CommonJS before all other imports. Put this at the top of bunfig.toml: preload = ["rollroom/libraries"]';

const MAX_FILES = 2000;
const NOT_SOURCE = /^(\.|node_modules$|dist$|build$|public$)|\.d\.ts$/;

export interface EarlyImport {
  /** The file that nothing imports, and from which the program starts. */
  readonly entry: string;
  readonly package: string;
  /** Then it may well run with no build, or with another than the page's. */
  readonly isServer: boolean;
  readonly fix: string;
}

function scriptsIn(root: string): string[] {
  const scripts: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    if (scripts.length + folders.length > MAX_FILES) break;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (NOT_SOURCE.test(entry.name)) continue;
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      else if (SCRIPT_FILE.test(entry.name)) scripts.push(join(folder, entry.name));
    }
  }
  return scripts;
}

/** Each file's imports, in order. A file that does not compile is left out. */
async function importsOf(files: string[]): Promise<Metafile["inputs"]> {
  const { metafile, errors } = await build({
    entryPoints: files,
    outdir: "unwritten",
    entryNames: "[hash]",
    format: "esm",
    platform: "node",
    write: false,
    metafile: true,
    logLevel: "silent",
  }).catch((failure) => failure);
  if (metafile) {
    const outputs = Object.values((metafile as Metafile).outputs);
    return Object.fromEntries(outputs.map((it) => [resolve(`${it.entryPoint}`), it as never]));
  }
  const broken = new Set(errors.map((it: never) => resolve(Object(it).location?.file ?? "")));
  const rest = files.filter((file) => !broken.has(file));
  return rest.length < files.length ? importsOf(rest) : {};
}

function preloadsOnBun(project: string): boolean {
  return ["bunfig.toml", "package.json"]
    .map((name) => join(project, name))
    .some((path) => existsSync(path) && PRELOAD.test(readFileSync(path, "utf8")));
}

/** The project's programs that use `gameFile`, and import a package of `uses` before the forwarders. */
export async function earlyImports(
  gameFile: string,
  uses: readonly MathUse[],
): Promise<EarlyImport[]> {
  const game = resolve(gameFile);
  const graph = await importsOf(scriptsIn(projectOf(game)));
  const withoutEnding = (path: string): string => path.replace(SCRIPT_FILE, "");
  const byStem = new Map(Object.keys(graph).map((file) => [withoutEnding(file), file]));
  const targetsOf = (file: string): string[] =>
    (graph[file]?.imports ?? []).map(({ path }) => {
      const stem = withoutEnding(resolve(dirname(file), path));
      return (
        (path.startsWith(".") && (byStem.get(stem) ?? byStem.get(join(stem, "index")))) || path
      );
    });
  const imported = new Set(Object.keys(graph).flatMap(targetsOf));

  return Object.keys(graph).flatMap((entry) => {
    if (imported.has(entry)) return [];
    const order = new Set<string>();
    const visit = (file: string): void => {
      if (order.has(file)) return;
      order.add(file);
      targetsOf(file).forEach(visit);
    };
    visit(entry);
    if (!order.has(game)) return [];
    const paths = [...order];
    const before = paths.slice(
      0,
      Math.max(
        0,
        paths.findIndex((path) => FORWARDING.test(path)),
      ),
    );
    const isServer = paths.some((path) => HOST.test(path));
    const isOnBun = order.has("rollroom/bun");
    if (isOnBun && preloadsOnBun(projectOf(game))) return [];
    const packages = new Map(uses.map((use) => [use.package, use.mayBeCommonJs]));
    return [...packages].flatMap(([name, mayBeCommonJs]) => {
      const early = { entry: relative(".", entry), package: name, isServer };
      if (isOnBun && mayBeCommonJs) return { ...early, fix: PRELOAD_ON_BUN };
      const isEarly = before.some((path) => path === name || path.startsWith(`${name}/`));
      return isEarly ? { ...early, fix: IMPORT_FIRST } : [];
    });
  });
}
