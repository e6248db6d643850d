import { fail } from "../base/error.ts";

const NUMBER = String.raw`(\d+\.?\d*(?:e[+-]?\d+)?|\.\d+)`;
const PROBE = new RegExp(
  String.raw`^["']?${NUMBER}["']?\s*[\s,;]\s*["']?${NUMBER}["']?[\s,;]*$`,
  "i",
);
/** What a spreadsheet writes for a failed cell, such as #DIV/0! or #N/A, is no comment. */
const COMMENT = /#(?![A-Z/0]+[!?]|N\/A).*/;

/** Recorded round trips, played in a loop. */
export class Trace {
  readonly #timesMs: number[] = [];
  readonly #rttsMs: number[] = [];

  /**
   * A line for each probe: ms since the start, then the round trip in ms. Blank lines, `#`
   * comments and one header line are skipped.
   */
  constructor(text: string) {
    let header = false;
    text.split(/\r\n?|\n/).forEach((raw, index) => {
      const line = raw.replace(COMMENT, "").trim();
      if (/^[\s,;]*$/.test(line)) return;
      const probe = PROBE.exec(line);
      const refuse = (why: string): never =>
        fail(
          "bad_option",
          `Line ${index + 1} of the trace, ${JSON.stringify(line.slice(0, 40))}, ${why}.`,
        );
      if (!probe) {
        const isHeader = !header && !this.#timesMs.length && /^["']?\p{L}/u.test(line);
        header =
          isHeader ||
          refuse(
            "must be two numbers, a time and a round trip, in UTF-8 with a point for decimals",
          );
        return;
      }
      const timeMs = Number(probe[1]);
      if (timeMs < (this.#timesMs.at(-1) ?? 0)) refuse("is earlier than the line before it");
      this.#timesMs.push(timeMs);
      this.#rttsMs.push(Number(probe[2]));
    });
    if (!this.#timesMs.length)
      fail("bad_option", "The trace has no probes. Pass the file's text, not its path.");
  }

  get durationMs(): number {
    return (this.#timesMs.at(-1) as number) - (this.#timesMs[0] as number);
  }

  get medianMs(): number {
    return Float64Array.from(this.#rttsMs).sort()[this.#rttsMs.length >> 1] as number;
  }

  /** The round trip of the last probe sent by then. */
  rttAt(atMs: number): number {
    const timeMs = (this.#timesMs[0] as number) + (atMs % (this.durationMs + 1));
    let low = 0;
    for (let high = this.#timesMs.length; high - low > 1; ) {
      const middle = (low + high) >> 1;
      if ((this.#timesMs[middle] as number) <= timeMs) low = middle;
      else high = middle;
    }
    return this.#rttsMs[low] as number;
  }
}
