import { Analysis, type Rule } from "./analysis.ts";
import { type Place, readSource } from "./program.ts";
import { mathAtLoad, powers } from "./rules/arithmetic.ts";
import { comparators, identity } from "./rules/comparisons.ts";
import { moduleState } from "./rules/module-state.ts";
import { outside } from "./rules/outside.ts";
import { WAIVER_EXAMPLE, waiverAt } from "./waivers.ts";

const RULES: readonly Rule[] = [outside, powers, mathAtLoad, moduleState, comparators, identity];

export interface Finding extends Place {
  readonly rule: string;
  readonly problem: string;
  readonly fix: string;
  readonly declared: Place | undefined;
  /** The finding is a fault only in a game on which all engines must agree. */
  readonly acrossEngines: boolean;
}

export interface SourceVerdict {
  readonly fileCount: number;
  /** In the order of files and lines. */
  readonly findings: readonly Finding[];
  readonly waivedCount: number;
}

/**
 * Reads a game file and the project's files that it imports, and runs none of them.
 *
 * @throws `bad_game` if they do not compile.
 */
export async function checkSource(file: string): Promise<SourceVerdict> {
  const { program, fileCount, placeOf } = await readSource(file);
  const analysis = new Analysis(program);
  const found = new Map<string, Finding>();
  const waived = new Set<string>();
  for (const fault of RULES.flatMap((rule) => [...rule(analysis)])) {
    const place = placeOf(fault.at);
    if (!analysis.runs(fault.at, "module", "load", "play")) continue;
    if (!place) continue;
    const { rule, problem, acrossEngines = false } = fault;
    const key = `${place.file}:${place.line} ${rule} ${problem}`;
    const declared = fault.declared && placeOf(fault.declared);
    const reason = waiverAt(place) ?? (declared && waiverAt(declared));
    const fix =
      reason === "" ? `${fault.fix} A waiver needs a reason: ${WAIVER_EXAMPLE}` : fault.fix;
    if (reason) waived.add(key);
    else if (!found.has(key))
      found.set(key, { ...place, rule, problem, fix, declared, acrossEngines });
  }
  const findings = [...found.values()].sort(
    (a, b) => +(a.file > b.file) - +(a.file < b.file) || a.line - b.line || a.column - b.column,
  );
  return { fileCount, findings, waivedCount: waived.size };
}
