import { fail } from "../../base/error.ts";
import { firstWhere } from "../../base/search.ts";
import { isAmount, type Probe, probesInText } from "./trace-text.ts";

function probeOfRow(row: readonly number[], index: number): Probe {
  const place = (): string => `Row ${index + 1} of the trace`;
  const { 0: timeMs, 1: rttMs } = Object(row);
  if (isAmount(timeMs) && isAmount(rttMs)) return { timeMs, rttMs, place };
  return fail("bad_option", `${place()} must be two numbers from 0 up, a time and a round trip.`);
}

/** Recorded round trips, played in a loop. */
export class Trace {
  readonly #timesMs: number[] = [];
  readonly #rttsMs: number[] = [];

  /** A line or a row for each probe: ms since the start, then the round trip in ms. */
  constructor(source: string | readonly (readonly number[])[]) {
    const isText = typeof source === "string";
    const probes = isText ? probesInText(source) : Array.from(source, probeOfRow);
    for (const { timeMs, rttMs, place } of probes) {
      if (timeMs < (this.#timesMs.at(-1) ?? 0)) {
        fail("bad_option", `${place()} is earlier than the one before it. The time comes first.`);
      }
      this.#timesMs.push(timeMs);
      this.#rttsMs.push(rttMs);
    }
    if (!probes.length) {
      const advice = isText ? " Pass the file's text, not its path." : "";
      fail("bad_option", `The trace has no probes.${advice}`);
    }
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
    return this.#rttsMs[firstWhere(this.#timesMs, (sentMs) => sentMs > timeMs) - 1] as number;
  }
}
