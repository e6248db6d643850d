import type { Finding } from "./source/check-source.ts";
import type { Place } from "./source/program.ts";

const MAX_FINDINGS = 50;
const MAX_QUOTE_LENGTH = 100;

/** One step's verdict, then its details. */
export function say(
  verdict: "ok" | "warn" | "FAIL" | "skip",
  step: string,
  ...texts: string[]
): void {
  const [first, ...rest] = texts.join("\n").split("\n");
  const details = rest.map((line) => line && `        ${line}`);
  console.log([`  ${verdict.padEnd(4)}  ${step.padEnd(9)}  ${first}`, ...details].join("\n"));
}

function quote({ lines, line, column }: Place): string {
  const text = lines[line - 1] ?? "";
  const start = text.trim().length > MAX_QUOTE_LENGTH ? Math.max(0, column - 20) : 0;
  return text.slice(start).trim().slice(0, MAX_QUOTE_LENGTH);
}

export function listFindings(findings: readonly Finding[], max = MAX_FINDINGS): string[] {
  const more = findings.length - max;
  return [
    ...findings.slice(0, max).flatMap((finding) => {
      const { file, line, column, rule, problem, fix, declared } = finding;
      return [
        `\n${file}:${line}:${column} [${rule}] ${problem}`,
        `  > ${quote(finding)}`,
        ...(declared
          ? [`  Declared at ${declared.file}:${declared.line}: ${quote(declared)}`]
          : []),
        `  Fix: ${fix}`,
      ];
    }),
    ...(more > 0 ? [`\nAnd ${more} more.`] : []),
  ];
}
