#!/usr/bin/env node
import { parseArgs } from "node:util";
import { fail, RollroomError } from "../base/error.ts";
import { bots } from "./bots.ts";
import { check } from "./check/check.ts";
import { type Arguments, type Command, EXIT, type Option } from "./command.ts";
import { init } from "./init/init.ts";
import { load } from "./load/load.ts";
import { ownManifest } from "./manifest.ts";
import { move } from "./move.ts";
import { playground } from "./playground/playground.ts";
import { replay } from "./replay.ts";

const COMMANDS: Record<string, Command> = { init, check, replay, bots, load, playground, move };

const COMMON: Record<string, Option> = {
  help: { help: "Show this help." },
  version: { help: "Show Rollroom's version." },
};

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

function help(name: string, command: Command | undefined): string {
  const commands = columns(
    Object.entries(COMMANDS).map(([key, { usage, summary }]) => [`${key} ${usage}`, summary]),
  );
  const options = columns(
    Object.entries({ ...command?.options, ...COMMON }).map(([key, option]) => [
      `--${key} ${option.value ?? ""}`,
      option.help,
    ]),
  );
  return [
    `Usage: rollroom ${command ? `${name} ${command.usage}` : "COMMAND"} [options]`,
    command?.summary ?? `Commands:\n${commands}`,
    `Options:\n${options}`,
    "Exit codes: 0 all is well, 1 a fault was found, 2 the command could not do its work.",
  ].join("\n\n");
}

function parse(args: string[], known: Record<string, Option>, helpCommand: string): Arguments {
  const types = Object.entries(known).map(([name, { value }]) => [
    name,
    { type: value ? "string" : "boolean" },
  ]);
  const { positionals, tokens } = parseArgs({
    args,
    options: {
      ...Object.fromEntries(types),
      help: { type: "boolean", short: "h" },
      version: { type: "boolean", short: "v" },
    },
    strict: false,
    tokens: true,
  });
  const options: Record<string, string[]> = {};
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { name, rawName, value } = token;
    if (!Object.hasOwn(known, name)) {
      fail("bad_option", `There is no option ${rawName}. See ${helpCommand}.`);
    }
    const wanted = known[name]?.value;
    if (!wanted !== (value === undefined)) {
      fail("bad_option", `${rawName} ${wanted ? `needs a value: ${wanted}` : "takes no value"}.`);
    }
    options[name] = [...(options[name] ?? []), value ?? ""];
  }
  return { positionals, options };
}

async function main(argv: string[]): Promise<number> {
  const [name = "", ...rest] = argv;
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command && name && !name.startsWith("-")) {
    const names = Object.keys(COMMANDS).join(", ");
    fail("bad_option", `There is no command "${name}". Use one of: ${names}.`);
  }
  const args = command
    ? parse(rest, { ...command.options, ...COMMON }, `rollroom ${name} --help`)
    : parse(argv, COMMON, "rollroom --help");
  if (args.options.version) {
    console.log(ownManifest().version);
  } else if (args.options.help) {
    console.log(help(name, command));
  } else if (command) {
    return command.run(args);
  } else {
    console.error(help(name, command));
    return EXIT.trouble;
  }
  return EXIT.ok;
}

function report(thrown: unknown): number {
  const ours = thrown instanceof RollroomError;
  console.error(ours ? `rollroom: ${thrown.message}` : thrown);
  return ours && thrown.code !== "bad_option" ? EXIT.faulty : EXIT.trouble;
}

// So that a game's errors point into its own files, and not into its bundle.
process.setSourceMapsEnabled(true);
// A reader that has seen enough, such as `head`, must not change the verdict.
process.stdout.on("error", () => {});
const code = await main(process.argv.slice(2)).catch(report);
// A game's `load` may have left a timer or a socket that would keep the process alive.
for (const stream of [process.stdout, process.stderr]) {
  await new Promise((flushed) => stream.write("", flushed));
}
process.exit(code);
