import { dirname, resolve } from "node:path";
import { fail, RollroomError } from "../../base/error.ts";
import { counted } from "../../base/text.ts";
import { type Command, EXIT } from "../command.ts";
import { ENGINE_NAMES, type Engine, findEngine } from "../engines/find.ts";
import { assertGameFile, placeOf, usualGameFile } from "../load-game.ts";
import { buildsOf } from "./builds/bundlers.ts";
import { buildsPass } from "./builds/check-builds.ts";
import { compareOn } from "./cross-engine.ts";
import { loadHere, loadQuietly, type Played, playHere } from "./local.ts";
import { packagesPass } from "./packages/check-packages.ts";
import { listFindings, say } from "./report.ts";
import { OPTIONS, type Settings, settingsOf } from "./settings.ts";
import { checkSource, type Finding } from "./source/check-source.ts";
import { WAIVER_EXAMPLE } from "./source/waivers.ts";

/**
 * Only the loaded game knows whether engines must agree on it. It is loaded here only if no finding
 * has to do with the world outside, since a game that calls the network is better not run.
 */
async function faultsAmong(
  findings: readonly Finding[],
  file: string,
): Promise<readonly Finding[]> {
  if (!findings.length || findings.some((it) => !it.acrossEngines)) return findings;
  return (await loadQuietly(file)).mode.crossEngine ? findings : [];
}

/** For a game that was not loaded, names the findings that its mode might excuse. */
function modeNote(findings: readonly Finding[]): string[] {
  const excusable = findings.filter((it) => it.acrossEngines);
  if (!excusable.length || excusable.length === findings.length) return [];
  const rules = [...new Set(excusable.map(({ rule }) => `[${rule}]`))].join(", ");
  return [`\nIf the game is in state mode, mend the rest first: ${rules} may then pass.`];
}

async function sourcePasses(file: string): Promise<boolean> {
  const { fileCount, findings: all, waivedCount } = await checkSource(file);
  const findings = await faultsAmong(all, file);
  const scope = counted(fileCount, "file") + (waivedCount ? `, ${waivedCount} waived` : "");
  if (findings.length) {
    const summary = `${counted(findings.length, "fault")} in ${scope}`;
    const usesHost = findings.some(
      (it) => it.rule === "client" && resolve(it.file) === resolve(file),
    );
    const advice = usesHost
      ? `\nIf ${file} is a page or a server, check the file that calls defineGame instead.`
      : `\nIf a line is sound, put this above it: ${WAIVER_EXAMPLE}`;
    say("FAIL", "source", summary, ...listFindings(findings), ...modeNote(findings), advice);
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

function sayCost({ cost, constantParts }: Played): void {
  if (!cost) return;
  if (!constantParts.length) say("ok", "cost", cost);
  else {
    const advice = "Every frame hashes that, and every rollback copies it. Build it in game.level.";
    say("warn", "cost", cost, ...constantParts, advice);
  }
}

const LABELS = { agrees: "ok", differs: "FAIL", broke: "FAIL", unavailable: "skip" } as const;

async function onEngines(played: Played, engines: Engine[], settings: Settings): Promise<number> {
  if (!played.game.mode.crossEngine) {
    say("skip", "engines", "in state mode, engines need not agree");
    return EXIT.ok;
  }
  let code: number = EXIT.ok;
  // One at a time, so that a small machine does not make a browser miss the timeout.
  for (const engine of engines) {
    const { verdict, text } = await compareOn(engine, played, settings.timeoutMs);
    say(LABELS[verdict], engine.name, text);
    if (verdict === "differs") code = EXIT.faulty;
    if (verdict === "broke" || (verdict === "unavailable" && settings.engines)) {
      code ||= EXIT.trouble;
    }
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
    if (!(await sourcePasses(file))) return EXIT.faulty;
    const loaded = await loadHere(file);
    const builds = buildsOf(file);
    if (loaded.game.mode.crossEngine && !(await buildsPass(file, builds))) return EXIT.faulty;
    if (!(await packagesPass(file, loaded.game, loaded.mathUses, builds))) return EXIT.faulty;
    const played = await playHere(loaded, settings);
    if (!syncPasses(played)) return EXIT.faulty;
    sayCost(played);
    return await onEngines(played, engines, settings);
  } catch (thrown) {
    if (!(thrown instanceof RollroomError) || thrown.code === "bad_option") throw thrown;
    say("FAIL", "loading", thrown.message);
    return EXIT.faulty;
  }
}

const CONCLUSIONS = [
  "No fault found.",
  "Not sound.",
  "Not fully checked: an engine gave no verdict.",
];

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
