import { cpus } from "node:os";
import { readNamedFile } from "../src/cli/command.ts";

/** The value that each option was given. A switch that was given has the value "true". */
export type Options = Readonly<Record<string, string | undefined>>;

export interface Benchmark {
  readonly summary: string;
  /** `value` is what the help calls the option's value. Without one, the option is a switch. */
  readonly options: Readonly<Record<string, { readonly value?: string; readonly help: string }>>;
  run(options: Options): Promise<void>;
}

export function machine(): string {
  return `Node ${process.versions.node} on ${cpus().length} × ${cpus()[0]?.model.trim()}`;
}

/** The value of an option that counts something. */
export function count(options: Options, name: string, fallback: number, most: number): number {
  const value = Number(options[name] ?? fallback);
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new Error(`--${name} must be a whole number from 1 to ${most}, not "${options[name]}".`);
}

/** The words of an option that is a list. */
export function chosen<T extends string>(name: string, typed: string, choices: readonly T[]): T[] {
  return typed.split(",").map((word) => {
    const choice = choices.find((it) => it === word.trim().toLowerCase());
    if (!choice) throw new Error(`--${name} takes ${choices.join(", ")}, not "${word}".`);
    return choice;
  });
}

/** The value that `share` of `values` do not exceed. */
export function quantile(values: ArrayLike<number>, share: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? NaN;
}

/** The median, and the least and the most. */
export const spread = (values: number[], show: (value: number) => string): string =>
  `${show(quantile(values, 0.5))} (${show(Math.min(...values))} to ${show(Math.max(...values))})`;

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export type Row = Record<string, string | number>;

/** Prints a Markdown table, with the first row's keys as its header. */
export function printTable(title: string, rows: readonly Row[]): void {
  const keys = Object.keys(rows[0] ?? {});
  const lines = [keys, keys.map(() => "---"), ...rows.map((row) => keys.map((k) => `${row[k]}`))];
  const widths = keys.map((_, i) => Math.max(...lines.map((line) => line[i]?.length ?? 0)));
  const padded = lines.map((line) => line.map((cell, i) => cell.padEnd(widths[i] ?? 0)));
  console.log(`\n${title}\n\n${padded.map((line) => `| ${line.join(" | ")} |`).join("\n")}`);
}

export const percent = (share: number, digits = 1): string => `${(100 * share).toFixed(digits)}%`;

/** The text of a file that an option names, in UTF-8 or, with its byte order mark, in UTF-16. */
export function readText(path: string): string {
  const bytes = readNamedFile(path);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  return new TextDecoder(encoding).decode(bytes);
}
