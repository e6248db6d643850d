import { type ErrorCode, fail } from "./error.ts";

/** What a field must be, in words, and the test for it. */
export type Rule = readonly [wanted: string, test: (value: unknown) => boolean];

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const aString: Rule = ["a string", (value) => typeof value === "string"];
export const aName: Rule = [
  "a string of 1 to 64 characters",
  (value) => typeof value === "string" && /^.{1,64}$/.test(value.trim()),
];
export const aBoolean: Rule = ["true or false", (value) => typeof value === "boolean"];
export const aFunction: Rule = ["a function", (value) => typeof value === "function"];
export const anObject: Rule = ["an object", isObject];
export const aSignal: Rule = ["an AbortSignal", (value) => "aborted" in Object(value)];
export const anything: Rule = ["", () => true];

export const anInteger = (min: number, max = Number.MAX_SAFE_INTEGER): Rule => [
  `an integer from ${min} to ${max}`,
  (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
];

export const aNumber = (min: number, max: number): Rule => [
  `a number from ${min} to ${max}`,
  (value) => typeof value === "number" && value >= min && value <= max,
];

export const anAmount = (max: number): Rule => aNumber(0, max);

export const aText = (min: number, max: number): Rule => [
  `a string of ${min} to ${max} characters`,
  (value) => typeof value === "string" && value.length >= min && value.length <= max,
];

export const optional = ([wanted, test]: Rule): Rule => [
  wanted,
  (value) => value === undefined || test(value),
];

export const either = (a: Rule, b: Rule): Rule => [
  `${a[0]} or ${b[0]}`,
  (value) => a[1](value) || b[1](value),
];

/** A field by a name that a game chose. What every object inherits, such as `constructor`, is not one. */
export const fieldOf = (object: object, name: string): unknown =>
  name in Object.prototype && !Object.hasOwn(object, name) ? undefined : object[name as never];

export function check(code: ErrorCode, what: string, value: unknown, [wanted, test]: Rule): void {
  // Strings are not quoted: the one in the wrong place may be a secret.
  const kind = Array.isArray(value) ? "a list" : typeof value;
  const got = kind === "number" || value === null ? value : kind;
  if (!test(value)) fail(code, `${what} must be ${wanted}; got ${got}.`);
}

/** Checks every field, and refuses unknown ones, so that a misspelt option cannot pass as unset. */
export function checkFields(
  code: ErrorCode,
  what: string,
  value: unknown,
  rules: Record<string, Rule>,
): void {
  check(code, what, value, anObject);
  const fields = value as Record<string, unknown>;
  for (const key in fields) {
    if (!Object.hasOwn(rules, key)) {
      fail(
        code,
        `${what} has no field "${key.slice(0, 64)}". Use one of: ${Object.keys(rules).join(", ")}.`,
      );
    }
  }
  for (const key in rules) check(code, `${what}.${key}`, fieldOf(fields, key), rules[key] as Rule);
}
