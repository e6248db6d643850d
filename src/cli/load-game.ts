import { existsSync } from "node:fs";
import { appendFile, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { fail, messageOf, RollroomError } from "../base/error.ts";
import type { Game } from "../sim/game-types.ts";
import { bundle, SCRIPT_FILE } from "./bundle.ts";
import { readNamedFile } from "./command.ts";
import { exportedGame } from "./exported-game.ts";
import { inScratchFolder } from "./scratch.ts";

export const GAME_FILES: readonly string[] = ["src/game.ts", "game.ts", "src/game.js", "game.js"];

/** The game's file, if it is in one of the usual places. */
export const usualGameFile = (): string | undefined => GAME_FILES.find((file) => existsSync(file));

/** @throws `bad_option` unless `path` is a file of source code that can be read. */
export function assertGameFile(path: string): void {
  const bytes = readNamedFile(path);
  if (!SCRIPT_FILE.test(path)) {
    fail("bad_option", `${path} is not a game file: its name must end in .ts or .js.`);
  }
  if (bytes.subarray(0, 8).includes(0)) {
    fail("bad_option", `${path} is not UTF-8 text; it may be UTF-16. Save it as UTF-8.`);
  }
}

/** The innermost place in the user's files that an error came through, as ` (at FILE:LINE)`. */
export function placeOf(thrown: unknown): string {
  const own = new URL("..", import.meta.url);
  const place = `${Object(thrown).stack}`
    .split("\n")
    .map((line) => /^\s+at (?:.*? \()?(.+:\d+):\d+\)?$/.exec(line)?.[1])
    .find((at) => at && !["node:", own.href, fileURLToPath(own)].some((it) => at.startsWith(it)));
  return place ? ` (at ${place})` : "";
}

/** A variable at the top of one of a game's modules. */
export interface Variable {
  readonly name: string;
  readonly file: string;
  readonly value: unknown;
}

/** The bundler puts every module's variables in one scope, each under a comment with its file. */
async function exportVariables(bundleFile: string): Promise<void> {
  const code = await readFile(bundleFile, "utf8");
  let file = "";
  const entries = [...code.matchAll(/^(?:\/\/ (.+)|var ([\w$]+) = )/gm)].flatMap(
    ([, path, name]) => {
      file = path ?? file;
      // A line in a template string may look like a declaration.
      const value = `typeof ${name} === "undefined" ? undefined : ${name}`;
      return name && file
        ? `{ name: "${name}", file: ${JSON.stringify(file)}, value: ${value} }`
        : [];
    },
  );
  await appendFile(bundleFile, `\nexport const __variables = () => [${entries}];\n`);
}

/**
 * Loads the game that a TypeScript or JavaScript file exports. Every call loads a fresh copy of the
 * file and of all that it imports, but for Rollroom. The game's own `load` is not run.
 *
 * @throws `bad_option` if the file cannot be read; `bad_game` if it gives no game.
 */
export const loadGame = async (path: string): Promise<Game> => (await loadModule(path)).game;

/** The same, with a way to read the variables of the game's modules. */
export async function loadModule(path: string): Promise<{ game: Game; variables(): Variable[] }> {
  assertGameFile(path);
  return inScratchFolder(async (folder) => {
    const outfile = join(folder, "game.mjs");
    await bundle(`export * as exports from ${JSON.stringify(resolve(path))};`, "here", outfile);
    await exportVariables(outfile);
    const { exports, __variables } = await import(pathToFileURL(outfile).href).catch((cause) => {
      const message = `${path} threw as it loaded${placeOf(cause)}: ${messageOf(cause)}`;
      throw new RollroomError("bad_game", message, { cause });
    });
    return { game: exportedGame(exports, path), variables: __variables };
  });
}
