import { readFileSync } from "node:fs";
import { fail, messageOf } from "../base/error.ts";

/** The exit codes of every command. */
export const EXIT = {
  ok: 0,
  /** The game or the file that was examined is at fault. */
  faulty: 1,
  /** Nothing is known about it: the command was used wrongly, or could not do its work. */
  trouble: 2,
} as const;

export interface Option {
  /** What the help calls the option's value. Without one, the option is a switch. */
  readonly value?: string;
  readonly help: string;
}

export interface Arguments {
  readonly positionals: readonly string[];
  /** Every value that each option was given, in order. A switch has the value "". */
  readonly options: Readonly<Record<string, readonly string[] | undefined>>;
}

export interface Command {
  /** What follows the command's name, such as `GAME_FILE`. */
  readonly usage: string;
  readonly summary: string;
  readonly options: Readonly<Record<string, Option>>;
  /** Gives the exit code. A thrown `bad_option` exits with 2, and any other `RollroomError` with 1. */
  run(args: Arguments): Promise<number>;
}

/** @throws `bad_option`, with the reason in words. */
export function readNamedFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    if (code === "ENOENT") fail("bad_option", `There is no file at ${path}.`);
    if (code === "EISDIR") fail("bad_option", `${path} is a folder. Name a file in it.`);
    return fail("bad_option", `${path} cannot be read: ${messageOf(thrown)}`);
  }
}

/** The last value of an option that is a count. @throws `bad_option` unless it is 1 to `max`. */
export function integerOption(
  { options }: Arguments,
  name: string,
  max: number,
): number | undefined {
  const text = options[name]?.at(-1)?.trim();
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && +text >= 1 && +text <= max) return +text;
  return fail("bad_option", `--${name} must be a whole number from 1 to ${max}, not "${text}".`);
}
