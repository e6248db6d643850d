import { MAX_RECURSION, mayBeEndless, notPlain, PROBED_FROM } from "./check.ts";
import { cloneFields } from "./clone.ts";
import {
  ARRAY,
  BARE_OBJECT,
  fieldOf,
  kindOf,
  MAP,
  replaceChildren,
  SET,
  type TypedArray,
} from "./kinds.ts";

/** The copy that an object has already, if any. */
export type Known = (value: object) => unknown;
/** Notes the copy of the object that `Known` was last asked about. */
export type Keep = <T>(made: T) => T;
export type Copy = (child: unknown, depth: number) => unknown;

/**
 * Copies an object, and gives `keep` the copy before it copies any child; or leaves it to the walker.
 * Past `MAX_RECURSION`, every child must go through `copy`.
 */
export type CopyHook = (
  value: object,
  keep: Keep,
  copy: Copy,
  depth: number,
  known: Known,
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

function shallowCopy(value: object): object {
  const kind = kindOf(value) ?? notPlain();
  if (kind < ARRAY) return kind === BARE_OBJECT ? { __proto__: null, ...value } : { ...value };
  if (kind === MAP) return new Map(value as Map<unknown, unknown>);
  return kind === SET ? new Set(value as Set<unknown>) : (value as TypedArray).slice();
}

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

  /** Copies that still hold the children of their originals. */
  const unfinished: object[] = [];

  function copyLater(value: object): object {
    let hasChildren = false;
    const leave = (child: unknown): unknown => {
      hasChildren = true;
      return child;
    };
    const registered = hook?.(value, keep, leave, Infinity, known);
    const made = registered ?? keep(shallowCopy(value));
    if (hasChildren || !registered) unfinished.push(made);
    return made;
  }

  /** The keys whose values are still to be copied, of the objects that are being copied. */
  const childKeys: string[] = [];

  function copyFields(value: object, kind: number, depth: number): object {
    const first = childKeys.length;
    let primitives = 0;
    for (const key in value) {
      if (typeof fieldOf(value, key) === "object") childKeys.push(key);
      else primitives++;
    }
    const made = keep(cloneFields(value, primitives));
    if (kind === BARE_OBJECT) Object.setPrototypeOf(made, null);
    const end = childKeys.length;
    if (end === first) return made;
    for (let i = first; i < end; i++) {
      const key = childKeys[i] as string;
      made[key] = copy(made[key], depth);
    }
    for (let i = first; i < end; i++) childKeys.pop();
    return made;
  }

  function copy(value: unknown, depth: number): unknown {
    if (typeof value !== "object" || !value) return value;
    const made = known(value);
    if (made) return made;
    if (depth >= PROBED_FROM) {
      if (mayBeEndless(value, depth)) notPlain();
      if (depth >= MAX_RECURSION) return copyLater(value);
    }
    const registered = hook?.(value, keep, copy, depth + 1, known);
    if (registered) return registered;
    const kind = kindOf(value) ?? notPlain();

    // A shallow copy first, which engines do in bulk; then only the children that are objects.
    if (kind < ARRAY) return copyFields(value, kind, depth + 1);
    if (kind === ARRAY) {
      const made = keep((value as unknown[]).slice());
      for (let i = 0; i < made.length; i++) {
        if (typeof made[i] === "object") made[i] = copy(made[i], depth + 1);
      }
      return made;
    }
    if (kind === MAP) {
      const made = keep(new Map());
      for (const [key, item] of value as Map<unknown, unknown>) {
        made.set(typeof key === "object" ? copy(key, depth + 1) : key, copy(item, depth + 1));
      }
      return made;
    }
    if (kind === SET) {
      const made = keep(new Set());
      for (const item of value as Set<unknown>) made.add(copy(item, depth + 1));
      return made;
    }
    return keep((value as TypedArray).slice());
  }
  const made = copy(state, 0);
  for (const container of unfinished) replaceChildren(container, (child) => copy(child, 1));
  // The numbering holds on to objects that have left the state, so it starts over when half have.
  if (count > MIN_KEPT && 2 * count > numbers.size)
    numberings.set(state as object, [numbers, objects]);
  else numberings.delete(state as object);
  return made;
}
