import fc from "fast-check";
import { expect } from "vitest";
import { Reader } from "../../src/base/bytes.ts";
import { RollroomError } from "../../src/base/error.ts";

/** Multiplies the cases of each fuzz test, for a longer search. */
const FUZZ_SCALE = Number(process.env.FUZZ_SCALE ?? 1);

const ones = (count) => Array(count).fill(255);

/** Each changes a list of bytes at one place. */
const EDITS = {
  cut: (bytes, at) => bytes.splice(at),
  replace: (bytes, at, byte) => bytes.splice(at, 1, byte),
  flipBit: (bytes, at, byte) => bytes.splice(at, 1, bytes[at] ^ (1 << (byte % 8))),
  nudge: (bytes, at, byte) => bytes.splice(at, 1, bytes[at] + (byte % 2 ? 1 : -1)),
  insert: (bytes, at, byte) => bytes.splice(at, 0, byte),
  remove: (bytes, at, byte) => bytes.splice(at, 1 + (byte % 8)),
  repeat: (bytes, at, byte) => bytes.splice(at, 0, ...bytes.slice(at, at + 1 + (byte % 32))),
  hugeVarint: (bytes, at, byte) => bytes.splice(at, 1, ...ones(2 + (byte % 7)), byte >> 4),
  hugeWord: (bytes, at, byte) => bytes.splice(at, 4, ...ones(3), byte),
};

/** Unbiased, since fast-check's liking for small numbers would keep the damage near the start. */
const anyPlace = fc.noBias(fc.nat());

/** One to four edits, most often one: a parser stops at the first that it notices. */
export const edits = fc.oneof(
  ...[1, 1, 4].map((maxLength) =>
    fc.array(fc.tuple(fc.constantFrom(...Object.keys(EDITS)), anyPlace, fc.nat(255)), {
      minLength: 1,
      maxLength,
    }),
  ),
);

export function edited(original, changes) {
  const bytes = [...original];
  for (const [kind, place, byte] of changes) EDITS[kind](bytes, place % (bytes.length || 1), byte);
  return Uint8Array.from(bytes);
}

/** Sound bytes, with a few edits. */
export const damaged = (sound) => fc.tuple(sound, edits).map((pair) => edited(...pair));

const ODD_VALUES = [undefined, null, true, -1, 0.5, 2 ** 40, "", "odd", [], [null], {}];

const pathsIn = (value) =>
  typeof value === "object" && value && !ArrayBuffer.isView(value)
    ? [[], ...Object.keys(value).flatMap((key) => pathsIn(value[key]).map((it) => [key, ...it]))]
    : [[]];

function withAt(value, [key, ...rest], item) {
  if (key === undefined) return item;
  const copy = Array.isArray(value) ? [...value] : { ...value };
  return Object.assign(copy, { [key]: withAt(value[key], rest, item) });
}

/** A sound value with one part of another type or size, which edits to its bytes seldom give. */
export const misshapen = (sound) =>
  fc.tuple(sound, anyPlace, fc.constantFrom(...ODD_VALUES)).map(([value, place, odd]) => {
    const paths = pathsIn(value);
    return withAt(value, paths[place % paths.length], odd);
  });

/** About how much memory a value holds, in items and characters. */
export function weightOf(value, seen = new Set()) {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || !value || seen.has(value)) return 1;
  seen.add(value);
  if (ArrayBuffer.isView(value)) return value.byteLength;
  const children = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
  return children.reduce(
    (sum, child) => sum + weightOf(child, seen),
    Array.isArray(value) ? value.length : 1,
  );
}

/** Counts the bytes that all Readers take one by one, and stops a parser that passes `maxReads`. */
async function attempt(parse, maxReads) {
  const { u8 } = Reader.prototype;
  let reads = 0;
  Reader.prototype.u8 = function () {
    if (++reads > maxReads) throw new Error("The parser does too much work.");
    return u8.call(this);
  };
  try {
    return { value: await parse(), reads };
  } catch (thrown) {
    if (!(thrown instanceof RollroomError)) throw thrown;
    return { error: thrown, reads };
  } finally {
    Reader.prototype.u8 = u8;
  }
}

/**
 * Each of `inputs` must give a value, or a RollroomError with one of `codes`. Both the work and the
 * value's weight must stay within `allowance` and 64 for each byte. Undefined is a refusal too.
 */
export async function fuzz(inputs, parse, options = {}) {
  const { runs = 1000, codes = ["bad_message"], allowance = 1000 } = options;
  const outcomes = new Set();
  const property = fc.asyncProperty(inputs, async (input) => {
    const bound = allowance + 64 * weightOf(input);
    const { value, error, reads } = await attempt(() => parse(input), bound);
    if (error && !codes.includes(error.code)) throw error;
    const cost = Math.max(reads, weightOf(value));
    if (cost > bound) throw new Error(`It cost ${cost}, and the bound is ${bound}.`);
    outcomes.add(value === undefined ? "refused" : "read");
  });
  await fc.assert(property, { numRuns: runs * FUZZ_SCALE, endOnFailure: true });
  // With only one outcome, the damage either never got past the first check or never met one.
  expect([...outcomes].sort()).toEqual(["read", "refused"]);
}
