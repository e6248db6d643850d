import { MAX_RECURSION, mayBeEndless, notPlain } from "./check.ts";
import { cloneFields } from "./clone.ts";
import { ARRAY, BARE_OBJECT, type Fields, fieldOf, kindOf, MAP, SET } from "./kinds.ts";

/** The copy that an object has already, if any. */
export type Known = (value: object) => unknown;
/** Notes the copy of the object that `Known` was last asked about. */
export type Keep = <T>(made: T) => T;
export type Copy = (child: unknown, depth: number) => unknown;
/** Gives a shallow copy, or an empty Map or Set, copies of its source's children: now or later. */
export type Fill = (made: object, source: object, kind: number, depth: number) => void;

/**
 * Copies an object, and gives `keep` the copy before it copies any child; or leaves it to the walker.
 * Past `MAX_RECURSION`, it must leave the children to `fill`.
 */
export type CopyHook = (
  value: object,
  keep: Keep,
  copy: Copy,
  depth: number,
  known: Known,
  fill: Fill,
) => object | undefined;

/** Fewer objects than this are numbered afresh for each copy. */
const MIN_KEPT = 32;

/**
 * A number for each object of a state, under which a copy finds what it has made already. A state is
 * copied many times, and looking a number up costs a quarter of entering one.
 */
const numberings = /* @__PURE__ */ new WeakMap<
  object,
  [numbers: Map<object, number>, objects: object[]]
>();

/**
 * A deep copy that keeps shared references and cycles. It never writes into an old state: a game
 * may have put a module's constant there.
 */
export function copyPlain(state: unknown, hook?: CopyHook): unknown {
  const [numbers, objects] = numberings.get(state as object) ?? [new Map<object, number>(), []];
  const copies: unknown[] = Array(numbers.size);
  let count = 0;
  /** Of the object that was met last. */
  let number = 0;
  const keep = <T>(made: T): T => {
    count++;
    copies[number] = made;
    return made;
  };

  const known = (value: object): unknown => {
    // Objects mostly come in the order in which they were numbered.
    if (objects[++number] !== value) {
      number = numbers.get(value) ?? objects.push(value) - 1;
      if (number === numbers.size) numbers.set(value, number);
    }
    return copies[number];
  };

  /** What was too deep to be filled by recursion. */
  const unfilled: [made: object, source: object, kind: number][] = [];

  const fill: Fill = (made, source, kind, depth) => {
    if (depth > MAX_RECURSION) {
      unfilled.push([made, source, kind]);
    } else if (kind < ARRAY) {
      for (const key of Object.keys(made)) {
        const child = fieldOf(made, key);
        if (typeof child === "object") (made as Fields)[key] = copy(child, depth);
      }
    } else if (kind === ARRAY) {
      const items = made as unknown[];
      for (let i = 0; i < items.length; i++) {
        if (typeof items[i] === "object") items[i] = copy(items[i], depth);
      }
    } else if (kind === MAP) {
      for (const [key, item] of source as Map<unknown, unknown>) {
        (made as Map<unknown, unknown>).set(copy(key, depth), copy(item, depth));
      }
    } else if (kind === SET) {
      for (const item of source as Set<unknown>) (made as Set<unknown>).add(copy(item, depth));
    }
  };

  function copy(value: unknown, depth: number): unknown {
    if (typeof value !== "object" || !value) return value;
    let made = known(value) as object | undefined;
    if (made) return made;
    if (mayBeEndless(value, depth)) notPlain();
    made = hook?.(value, keep, copy, depth + 1, known, fill);
    if (made) return made;
    const kind = kindOf(value) ?? notPlain();

    // A shallow copy first, which engines do in bulk; then only the children that are objects.
    let hasChildren = kind >= ARRAY;
    if (hasChildren) {
      made = kind === MAP ? new Map() : kind === SET ? new Set() : (value as unknown[]).slice();
    } else {
      let primitives = 0;
      for (const key in value) {
        const child = fieldOf(value, key);
        if (typeof child === "object" && child) hasChildren = true;
        else primitives++;
      }
      made = cloneFields(value, primitives);
      if (kind === BARE_OBJECT) Object.setPrototypeOf(made, null);
    }
    keep(made);
    if (hasChildren) fill(made, value, kind, depth + 1);
    return made;
  }
  const made = copy(state, 0);
  for (const rest of unfilled) fill(...rest, 1);
  // The numbering holds on to objects that have left the state, so it starts over when half have.
  if (count > MIN_KEPT && 2 * count > numbers.size)
    numberings.set(state as object, [numbers, objects]);
  else numberings.delete(state as object);
  return made;
}
