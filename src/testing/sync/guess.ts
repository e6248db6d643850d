// Finds data that a parser accepts, knowing nothing but what it reads and what it complains of.
import { messageOf } from "../../base/error.ts";
import type { Random } from "../../sim/math/random.ts";
import { withGameMath } from "../../sim/math/scope.ts";
import type { Parser } from "../../sim/parser.ts";

const MAX_ATTEMPTS = 600;
const MAX_DEPTH = 4;
const MAX_WORDS = 64;

type Path = readonly string[];
type Fields = Record<string, unknown>;

interface ParseFailure {
  readonly message: string;
  /** Where a schema says that the fault is. A function does not say. */
  readonly path?: Path;
}

/** `value`, noting each field that is read, present or not. */
function watched(value: unknown, reads: Path[], path: Path = []): unknown {
  if (typeof value !== "object" || !value) return value;
  return new Proxy(value as Fields, {
    get(target, key) {
      const builtIn = typeof key === "symbol" || key in Object.getPrototypeOf(target);
      if (builtIn || key === "then") return Reflect.get(target, key);
      reads.push([...path, key]);
      return watched(target[key], reads, [...path, key]);
    },
  });
}

function complaintOf(parser: Parser, value: unknown, random: Random): ParseFailure | undefined {
  try {
    return withGameMath(random.next, () => {
      const isSchema = "~standard" in parser;
      const result = isSchema ? parser["~standard"].validate(value) : parser(value);
      if (result instanceof Promise) {
        result.catch(() => {});
        return { message: "" };
      }
      const issue = isSchema ? Object(result).issues?.[0] : undefined;
      const path = issue?.path?.map((part: unknown) => String(Object(part).key ?? part)) ?? [];
      return issue && { message: issue.message, path };
    });
  } catch (thrown) {
    return { message: messageOf(thrown) };
  }
}

function replaced(value: unknown, [key, ...rest]: Path, item: unknown): unknown {
  if (key === undefined) return item;
  const copy = (Array.isArray(value) ? [...value] : { ...(value as Fields) }) as Fields;
  copy[key] = replaced(copy[key], rest, item);
  return copy;
}

/** Small and plain, like what a page would send; or a word or number that the parser mentions. */
function candidate(random: Random, words: readonly unknown[]): unknown {
  const simple = (): unknown =>
    random.pick<unknown>([random.int(0, 3), random.int(0, 9), "Ada", true, false, random.next()]);
  const roll = random.next();
  if (roll < 0.12) return {};
  if (roll < 0.24) return Array.from({ length: random.int(0, 3) }, simple);
  return roll < 0.55 && words.length ? random.pick(words) : simple();
}

const wordsIn = (text: string): unknown[] =>
  Array.from(text.matchAll(/["'`]([\w#-]{1,32})["'`]|\b(\d{1,6})\b/g), ([, word, digits]) =>
    word === undefined ? Number(digits) : word,
  ).slice(0, MAX_WORDS);

/** JSON that `parser` accepts, or `undefined` if none was found. */
export function guess(parser: Parser, random: Random): string | undefined {
  const known = "~standard" in parser ? [] : wordsIn(`${parser}`);
  let value: unknown = {};
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const reads: Path[] = [];
    complaintOf(parser, watched(value, reads), random);
    const complaint = complaintOf(parser, value, random);
    if (!complaint) return JSON.stringify(value);
    // A function stops at the first bad field, unless it read them all first.
    const suspect = random.next() < 0.5 ? reads.at(-1) : reads.length && random.pick(reads);
    const path = complaint.path ?? (suspect || []);
    const item = candidate(random, [...known, ...wordsIn(complaint.message)]);
    const afresh = path.length > MAX_DEPTH || attempt % 150 === 149;
    value = afresh ? item : JSON.parse(JSON.stringify(replaced(value, path, item)));
  }
  return undefined;
}

/** A parser that only casts gives no sign of what the game expects. */
export const acceptsAnything = (parser: Parser, random: Random): boolean =>
  [{}, "?"].every((value) => !complaintOf(parser, value, random));
