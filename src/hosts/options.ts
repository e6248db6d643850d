import { aBoolean, aFunction, optional, type Rule } from "../base/validate.ts";
import { type RoomOptions, roomOptionRules } from "../room/options.ts";
import type { LogEntry, MatchEnd } from "../room/port.ts";
import type { Game } from "../sim/game-types.ts";
import type { Authorize } from "./access.ts";
import { anOriginList } from "./origins.ts";

/** The options of every host. `Env` is the worker's bindings, and undefined elsewhere. */
export interface ServerOptions<Env = unknown> extends RoomOptions {
  /** Decides who may do what. Without it anyone may create, join and watch, and do nothing else. */
  authorize?: Authorize<Env>;
  /** Lets anyone download any room's replay, without asking `authorize`. Default: false. */
  publicReplays?: boolean;
  /** The pages that may use the server besides its own, like "https://example.com". Default: all. */
  origins?: readonly string[];
  /** Called once a match's end is durable, and again until it succeeds: make it idempotent. */
  onEnd?(end: MatchEnd, env: Env): unknown;
  /** Default: a line of JSON on the console. */
  log?(entry: LogEntry): void;
}

/** Those that a relay has too. */
export const GATE_OPTIONS = { origins: optional(anOriginList), log: optional(aFunction) };

export const serverOptionRules = (game: Game): Record<keyof ServerOptions, Rule> => ({
  ...roomOptionRules(game),
  authorize: optional(aFunction),
  publicReplays: optional(
    game.mode.hidesState
      ? ["false in state mode, where a replay shows what is hidden", (value) => value === false]
      : aBoolean,
  ),
  ...GATE_OPTIONS,
  onEnd: optional(aFunction),
});
