// The options of `rollroom check`.
import { fail, messageOf } from "../../base/error.ts";
import { MAX_PLAYERS } from "../../sim/limits.ts";
import type { Spelling } from "../../testing/sync/data.ts";
import { DEFAULT_FRAMES, MAX_FRAMES } from "../../testing/sync/trial.ts";
import type { SyncTestOptions } from "../../testing/sync/types.ts";
import { type Arguments, integerOption, type Option, readNamedFile } from "../command.ts";
import { ENGINE_NAMES, type EngineName } from "../engines/find.ts";

/** Without `--frames`, a heavy game plays only as many frames as take this long. */
export const BUDGET_SECONDS = 15;
const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 86_400;

export const OPTIONS: Record<string, Option> = {
  frames: {
    value: "N",
    help: `Frames to play. Default: ${DEFAULT_FRAMES}, or what fits ${BUDGET_SECONDS} s.`,
  },
  seed: { value: "TEXT", help: "Decides all that happens in the match. Default: 1." },
  players: { value: "N", help: "The most players at a time. Default: maxPlayers, up to 16." },
  payload: { value: "JSON", help: "The match-start payload. Default: none, or a guess." },
  "payload-file": { value: "FILE", help: "The same, from a file of JSON, such as a map." },
  "player-data": { value: "JSON", help: "What players join with. Default: {}, or a guess." },
  command: { value: "NAME=JSON", help: "A command's data; false leaves it out. Default: guesses." },
  event: { value: "NAME=JSON", help: "The same for a server event." },
  engines: {
    value: "LIST",
    help: `"none", or those that must run: ${ENGINE_NAMES.join(",")}. Default: any found.`,
  },
  timeout: {
    value: "SECONDS",
    help: `The wait for one frame, or for one engine. Default: ${DEFAULT_TIMEOUT_SECONDS}.`,
  },
};

export const spelling: Spelling = {
  payload: "--payload",
  playerData: "--player-data",
  named: (kind, name) => `--${kind} ${name}=JSON`,
};

export interface Settings {
  readonly sync: SyncTestOptions;
  /** Those that were asked for by name. */
  readonly engines: readonly EngineName[] | undefined;
  readonly timeoutMs: number;
}

function json(option: string, text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch (thrown) {
    const advice = "Put single quotes around it, and double quotes around its strings.";
    return fail("bad_option", `${option} is not JSON: ${messageOf(thrown)}. ${advice}`);
  }
}

export function jsonIn(path: string): unknown {
  const text = new TextDecoder().decode(readNamedFile(path));
  try {
    return JSON.parse(text);
  } catch (thrown) {
    return fail("bad_option", `${path} is not JSON in UTF-8: ${messageOf(thrown)}`);
  }
}

/** An option that is given several times has each of its values used. */
export function oneOf(
  option: string,
  texts: readonly string[] = [],
  more: unknown[] = [],
): SyncTestOptions["payload"] {
  const values = [...texts.map((text) => json(option, text)), ...more] as object[];
  return values.length > 1 ? (random) => random.pick(values) : values[0];
}

function byName(option: string, texts: readonly string[] = []): Record<string, never> {
  const pairs = texts.map(
    (text) =>
      /^\s*([^=]+?)\s*=(.*)$/s.exec(text)?.slice(1) ??
      fail("bad_option", `${option} takes NAME=JSON, and was given ${text}.`),
  );
  const valuesOf = (name: unknown) =>
    pairs.flatMap(([key, text]) => (key === name ? `${text}` : []));
  return Object.fromEntries(
    pairs.map(([name]) => [name, oneOf(`${option} ${name}`, valuesOf(name))]),
  );
}

function enginesIn(texts: readonly string[]): EngineName[] {
  const words = texts.flatMap((text) => text.toLowerCase().match(/[^\s,]+/g) ?? [""]);
  return [...new Set(words)]
    .filter((word) => word !== "none")
    .map(
      (word) =>
        ENGINE_NAMES.find((name) => name === word) ??
        fail(
          "bad_option",
          `There is no engine "${word}". Use none, or ${ENGINE_NAMES.join(", ")}.`,
        ),
    );
}

export function settingsOf(args: Arguments): Settings {
  const { options } = args;
  const seconds = integerOption(args, "timeout", MAX_TIMEOUT_SECONDS) ?? DEFAULT_TIMEOUT_SECONDS;
  return {
    sync: {
      frames: integerOption(args, "frames", MAX_FRAMES),
      seed: options.seed?.at(-1)?.trim(),
      players: integerOption(args, "players", MAX_PLAYERS),
      payload: oneOf("--payload", options.payload, options["payload-file"]?.map(jsonIn)),
      playerData: oneOf("--player-data", options["player-data"]),
      commands: byName("--command", options.command),
      events: byName("--event", options.event),
    },
    engines: options.engines && enginesIn(options.engines),
    timeoutMs: seconds * 1000,
  };
}
