import { MAX_STATE_DEPTH } from "../limits.ts";
import { notPlain } from "./plain-check.ts";
import {
  ARRAY,
  BARE_OBJECT,
  type Fields,
  kindOf,
  MAP,
  SET,
  type TypedArray,
} from "./plain-kinds.ts";

/** Copies an object that is not plain, and enters it in `copies`; or leaves it to the walker. */
export type CopyHook = (
  value: object,
  copies: Map<object, unknown>,
  copy: (child: unknown, depth: number) => unknown,
  depth: number,
) => object | undefined;

/**
 * A deep copy that keeps shared references and cycles. It never writes into an old state: a game
 * may have put a module's constant there.
 */
export function copyPlain(state: unknown, hook?: CopyHook): unknown {
  const copies = new Map<object, unknown>();
  const keep = <T>(original: object, made: T): T => {
    copies.set(original, made);
    return made;
  };

  function copy(value: unknown, depth: number): unknown {
    if (typeof value !== "object" || !value) return value;
    const known = copies.get(value);
    if (known) return known;
    if (depth > MAX_STATE_DEPTH) notPlain();
    const guest = hook?.(value, copies, copy, depth + 1);
    if (guest) return guest;
    const kind = kindOf(value) ?? notPlain();

    // A shallow copy first, which engines do in bulk; then only the children that are objects.
    if (kind < ARRAY) {
      const made: Fields = keep(value, { ...value });
      if (kind === BARE_OBJECT) Object.setPrototypeOf(made, null);
      for (const key in made) {
        const child = made[key];
        if (typeof child === "object") made[key] = copy(child, depth + 1);
      }
      return made;
    }
    if (kind === ARRAY) {
      const made = keep(value, (value as unknown[]).slice());
      for (let i = 0; i < made.length; i++) {
        if (typeof made[i] === "object") made[i] = copy(made[i], depth + 1);
      }
      return made;
    }
    if (kind === MAP) {
      const made = keep(value, new Map());
      for (const [key, item] of value as Map<unknown, unknown>) {
        made.set(copy(key, depth + 1), copy(item, depth + 1));
      }
      return made;
    }
    if (kind === SET) {
      const made = keep(value, new Set());
      for (const item of value as Set<unknown>) made.add(copy(item, depth + 1));
      return made;
    }
    return keep(value, (value as TypedArray).slice());
  }
  return copy(state, 0);
}
