import { type ErrorCode, fail, messageOf } from "../base/error.ts";
import { fromJson } from "../base/json.ts";
import type { Rule } from "../base/validate.ts";
import { Generator } from "./math/random.ts";
import { withGameMath } from "./math/scope.ts";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Verdict<T> = { readonly value: T; readonly issues?: undefined } | { issues: readonly Issue[] };

/** The part of the Standard Schema interface (Zod, Valibot, ArkType) that Rollroom uses. */
interface StandardSchema<T> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Verdict<T> | Promise<Verdict<T>>;
    readonly types?: { readonly input: unknown; readonly output: T } | undefined;
  };
}

/** Validates outside data: a Standard Schema, or a function that returns the value or throws. */
export type Parser<T = unknown> = StandardSchema<T> | ((value: unknown) => T);

export type Parsed<P> =
  P extends StandardSchema<infer T> ? T : P extends (value: unknown) => infer T ? T : never;

/** What a sender passes: a schema's input type, which may leave out fields that have defaults. */
export type Unparsed<P> = P extends { "~standard": { types?: { input: infer T } | undefined } }
  ? unknown extends T
    ? Parsed<P>
    : T
  : Parsed<P>;

const isSchema = (value: unknown): value is StandardSchema<unknown> => "~standard" in Object(value);

export const aParser: Rule = [
  "a function or a Standard Schema",
  (value) => typeof value === "function" || isSchema(value),
];

function run(parser: Parser, value: unknown): unknown {
  const result = isSchema(parser) ? parser["~standard"].validate(value) : parser(value);
  if (result instanceof Promise) {
    result.catch(() => {});
    throw "its parser is async, and must not be";
  }
  if (!isSchema(parser)) return result;
  const verdict = result as Verdict<unknown>;
  if (!verdict.issues) return verdict.value;
  const { path = [], message } = verdict.issues[0] as Issue;
  const keys = path.map((part) => String(typeof part === "object" ? part.key : part));
  throw keys.length ? `${keys.join(".")}: ${message}` : message;
}

/** Runs game code that judges outside data, and so may throw. It gets the game's `Math`. */
export function accept<T>(code: ErrorCode, what: string, judge: () => T): T {
  try {
    return withGameMath(new Generator().next, judge);
  } catch (thrown) {
    return fail(code, `The game refused ${what}: ${messageOf(thrown)}`);
  }
}

export const parseValue = (
  code: ErrorCode,
  what: string,
  parser: Parser,
  value: unknown,
): unknown => accept(code, what, () => run(parser, value));

/** Parses JSON text as the game declared. */
export function parse(
  code: ErrorCode,
  what: string,
  parser: Parser | undefined,
  json: string,
): unknown {
  const value = fromJson(json);
  return parser ? parseValue(code, what, parser, value) : value;
}
