// This build of the library brings its own Buffer, so `simulate` still runs in a browser.
import { parse } from "csv-parse/browser/esm/sync";
import { fail } from "../../base/error.ts";

/** One probe, and how a message names it. */
export interface Probe {
  readonly timeMs: number;
  readonly rttMs: number;
  place(): string;
}

const ROUND_TRIP_NAMES = ["rtt", "round", "latency", "ping"];

export const isAmount = (value: unknown): boolean =>
  Number.isFinite(value) && (value as number) >= 0;

const numberOf = (cell = ""): number => (cell ? Number(cell) : NaN);

/** Spaces and tabs also part columns, however many stand together. An empty field stays a cell. */
const cellsOf = (field: string): string[] =>
  field ? field.replaceAll("\t", " ").split(" ").filter(Boolean) : [""];

/**
 * Reads the first two columns of CSV, or of columns with spaces between them.
 *
 * @throws `bad_option`, naming the line.
 */
export function probesInText(text: string): Probe[] {
  const probes: Probe[] = [];
  let header: string[] = [];
  for (const { fields, raw, line } of recordsOf(text)) {
    const cells = fields.flatMap(cellsOf);
    if (!cells.some(Boolean)) continue;
    const [time = "", rtt, next] = cells;
    const isTitle = !"0123456789+-.".includes(time.charAt(0)) && !isAmount(numberOf(fields[1]));
    if (isTitle && !probes.length) {
      header = fields.length > 1 ? fields : cells;
      continue;
    }
    const place = (): string => `Line ${line} of the trace, ${JSON.stringify(raw.slice(0, 40))},`;
    const [timeMs, rttMs] = [numberOf(time), numberOf(rtt)];
    // In `0;17,5` or `1,000 17`, a comma stands in only one of two gaps: it is part of a number.
    const splitsNumber =
      isAmount(numberOf(next)) &&
      raw.startsWith(`${time},${rtt}`) !== raw.includes(`${rtt},${next}`);
    if (!isAmount(timeMs) || !isAmount(rttMs) || splitsNumber) {
      const wanted = "two numbers, a time and a round trip, in UTF-8 with a point for decimals";
      fail("bad_option", `${place()} must be ${wanted}.`);
    }
    if (!probes.length && cells.length > 2 && cells.length >= header.length) checkOrder(header);
    probes.push({ timeMs, rttMs, place });
  }
  return probes;
}

function recordsOf(text: string): { fields: string[]; raw: string; line: number }[] {
  const lines = text.replaceAll("\r\n", "\n").replaceAll("\r", "\n").split("\n");
  const records: ReturnType<typeof recordsOf> = [];
  try {
    parse(text, {
      delimiter: [",", ";"],
      record_delimiter: ["\r\n", "\n", "\r"],
      comment: "#",
      bom: true,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      on_record(fields, { lines: line }) {
        records.push({ fields, raw: lines[line - 1]?.trim() ?? "", line });
        return null;
      },
    });
  } catch {
    // The library names the line on which it gave up, which for an open quote is the last.
    const after = records.at(-1)?.line ?? 0;
    const line = 1 + lines.findIndex((it, index) => index >= after && it.includes('"'));
    fail("bad_option", `Line ${line} of the trace has a quote that does not enclose a CSV field.`);
  }
  return records;
}

function checkOrder(header: readonly string[]): void {
  const isRoundTrip = (cell: string): boolean =>
    ROUND_TRIP_NAMES.some((name) => cell.toLowerCase().includes(name));
  const name = header.find(isRoundTrip);
  if (!name || isRoundTrip(header[1] ?? name)) return;
  fail(
    "bad_option",
    `The trace's column ${JSON.stringify(name.slice(0, 40))} is not its second. Put the time first and the round trip next, or pass rows of those two.`,
  );
}
