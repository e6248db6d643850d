// Vite serves, reloads and builds the page, and has the error overlay. This adds what a game needs:
// one edition of the rules on both ends, none that is broken, and arithmetic that a build leaves alone.
import type { ConfigEnv, Plugin } from "vite";
import { fail } from "../base/error.ts";
import { anInteger, aString, checkFields, optional, type Rule } from "../base/validate.ts";
import { exactMath } from "./exact-math.ts";
import { saves } from "./saves.ts";
import { ServerProcess } from "./server-process.ts";
import { cloudflareWorker } from "./worker.ts";

export interface DevOptions {
  /** The server's main file, from Vite's root. */
  server: string;
  /** Default: "src/game.ts". */
  game?: string | undefined;
  /** The command that runs `server`, such as `["bun"]`. Leave it out beside Cloudflare's plugin. */
  run?: readonly string[] | undefined;
  /** With `run`: paths of your own, such as "/api", that go to the server as Rollroom's do. */
  paths?: readonly string[] | undefined;
  /** In development, a loop of the game or the server that runs for longer is taken as endless. Default: 2,000. */
  maxLoopMs?: number | undefined;
}

const DEFAULT_MAX_LOOP_MS = 2000;

const listOf = (what: string, pattern: RegExp): Rule => [
  what,
  (list) =>
    Array.isArray(list) &&
    list.length > 0 &&
    list.every((item) => typeof item === "string" && pattern.test(item)),
];

/**
 * Vite plugins that keep a build's arithmetic exact. With `options`, they also restart the game's
 * server on a save, and show mistakes on the page.
 *
 * @throws `bad_option`
 * @example
 * export default defineConfig({ plugins: [cloudflare(), rollroom({ server: "src/worker.ts" })] });
 */
export function rollroom(options?: DevOptions): { name: string }[] {
  return [exactMath(), ...(options === undefined ? [] : developmentLoop(options))];
}

function developmentLoop(options: DevOptions): Plugin[] {
  checkFields("bad_option", "options", options, {
    server: aString,
    game: optional(aString),
    run: optional(listOf('a command and its arguments, like ["bun"]', /\S/)),
    paths: optional(listOf('a list of paths, like ["/api"]', /^\/[^/]/)),
    maxLoopMs: optional(anInteger(100)),
  });
  if (options.paths && !options.run) {
    fail("bad_option", "options.paths needs run. Cloudflare's plugin gives the worker every path.");
  }
  const {
    server,
    game = "src/game.ts",
    run,
    paths = [],
    maxLoopMs = DEFAULT_MAX_LOOP_MS,
  } = options;
  const devHost = run ? new ServerProcess([...run, server], paths, maxLoopMs) : cloudflareWorker();
  const plugins: Plugin[] = [devHost.plugin, ...saves({ game, server }, devHost, maxLoopMs)];
  return plugins.map((plugin) => ({
    ...plugin,
    // Vitest and `vite preview` read the same configuration, and need no game server.
    apply: (_: unknown, { command, mode, isPreview }: ConfigEnv) =>
      command === "serve" && mode !== "test" && !isPreview,
  }));
}
