import { dirname, resolve } from "node:path";
import { fail, RollroomError } from "../../base/error.ts";
import { type Command, EXIT } from "../command.ts";
import { ENGINE_NAMES, type Engine, findEngine } from "../engines/find.ts";
import { assertGameFile, placeOf, usualGameFile } from "../load-game.ts";
import { compareOn } from "./cross-engine.ts";
import { type Played, playHere } from "./local.ts";
import { counted, listFindings, say } from "./report.ts";
import { OPTIONS, type Settings, settingsOf } from "./settings.ts";
import { checkSource } from "./source/check-source.ts";
import { WAIVER_EXAMPLE } from "./source/waivers.ts";

async function sourcePasses(file: string): Promise<boolean> {
  const { fileCount, findings, waivedCount } = await checkSource(file);
  const scope = counted(fileCount, "file") + (waivedCount ? `, ${waivedCount} waived` : "");
  if (findings.length) {
    const summary = `${counted(findings.length, "fault")} in ${scope}`;
    const usesHost = findings.some(
      (it) => it.rule === "client" && resolve(it.file) === resolve(file),
    );
    const advice = usesHost
      ? `\nIf ${file} is a page or a server, check the file that calls defineGame instead.`
      : `\nIf a line is sound, put this above it: ${WAIVER_EXAMPLE}`;
    say("FAIL", "source", summary, ...listFindings(findings), advice);
  } else say("ok", "source", scope);
  return !findings.length;
}

function syncPasses({ result: { failure, frames, notes } }: Played): boolean {
  if (failure) {
    const [first, ...rest] = failure.message.split("\n");
    say("FAIL", "sync test", `${first}${placeOf(failure.cause)}`, ...rest, ...notes);
  } else {
    const runs = "rolled back, restored, reloaded and joined late";
    say("ok", "sync test", `${counted(frames, "frame")}: ${runs}`, ...notes);
  }
  return !failure;
}

async function onEngines(played: Played, engines: Engine[], settings: Settings): Promise<number> {
  if (played.game.stateMode) {
    say("skip", "engines", "in state mode, engines need not agree");
    return EXIT.ok;
  }
  let code: number = EXIT.ok;
  // One at a time, so that a small machine does not make a browser miss the timeout.
  for (const engine of engines) {
    const { verdict, text } = await compareOn(engine, played, settings.timeoutMs);
    say(verdict, engine.name, text);
    if (verdict === "FAIL") code = EXIT.faulty;
    if (verdict === "skip" && settings.engines) code ||= EXIT.trouble;
  }
  const absent = ENGINE_NAMES.filter((name) => !engines.some((engine) => engine.name === name));
  if (absent.length && !settings.engines) say("skip", "engines", `not found: ${absent.join(", ")}`);
  return code;
}

async function checkFile(file: string, settings: Settings): Promise<number> {
  const engines = (settings.engines ?? ENGINE_NAMES).flatMap(
    (name) =>
      findEngine(name, dirname(file)) ??
      (settings.engines ? fail("bad_option", `${name} is not in the project or on PATH.`) : []),
  );
  console.log(file);
  try {
    // A game that calls the network on every frame is better not run.
    if (!(await sourcePasses(file))) return EXIT.faulty;
    const played = await playHere(file, settings);
    return syncPasses(played) ? await onEngines(played, engines, settings) : EXIT.faulty;
  } catch (thrown) {
    if (!(thrown instanceof RollroomError) || thrown.code === "bad_option") throw thrown;
    say("FAIL", "loading", thrown.message);
    return EXIT.faulty;
  }
}

const CONCLUSIONS = ["No fault found.", "Not sound.", "An engine that you asked for did not run."];

export const check: Command = {
  usage: "[GAME_FILE...]",
  summary: "Look for anything that could make a game desync.",
  options: OPTIONS,
  async run(args) {
    const files = args.positionals.length
      ? args.positionals
      : [usualGameFile() ?? fail("bad_option", "Name the game's file: rollroom check FILE")];
    const settings = settingsOf(args);
    for (const file of files) assertGameFile(file);
    const codes: number[] = [];
    for (const file of files) {
      const code = await checkFile(file, settings);
      console.log(CONCLUSIONS[code]);
      codes.push(code);
    }
    return codes.includes(EXIT.faulty) ? EXIT.faulty : Math.max(...codes);
  },
};
