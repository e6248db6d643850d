// What reaches a game from outside in a sync test: the options, or else guesses.
import { type ErrorCode, fail, messageOf } from "../../base/error.ts";
import { toJson } from "../../base/json.ts";
import { parseConstants } from "../../sim/constants.ts";
import type { Game } from "../../sim/game-types.ts";
import { MAX_COMMAND_BYTES, MAX_PAYLOAD_BYTES, MAX_PLAYER_DATA_BYTES } from "../../sim/limits.ts";
import type { Random } from "../../sim/math/random.ts";
import type { Parser } from "../../sim/parser.ts";
import { parsePlayerData } from "../../sim/roster.ts";
import { parseCommand } from "../../sim/simulation.ts";
import { acceptsAnything, guess } from "./guess.ts";
import type { SyncTestOptions } from "./types.ts";

const GUESSES = 8;

/** Makes JSON that the game's parser accepts. */
type Source = () => string;

/** The commands, or the server events, that there is data for. */
type Sources = readonly { readonly index: number; readonly json: Source }[];
export type Kind = "command" | "event";

export interface OutsideData {
  readonly payload: Source;
  readonly playerData: Source;
  readonly commands: Sources;
  readonly events: Sources;
  readonly notes: readonly string[];
}

/** How the caller spells each option, for messages. */
export interface Spelling {
  readonly payload: string;
  readonly playerData: string;
  named(kind: Kind, name: string): string;
}

interface Slot {
  readonly option: string;
  readonly given: unknown;
  readonly parser: Parser | undefined;
  readonly maxBytes: number;
  accept(json: string): unknown;
}

const BAD: ErrorCode = "bad_option";

function refusalOf({ accept }: Slot, json: string): string | undefined {
  try {
    accept(json);
    return undefined;
  } catch (thrown) {
    return messageOf(thrown).replace(/\.?$/, ".");
  }
}

/** @throws `bad_option` if the game refuses what was given, or needs what cannot be guessed. */
export function outsideData(
  game: Game,
  options: SyncTestOptions,
  random: Random,
  spelling: Spelling,
): OutsideData {
  const notes: string[] = [];

  const fromOption =
    (slot: Slot): Source =>
    () => {
      const { option, given, maxBytes } = slot;
      const value = typeof given === "function" ? given(random) : given;
      const json = toJson(BAD, option, value, maxBytes);
      const refusal = refusalOf(slot, json);
      return refusal ? fail(BAD, `${refusal} Check ${option}.`) : json;
    };

  function fromGuesses(slot: Slot, what: string): Source | undefined {
    const { parser, option } = slot;
    const found = Array.from({ length: GUESSES }, () => parser && guess(parser, random)).filter(
      (json): json is string => json !== undefined && !refusalOf(slot, json),
    );
    if (!found.length) return undefined;
    notes.push(`Guessed ${what}, such as ${found[0]}. Pass ${option} to choose.`);
    return () => random.pick(found);
  }

  function required(slot: Slot, what: string, usual: string): Source {
    if (slot.given !== undefined) return fromOption(slot);
    const refusal = refusalOf(slot, usual);
    if (!refusal) return () => usual;
    return (
      fromGuesses(slot, what) ??
      fail(BAD, `${refusal} No guess passed either: give ${what} as ${slot.option}.`)
    );
  }

  function named(kind: Kind, name: string, index: number): Source | undefined {
    const parser = game[`${kind}s`][name] as Parser;
    const slot: Slot = {
      option: spelling.named(kind, name),
      given: Object.entries(options[`${kind}s`] ?? {}).find(([key]) => key === name)?.[1],
      parser,
      maxBytes: MAX_COMMAND_BYTES,
      accept: (json) => parseCommand(game, { index, json }, kind),
    };
    if (slot.given === false) return undefined;
    if (slot.given !== undefined) return fromOption(slot);
    const lax = acceptsAnything(parser, random);
    // A parser with no parameter, or a schema that takes nothing, is a command without data.
    const bare = !lax || (typeof parser === "function" && !parser.length);
    const source =
      (lax ? undefined : fromGuesses(slot, `the data of "${name}"`)) ??
      (bare && !refusalOf(slot, "") ? () => "" : undefined);
    if (!source) {
      const why = lax ? "its parser accepts anything" : "its parser refused every guess";
      notes.push(`The ${kind} "${name}" was not tested: ${why}. Pass ${slot.option}.`);
    }
    return source;
  }

  function all(kind: Kind): Sources {
    const names = Object.keys(game[`${kind}s`]);
    for (const name of Object.keys(options[`${kind}s`] ?? {})) {
      if (!names.includes(name)) {
        fail(BAD, `The game has no ${kind} "${name}". It has: ${names.join(", ") || "none"}.`);
      }
    }
    return names.flatMap((name, index) => {
      const json = named(kind, name, index);
      return json ? [{ index, json }] : [];
    });
  }

  const payload: Slot = {
    option: spelling.payload,
    given: options.payload,
    parser: game.payload,
    maxBytes: MAX_PAYLOAD_BYTES,
    accept: (json) => parseConstants(game, json),
  };
  const playerData: Slot = {
    option: spelling.playerData,
    given: options.playerData,
    parser: game.playerData,
    maxBytes: MAX_PLAYER_DATA_BYTES,
    accept: (json) => parsePlayerData(game, json),
  };
  return {
    payload: required(payload, "the payload", ""),
    playerData: required(playerData, "the players' data", "{}"),
    commands: all("command"),
    events: all("event"),
    notes,
  };
}

/** What players join with, for a caller that needs nothing else. */
export const playerDataFor = (
  game: Game,
  options: SyncTestOptions,
  random: Random,
  spelling: Spelling,
): Source =>
  outsideData(
    { ...game, payload: undefined, level: undefined, commands: {}, events: {} },
    options,
    random,
    spelling,
  ).playerData;
