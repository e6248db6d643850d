// Which bundlers a project uses, and whether they have Rollroom's transform.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { SWAPPED } from "../../../sim/math/forwarders.ts";

export interface Bundler {
  readonly name: string;
  /** How a script of package.json runs it. */
  readonly command: RegExp;
  readonly configFile: RegExp;
  /** What a configuration that has the transform says. */
  readonly transform: RegExp;
  /** The functions of `Math` that it may take out of the swap's reach, without the transform. */
  readonly changes: readonly string[];
  readonly remedy: string;
}

const BUNDLERS: readonly Bundler[] = [
  {
    name: "Vite",
    command: /\bvite build\b/,
    configFile: /^vite\.config\./,
    transform: /["']rollroom\/vite["']/,
    changes: ["pow", "random"],
    remedy: `Add rollroom() from "rollroom/vite" to the plugins in Vite's config`,
  },
  {
    name: "Next.js",
    command: /\bnext build\b/,
    configFile: /^next\.config\./,
    transform: /\bexactMath\.next\b/,
    changes: SWAPPED,
    remedy: `Export exactMath.next(config) from next.config, with exactMath from "rollroom/bundlers"`,
  },
  {
    name: "Parcel",
    command: /\bparcel build\b/,
    configFile: /^\.parcelrc$/,
    transform: /\brollroom\/dist\/bundlers\/parcel\.js\b/,
    changes: SWAPPED,
    remedy: `Put "./node_modules/rollroom/dist/bundlers/parcel.js" first among the transformers for scripts in .parcelrc`,
  },
  {
    name: "Rolldown",
    command: /\brolldown\b/,
    configFile: /^rolldown\.config\./,
    transform: /\bexactMath\.rollup\b/,
    changes: ["pow", "random"],
    remedy: `Add exactMath.rollup() from "rollroom/bundlers" to Rolldown's plugins`,
  },
  {
    name: "Rollup",
    command: /\brollup\b/,
    configFile: /^rollup\.config\./,
    transform: /\bexactMath\.rollup\b/,
    changes: ["random"],
    remedy: `Add exactMath.rollup() from "rollroom/bundlers" to Rollup's plugins`,
  },
  {
    name: "webpack",
    command: /(?<![\w-])webpack\b/,
    configFile: /^webpack\./,
    transform: /\bexactMath\.webpack\b/,
    changes: [],
    remedy: `Add exactMath.webpack() from "rollroom/bundlers" to webpack's plugins`,
  },
];

export interface Build {
  readonly bundler: Bundler;
  /** The file that shows that the project uses it. */
  readonly file: string;
  readonly hasTransform: boolean;
}

/** The nearest folder that has a package.json, or else the file's own. */
export function projectOf(file: string): string {
  const own = dirname(resolve(file));
  for (let folder = own; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "package.json"))) return folder;
  }
  return own;
}

const COMMENT = /^\s*(\/\/.*|\/\*[\s\S]*?\*\/)/gm;
const RELATIVE_PATH = /(?<=["'])\.\.?\/[^"'\n]+(?=["'])/g;
const ENDINGS = ["", ".ts", ".js", ".mjs"];

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();
const textOf = (path: string): string => readFileSync(path, "utf8").replace(COMMENT, "");

/** A configuration, and the files that it names, one of which may hold its plugins. */
function withNamedFiles(config: string): string[] {
  const text = textOf(config);
  const named = (text.match(RELATIVE_PATH) ?? []).flatMap((path) =>
    ENDINGS.map((ending) => resolve(dirname(config), path + ending)).filter(isFile),
  );
  return [text, ...named.map(textOf)];
}

function buildsIn(folder: string): Build[] {
  const manifest = join(folder, "package.json");
  // Not parsed: a package.json that is broken is npm's to report.
  const scripts =
    isFile(manifest) &&
    /"scripts"\s*:\s*\{(?:"(?:\\.|[^"\\])*"|[^"}])*/.exec(textOf(manifest))?.[0];
  const lines = (scripts || "").split(/",|&&/);
  return BUNDLERS.flatMap((bundler) => {
    const commands = lines.filter((line) => bundler.command.test(line));
    const configs = [
      ...readdirSync(folder).filter((name) => bundler.configFile.test(name)),
      ...commands.flatMap((line) => /\s(?:--config|-c)[ =]([^\s"]+)/.exec(line)?.[1] ?? []),
    ]
      .map((name) => resolve(folder, name))
      .filter(isFile);
    if (!(commands.length || configs.length)) return [];
    const hasTransform = configs.flatMap(withNamedFiles).some((it) => bundler.transform.test(it));
    return { bundler, file: relative(".", configs[0] ?? manifest), hasTransform };
  });
}

/** Those of the game's project, and of the working folder, which in a workspace may be the page's. */
export const buildsOf = (gameFile: string): Build[] =>
  [...new Set([projectOf(gameFile), resolve()])].flatMap(buildsIn);
