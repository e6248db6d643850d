// A module runs once, when it is first imported. So a page or a server that imports a package before
// it imports the game has loaded that package too soon, whatever the game's own file says.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { build, type Metafile } from "esbuild";
import { SCRIPT_FILE } from "../../bundle.ts";

export const LIBRARIES = "rollroom/libraries";

const MAX_FILES = 2000;
const NOT_SOURCE = /^(\.|node_modules$|dist$|build$|public$)|\.d\.ts$/;

export interface EarlyImport {
  /** The file that nothing imports, and from which the program starts. */
  readonly entry: string;
  readonly package: string;
}

function projectOf(file: string): string {
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "package.json"))) return folder;
  }
  return dirname(file);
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

/** The project's programs that use `gameFile`, and import one of `packages` before the forwarders. */
export async function earlyImports(
  gameFile: string,
  packages: readonly string[],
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
    const before = [...order].slice(0, Math.max(0, [...order].indexOf(LIBRARIES)));
    return packages
      .filter((name) => before.some((path) => path === name || path.startsWith(`${name}/`)))
      .map((name) => ({ entry: relative(".", entry), package: name }));
  });
}
