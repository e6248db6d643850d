import { fail } from "../../../base/error.ts";
import { MAX_STATE_BYTES, MAX_STATE_DEPTH } from "../../limits.ts";
import { ARRAY, kindOf, MAP, SET, TYPED_ARRAY, type TypedArray } from "./kinds.ts";

/** Thrown by a walker that meets what it cannot handle. `assertWalkable` names any cause but depth. */
export const notPlain = (): never =>
  fail("bad_state", `The state is over ${MAX_STATE_DEPTH} levels deep.`);

export const tooLarge = (): never =>
  fail("bad_state", `The state is over its limit of ${MAX_STATE_BYTES} bytes.`);

/** The fields that stand for an object which the store knows and which is not plain. */
export type FieldsOf = (value: object) => object | undefined;

/** Refuses, with its path, any value that a walker cannot handle. `inspect` may refuse a key too. */
export function assertWalkable(
  state: unknown,
  fieldsOf?: FieldsOf,
  inspect?: (value: object, kind: number, path: unknown[], refuse: (what: string) => never) => void,
): void {
  const seen = new Set<object>();
  const path: unknown[] = [];
  const refuse = (what: string): never => {
    const keys = path.slice(0, 24).map(String);
    const steps = keys.map((key) => (/^\d/.test(key) ? `[${key}]` : `.${key}`));
    return fail(
      "bad_state",
      `state${steps.join("")} is ${what}. Keep to plain objects, arrays, Map, Set, typed arrays and primitives, or declare it in game.store.`,
    );
  };
  const visitChild = (value: unknown, key: unknown): void => {
    path.push(typeof key === "object" ? "(entry)" : key);
    visit(value);
    path.pop();
  };

  function visit(value: unknown): void {
    if (typeof value === "function" || typeof value === "symbol") refuse(`a ${typeof value}`);
    if (typeof value !== "object" || !value || seen.has(value)) return;
    if (path.length > MAX_STATE_DEPTH) refuse(`over ${MAX_STATE_DEPTH} levels deep`);
    seen.add(value);
    const fields = fieldsOf?.(value);
    if (fields) {
      visit(fields);
      return;
    }
    const kind = kindOf(value) ?? refuse(`an instance of ${value.constructor?.name}`);
    if (kind >= TYPED_ARRAY) {
      const { buffer } = value as TypedArray;
      if (seen.has(buffer)) refuse("a second view of one buffer");
      seen.add(buffer);
      return;
    }
    if (kind === MAP || kind === SET) {
      (value as Map<unknown, unknown>).forEach((item, key) => {
        visitChild(key, "(key)");
        visitChild(item, key);
      });
    }
    inspect?.(value, kind, path, refuse);
    for (const [key, child] of Object.entries(value)) visitChild(child, key);
  }
  visit(state);
}

function lostKeyOf(value: object, kind: number): PropertyKey | undefined {
  if (kind === ARRAY && (value as unknown[]).length > MAX_STATE_BYTES) tooLarge();
  return Reflect.ownKeys(value).find((key) => {
    if (kind === ARRAY && key === "length") return false;
    const property = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
    const kept = typeof key === "string" && (kind < ARRAY || (kind === ARRAY && /^\d+$/.test(key)));
    return !(kept && property.enumerable && "value" in property);
  });
}

/** Refuses, with its path, anything that a copy or a snapshot would not bring back as it is. */
export const assertPlain = (state: unknown, fieldsOf?: FieldsOf): void =>
  assertWalkable(state, fieldsOf, (value, kind, path, refuse) => {
    const lost = lostKeyOf(value, kind);
    if (lost === undefined) return;
    path.push(lost);
    refuse("an accessor, or a property that a copy would lose");
  });
