// Data from outside the simulation (payload, player data, commands) is held as JSON text:
// every machine parses the same bytes, and a re-simulation gets objects that no step has touched.

import { malformed, utf8 } from "./bytes.ts";
import { type ErrorCode, fail } from "./error.ts";

const MAX_JSON_DEPTH = 32;

/** An instance that JSON would show as `{}`, or without its entries. */
const hidesContents = (instance: object): boolean =>
  instance instanceof Map || instance instanceof Set || !Object.keys(instance).length;

/**
 * Serializes `value` as `JSON.stringify` does, so an instance goes as its `toJSON` or its fields. What
 * that would silently lose, such as NaN or a Map's entries, is refused. `undefined` becomes "".
 */
export function toJson(code: ErrorCode, what: string, value: unknown, maxBytes: number): string {
  // A payload may hold a million values, so a path is put into words only for an error.
  const path: (string | number)[] = [];
  const refuse = (): never =>
    fail(
      code,
      `${path.join(".")} is not JSON. Use objects, arrays, strings, finite numbers and booleans.`,
    );
  const visit = (given: unknown, key: string | number): void => {
    if (path.length > MAX_JSON_DEPTH)
      fail(code, `${what} nests deeper than ${MAX_JSON_DEPTH} levels.`);
    const convert = typeof given === "object" && (given as { toJSON?: unknown } | null)?.toJSON;
    const item = typeof convert === "function" ? convert.call(given, `${key}`) : given;
    if (item == null || typeof item === "string" || typeof item === "boolean") return;
    if (Number.isFinite(item)) return;
    path.push(key);
    if (typeof item !== "object") refuse();
    if (Array.isArray(item)) item.forEach(visit);
    else {
      const prototype = Object.getPrototypeOf(item);
      const isInstance = prototype && prototype !== Object.prototype;
      if (isInstance && hidesContents(item)) refuse();
      // An instance's own functions are methods and listeners, and no part of its data.
      for (const key of Object.keys(item)) {
        if (!(isInstance && typeof item[key] === "function")) visit(item[key], key);
      }
    }
    path.pop();
  };
  visit(value, what);
  const json = JSON.stringify(value) ?? "";
  const size = utf8(json).length;
  return size > maxBytes ? fail(code, `${what} is ${size} bytes; the limit is ${maxBytes}.`) : json;
}

export function fromJson(json: string): unknown {
  try {
    return json ? JSON.parse(json) : undefined;
  } catch {
    // The engine's message quotes the text, which may hold a token.
    return malformed("it is not JSON");
  }
}

/** Makes a write to shared data throw where it happens, instead of desyncing later. */
export function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value && !ArrayBuffer.isView(value) && !Object.isFrozen(value)) {
    // JavaScriptCore takes a second to list the values of a long array, above all a frozen one.
    const items = Array.isArray(value) ? [...value] : Object.values(value);
    Object.freeze(value);
    items.forEach(deepFreeze);
  }
  return value;
}
