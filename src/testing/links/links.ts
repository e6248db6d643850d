import type { LinkShape } from "../../base/link/link.ts";
import { anAmount, aString, checkFields, either, optional } from "../../base/validate.ts";
import { Trace } from "./trace.ts";

/** The path between one client and the room. */
export interface LinkOptions extends Omit<LinkShape, "trace"> {
  /** A recording, in place of `rttMs`: text or rows, each with ms since the start and a round trip. */
  trace?: string | readonly (readonly number[])[];
}

const MAX_LOSS = 0.9;

/** Made-up links, of the kinds that players have. */
export const links = {
  perfect: {},
  cable: { rttMs: 30, jitterMs: 2 },
  wifi: { rttMs: 50, jitterMs: 12, stallEveryMs: 8000, stallMs: 200 },
  mobile: { rttMs: 110, jitterMs: 30, stallEveryMs: 5000, stallMs: 600 },
  farAway: { rttMs: 300, jitterMs: 10 },
} as const satisfies Record<string, LinkOptions>;

const isBurst = (value: unknown): boolean =>
  typeof value === "number" && (value === 0 || (value >= 1 && value <= 10_000));

/** @throws `bad_option` */
export function parseLink(options: LinkOptions): LinkShape {
  const amount = optional(anAmount(Infinity));
  checkFields("bad_option", "link", options, {
    rttMs: amount,
    jitterMs: amount,
    stallEveryMs: amount,
    stallMs: amount,
    loss: optional(anAmount(MAX_LOSS)),
    lossBurstMs: optional(["0, or a number from 1 to 10000", isBurst]),
    reorder: optional(anAmount(1)),
    downBytesPerSecond: amount,
    trace: optional(either(aString, ["a list of rows", Array.isArray])),
  });
  return { ...options, trace: options.trace === undefined ? undefined : new Trace(options.trace) };
}
