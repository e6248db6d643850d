import {
  aBoolean,
  aFunction,
  anInteger,
  anObject,
  anything,
  check,
  checkFields,
  isObject,
  optional,
  type Rule,
} from "../base/validate.ts";
import type { Queues } from "../matchmaking/queues.ts";
import type { MatchEffect, MatchEnd, PlayerMessage } from "../room/backend/reports.ts";
import { type RoomOptions, roomOptionRules } from "../room/options.ts";
import type { Game, GameTypes } from "../sim/game-types.ts";
import { MAX_PAYLOAD_BYTES } from "../sim/limits.ts";
import type { Authorize, AuthorizeAdmin } from "./admission/access.ts";
import { type AddressOptions, aRelaySecret } from "./admission/address.ts";
import type { LimitOptions } from "./admission/limiter.ts";
import { anOriginList } from "./admission/origins.ts";
import type { LogEntry } from "./log/entries.ts";
import { anOlderGameList, gamesOf, type OlderGamesOptions } from "./older-games.ts";
import type { PayloadOptions } from "./payload-limit.ts";

type EffectHandlersOf<Env, T extends GameTypes> = GameTypes extends T
  ? { readonly [name: string]: (effect: MatchEffect, env: Env) => void }
  : {
      readonly [Name in keyof T["effects"]]?: (
        effect: MatchEffect<T["effects"][Name], T>,
        env: Env,
      ) => void;
    };

/** Open where a game has no messages or is any game, so that options typed for any game fit each. */
// biome-ignore lint/suspicious/noExplicitAny: `unknown` would fit none.
type Rewritten<Data> = [Data] extends [never] ? any : unknown extends Data ? any : Data;

/** `true` passes a message on, `false` refuses it, and `{ data }` passes that on in its place. */
export type MessageVerdict<T extends GameTypes = GameTypes> =
  boolean | { readonly data: Rewritten<PlayerMessage<T>["data"]> };

/** The options of every host. `Env` is the worker's bindings, and undefined elsewhere. */
export interface ServerOptions<Env = unknown, T extends GameTypes = GameTypes>
  extends RoomOptions,
    OlderGamesOptions,
    AddressOptions,
    LimitOptions,
    PayloadOptions {
  /** Decides who may make rooms, play and watch. Without it, anyone may. */
  authorize?: Authorize<Env>;
  /** Decides who may read replays, send events, hints and messages, kick and delete. Without it, no one may. */
  authorizeAdmin?: AuthorizeAdmin<Env>;
  /** For `quickMatch` and `listRooms`, such as `{ casual: {} }`. */
  queues?: Queues<Env>;
  /** Lets anyone download any room's replay, without asking `authorizeAdmin`. Default: false. */
  publicReplays?: boolean;
  /**
   * The pages that may use the server besides its own, like "https://example.com",
   * "https://*.example.com" or "null". Default: all, but without their cookies.
   */
  origins?: readonly string[];
  /** Called once a match's end is durable, and again until it succeeds: tell repeats by `key`. */
  onEnd?(end: MatchEnd<T>, env: Env): unknown;
  /**
   * A handler for each effect that the server wants to hear of. Each is called once its frame is
   * durable, one at a time and in order, and again until it succeeds: tell repeats by `key`.
   */
  onEffect?: EffectHandlersOf<Env, T>;
  /**
   * Judges each player's message before anyone gets it, one at a time for each sender. One that
   * throws, or takes over five seconds, has refused.
   */
  onMessage?(message: PlayerMessage<T>, env: Env): MessageVerdict<T> | Promise<MessageVerdict<T>>;
  /** Default: a line of JSON on the console. */
  log?(entry: LogEntry<T>): void;
}

/** Those that a relay has too. */
export const COMMON_OPTIONS = {
  authorizeAdmin: optional(aFunction),
  relaySecret: optional(aRelaySecret),
  origins: optional(anOriginList),
  log: optional(aFunction),
};

function effectHandlersOf(games: readonly Game[]): Rule {
  const names = new Set(games.flatMap(({ effects }) => Object.keys(effects)));
  return [
    `an object of functions, named for the game's effects (${[...names].join(", ") || "it has none"})`,
    (value) =>
      isObject(value) &&
      Object.entries(value).every(([name, it]) => names.has(name) && typeof it === "function"),
  ];
}

export const serverOptionRules = (game: Game): Record<keyof ServerOptions, Rule> => ({
  ...roomOptionRules(game),
  authorize: optional(aFunction),
  queues: optional(anObject),
  olderGames: optional(anOlderGameList(game)),
  maxRoomsPerMinute: optional(anInteger(1)),
  maxPayloadBytes: optional(anInteger(0, MAX_PAYLOAD_BYTES)),
  publicReplays: optional(
    game.mode.hidesState
      ? ["false in state mode, where a replay shows what is hidden", (value) => value === false]
      : aBoolean,
  ),
  ...COMMON_OPTIONS,
  onEnd: optional(aFunction),
  onMessage: optional(aFunction),
  onEffect: optional(effectHandlersOf([game])),
});

/** `hostRules` are for the options that only this host has. @throws `bad_option` */
export function checkServerOptions(
  game: Game,
  options: OlderGamesOptions & { readonly onEffect?: unknown },
  hostRules: Record<string, Rule>,
): void {
  const rules = { ...serverOptionRules(game), ...hostRules, onEffect: anything };
  checkFields("bad_option", "options", options, rules);
  const games = gamesOf(game, options);
  check("bad_option", "options.onEffect", options.onEffect, optional(effectHandlersOf(games)));
  // Some options depend on the game's tick rate or mode.
  for (const older of games.slice(1)) {
    const { olderGames, onEffect } = rules;
    const what = `For version ${older.version} of the game, options`;
    checkFields("bad_option", what, options, {
      ...rules,
      ...serverOptionRules(older),
      olderGames,
      onEffect,
    });
  }
}
