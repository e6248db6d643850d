import { ROOM_OPTIONS, type RoomOptions } from "../room/options.ts";
import type { LogEntry, MatchEnd } from "../room/port.ts";
import { messageOf } from "../sim/error.ts";
import { aBoolean, aFunction, optional, type Rule } from "../sim/rules.ts";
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

export const SERVER_OPTIONS: Record<keyof ServerOptions, Rule> = {
  ...ROOM_OPTIONS,
  authorize: optional(aFunction),
  publicReplays: optional(aBoolean),
  origins: optional(anOriginList),
  onEnd: optional(aFunction),
  log: optional(aFunction),
};

/** A logger that throws must not take a room with it. */
export function writeLog({ log }: Pick<ServerOptions, "log">, entry: LogEntry): void {
  try {
    if (log) log(entry);
    else console[entry.level](JSON.stringify(entry));
  } catch (thrown) {
    console.error(`The log option threw: ${messageOf(thrown)}`);
  }
}
