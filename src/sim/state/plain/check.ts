import { fail } from "../../../base/error.ts";
import { MAX_STATE_BYTES } from "../../limits.ts";
import { ARRAY, kindOf, MAP, SET, TYPED_ARRAY, type TypedArray } from "./kinds.ts";

/**
 * Recursion is the fastest way through a state, and a linked list or a board can be deeper than an
 * engine's stack. So a walker recurses this far, and goes on from there with a list of its own.
 */
export const MAX_RECURSION = 128;
/** From this level to the next multiple of `MAX_RECURSION`, a walker asks `mayBeEndless`. */
const PROBED_FROM = MAX_RECURSION - 4;
const MAX_PATH_STEPS = 24;
const LOST = "an accessor, or a property that a copy would lose";

/** Thrown by a walker that meets what it cannot handle. `assertPlain` then names the cause. */
export const notPlain = (): never => fail("bad_state", "The state is not plain data.");

export const tooLarge = (): never =>
  fail("bad_state", `The state is over its limit of ${MAX_STATE_BYTES} bytes.`);

/** The fields that stand for an object which the store knows and which is not plain. */
export type FieldsOf = (value: object) => object | undefined;

/** A getter can make new objects without end. Looking for one is slow, so only a few levels do. */
export function mayBeEndless(value: object, depth: number): boolean {
  if (depth % MAX_RECURSION < PROBED_FROM) return false;
  if ((kindOf(value) ?? ARRAY) >= ARRAY) return false;
  return Object.keys(value).some((key) => Object.getOwnPropertyDescriptor(value, key)?.get);
}

/** The last step of a path. The root's own path is undefined. */
interface Path {
  readonly parent: Path | undefined;
  readonly key: unknown;
}

function refuse(path: Path | undefined, what: string): never {
  const keys: unknown[] = [];
  for (let at = path; at; at = at.parent) keys.push(at.key);
  const steps = keys
    .reverse()
    .slice(0, MAX_PATH_STEPS)
    .map((key) => (typeof key === "object" ? "(entry)" : String(key)))
    .map((key) => (/^\d/.test(key) ? `[${key}]` : `.${key}`));
  return fail(
    "bad_state",
    `state${steps.join("")} is ${what}. Keep to plain objects, arrays, Map, Set, typed arrays and primitives, or declare it in game.store.`,
  );
}

/** Refuses, with its shortest path, anything that a copy or a snapshot would not bring back as it is. */
export function assertPlain(state: unknown, fieldsOf?: FieldsOf): void {
  const paths = new Map<object, Path | undefined>();
  const buffers = new Set<object>();
  const add = (value: unknown, path: Path | undefined): void => {
    if (typeof value === "function" || typeof value === "symbol") refuse(path, `a ${typeof value}`);
    if (typeof value === "object" && value && !paths.has(value)) paths.set(value, path);
  };
  add(state, undefined);
  paths.forEach((parent, found) => {
    const value = fieldsOf?.(found) ?? found;
    const kind = kindOf(value) ?? refuse(parent, `an instance of ${value.constructor?.name}`);
    if (kind >= TYPED_ARRAY) {
      const { buffer } = value as TypedArray;
      if (buffers.has(buffer)) refuse(parent, "a second view of one buffer");
      buffers.add(buffer);
      return;
    }
    if (kind === MAP || kind === SET) {
      (value as Map<unknown, unknown>).forEach((item, key) => {
        add(key, { parent, key: "(key)" });
        add(item, { parent, key });
      });
    }
    if (kind === ARRAY && (value as unknown[]).length > MAX_STATE_BYTES) tooLarge();
    // `Reflect.ownKeys` takes three times as long as these two.
    for (const key of Object.getOwnPropertySymbols(value)) refuse({ parent, key }, LOST);
    let isKept = kind <= ARRAY;
    for (const key of Object.getOwnPropertyNames(value)) {
      // An array's items are listed before its length, and all else after it.
      if (kind === ARRAY && key === "length") {
        isKept = false;
        continue;
      }
      const property = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
      if (!(isKept && property.enumerable && "value" in property)) refuse({ parent, key }, LOST);
      if (typeof property.value !== "number") add(property.value, { parent, key });
    }
  });
}
