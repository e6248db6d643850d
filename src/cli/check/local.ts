// The sync test as the command runs it: against fresh loads of the module too, and under a guard.
import { Script } from "node:vm";
import { fail } from "../../base/error.ts";
import { prepare } from "../../sim/game.ts";
import type { Game } from "../../sim/game-types.ts";
import { math } from "../../sim/math/scope.ts";
import { type Match, Trial } from "../../testing/sync/trial.ts";
import type { SyncTestResult } from "../../testing/sync/types.ts";
import { loadGame, loadModule, type Variable } from "../load-game.ts";
import { ConstantParts } from "./constant-parts.ts";
import { costOf } from "./cost.ts";
import { watchModuleObjects } from "./module-objects.ts";
import { type MathUse, watchMathUse } from "./packages/math-use.ts";
import { BUDGET_SECONDS, type Settings, spelling } from "./settings.ts";

export interface Played {
  readonly file: string;
  readonly game: Game;
  readonly matches: readonly Match[];
  readonly result: SyncTestResult;
  /** In words, as are the large parts of the state that never changed. */
  readonly cost: string | undefined;
  readonly constantParts: readonly string[];
}

/** However heavy the game: enough to fill the room, and for the late joiner to visit thrice. */
const MIN_FRAMES = 100;

type Functions = Record<string, (...values: number[]) => unknown>;

/** Replaces an object's functions, and gives the way back. */
function replace(
  object: object,
  names: readonly string[],
  make: (original: Functions[string]) => Functions[string],
): () => void {
  const functions = object as Functions;
  const originals = names.map((name) => [name, functions[name] as Functions[string]] as const);
  for (const [name, original] of originals) functions[name] = make(original);
  return () => void Object.assign(object, Object.fromEntries(originals));
}

/** What another engine might answer. A result that fits a short float was not rounded. */
const nudged = (x: number): number => (Math.fround(x) === x ? x : x * (1 + Number.EPSILON));

async function loaded(file: string): Promise<Game> {
  const game = await loadGame(file);
  await prepare(game);
  return game;
}

/** Shows a table or a captured function, also in a package, without a second engine. */
function loadedElsewhere(file: string): Promise<Game> {
  const restore = replace(Math, Object.keys(math), (original) => {
    return (...values) => nudged(original(...values) as number);
  });
  return loaded(file).finally(restore);
}

/** Only a script's timeout can interrupt an endless loop. */
function guardOf(timeoutMs: number): <T>(frame: () => T) => T {
  const script = new Script("frame()");
  const context = { frame: (): unknown => undefined };
  return (frame) => {
    context.frame = frame;
    try {
      return script.runInNewContext(context, { timeout: timeoutMs, displayErrors: false });
    } catch (thrown) {
      if (Object(thrown).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw thrown;
      return fail("timeout", `it ran for ${timeoutMs / 1000} s. Look for an endless loop.`);
    }
  };
}

/** By processor time, so that a busy machine tests no less than an idle one. */
function budget(): (frames: number) => boolean {
  const start = process.cpuUsage();
  return (frames) => frames >= MIN_FRAMES && process.cpuUsage(start).user > BUDGET_SECONDS * 1e6;
}

/** Each frame is run a dozen times, and what the game logs would bury the report. */
function muted<T>(work: () => Promise<T>): Promise<T> {
  const unmute = replace(console, ["log", "info", "debug", "warn", "error"], () => () => {});
  return work().finally(unmute);
}

/** Runs the game's module, but neither its `load` nor a frame. */
export const loadQuietly = (file: string): Promise<Game> => muted(() => loadGame(file));

/** A game that is ready to play, with what loading it showed. */
export interface Loaded {
  readonly file: string;
  readonly game: Game;
  readonly variables: readonly Variable[];
  readonly mathUses: readonly MathUse[];
}

export async function loadHere(file: string): Promise<Loaded> {
  const [{ game, variables }, mathUses] = await muted(() =>
    watchMathUse(async () => {
      const module = await loadModule(file);
      await prepare(module.game);
      return module;
    }),
  );
  return { file, game, variables: variables(), mathUses };
}

export async function playHere(
  { file, game, variables }: Loaded,
  { sync, timeoutMs }: Settings,
): Promise<Played> {
  if ((sync.players ?? 0) > game.maxPlayers) {
    fail("bad_option", `--players must not be over the game's maxPlayers, ${game.maxPlayers}.`);
  }
  return muted(async () => {
    const elsewhere = game.mode.crossEngine ? loadedElsewhere : loaded;
    const fresh = [await elsewhere(file), await loaded(file)] as const;
    const matches: Match[] = [];
    const moduleObjects = watchModuleObjects(variables);
    const constants = new ConstantParts();
    const watchers = () => [moduleObjects(), ...(matches.length ? [] : [constants])];
    const isEnough = sync.frames ? undefined : budget();
    const extras = { spelling, fresh, matches, watchers, isEnough, guard: guardOf(timeoutMs) };
    const result = new Trial(game, sync, extras).run();
    const [first] = matches;
    const cost = result.ok && first ? costOf(game, first) : undefined;
    return { file, game, matches, result, cost, constantParts: constants.warnings };
  });
}
