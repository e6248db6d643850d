// This build of the library brings its own Buffer, so `simulate` still runs in a browser.
import { parse } from "csv-parse/browser/esm/sync";
import { fail } from "../base/error.ts";

/** One probe, and how a message names it. */
export interface Probe {
  readonly timeMs: number;
  readonly rttMs: number;
  place(): string;
}

const NUMBER = /^(\d+\.?\d*(e[+-]?\d+)?|\.\d+)$/i;
/** What a spreadsheet writes for a failed cell, such as #DIV/0! or #N/A, is no comment. */
const FAILED_CELL = /#(?=[A-Z/0]+[!?]|N\/A)/g;
const ROUND_TRIP = /rtt|round.?trip|latency|\bping/i;

/** One line at a time, so that a stray quote cannot swallow the probes after it. */
function fieldsOf(line: string): string[] {
  // Quotes that do not stand in pairs around fields are stray marks, which `cellsOf` drops.
  const isBalanced = /^[^"]*((?<![^\s,;])"[^"]*"(?![^\s,;#])[^"]*)*$/.test(line);
  const [fields = []] = parse(line.replace(FAILED_CELL, "?"), {
    delimiter: [",", ";"],
    comment: "#",
    quote: isBalanced && '"',
    ltrim: true,
    relax_quotes: true,
  });
  return fields;
}

/** Spaces and tabs also part the columns, as anything does in a line that was quoted whole. */
function cellsOf(record: string[]): string[] {
  const isWhole = record.slice(1).every((cell) => !cell.trim());
  const cells = record.flatMap((cell) => cell.trim().split(isWhole ? /\s*[\s,;]\s*/ : /\s+/));
  return cells
    .slice(0, cells.findLastIndex(Boolean) + 1)
    .map((cell) => cell.replace(/^["']|["']$/g, ""));
}

/** In `0;17,5` or `1,000 17`, a comma is part of a number and must not be taken for a column. */
const splitsNumber = (line: string): boolean =>
  /^\W*(\d+,\d[\d.]*["']?\s*[\s;]\s*["']?\d|[\d.]+["']?\s*[\s;]\s*["']?[\d.]+,\d)/.test(line);

/**
 * Reads the first two columns of CSV, or of columns with spaces between them.
 *
 * @throws `bad_option`, naming the line.
 */
export function probesInText(text: string): Probe[] {
  const probes: Probe[] = [];
  let header: string[] = [];
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const line = raw.trim();
    const record = fieldsOf(line);
    const cells = cellsOf(record);
    const [time = "", rtt = ""] = cells;
    if (!cells.length || (!probes.length && /^\p{L}/u.test(time))) {
      if (cells.length) header = record.length > 1 ? record : cells;
      continue;
    }
    const place = (): string =>
      `Line ${index + 1} of the trace, ${JSON.stringify(line.slice(0, 40))},`;
    if (!(NUMBER.test(time) && NUMBER.test(rtt)) || (cells.length > 2 && splitsNumber(line))) {
      const wanted = "two numbers, a time and a round trip, in UTF-8 with a point for decimals";
      fail("bad_option", `${place()} must be ${wanted}.`);
    }
    if (!probes.length && cells.length > 2 && cells.length >= header.length) checkOrder(header);
    probes.push({ timeMs: Number(time), rttMs: Number(rtt), place });
  }
  return probes;
}

function checkOrder(header: readonly string[]): void {
  const name = header.find((cell) => ROUND_TRIP.test(cell));
  if (!name || ROUND_TRIP.test(header[1] ?? name)) return;
  fail(
    "bad_option",
    `The trace's column ${JSON.stringify(name.trim().slice(0, 40))} is not its second. Put the time first and the round trip next, or pass rows of those two.`,
  );
}
