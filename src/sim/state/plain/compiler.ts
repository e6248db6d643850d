// An engine reads `object.x` several times faster than `object[key]`. So, for `plain`'s option
// `compile`, each shape of object that is met often gets a hash and a copy of its own. They give
// what the walkers would, and where a policy forbids generated code the walkers do it all.
import { MAX_RECURSION } from "./check.ts";
import type { Copy, CopyHook, Keep, Known } from "./copy.ts";
import { type HashShortcuts, MAX_FLAT_KEYS, putOther, tagOf, withKey } from "./hash.ts";
import { ARRAY, kindOf, OBJECT } from "./kinds.ts";

export const COMPILE_AFTER_USES = 500;
/** Small dictionaries make new shapes without end. Past this many, all are forgotten. */
export const MAX_SHAPES = 8192;
/** In an array of mixed items, a run of one shape is looked for this seldom. */
const RUN_EVERY_ITEMS = 16;

/** A list of keys, as a node in the tree of all such lists. */
interface Shape {
  readonly keys: readonly string[];
  readonly lastKey: string;
  /** The shapes that have one more key, and the one of them that was met last. */
  readonly longer: Map<string, Shape>;
  likely: Shape | undefined;
  uses: number;
  compiled: Compiled | undefined;
}

interface Compiled extends HashShortcuts {
  clone(object: object, keep: Keep, copy: Copy, depth: number): object;
  /** Replaces the items from `index` on with their copies, while they have the shape. Returns where it stopped. */
  cloneRun(
    items: unknown[],
    index: number,
    keep: Keep,
    copy: Copy,
    depth: number,
    known: Known,
  ): number;
}

/** A key may be a player's text. It enters the source only as a JSON string. */
function sourceFor(keys: readonly string[]): string {
  const names = keys.map((key) => JSON.stringify(key));
  const each = (line: (name: string) => string): string => names.map(line).join("\n");
  const code = keys.reduce(withKey, 0);
  // Reading a field tells V8 the object's class, and the prototype then costs nothing to check.
  return `"use strict";
    const keys = [${names}];
    function matches(object) {
      let count = 0;
      for (const key in object) if (key !== keys[count++]) return false;
      return count === ${keys.length} && object[${names[0]}] !== keys &&
        Object.getPrototypeOf(object) === Object.prototype;
    }
    function put(object, lanes, at) {
      let field;
      lanes[at++] = ${tagOf(OBJECT)};
      ${each(
        (name) => `field = object[${name}];
          if (typeof field === "number" && field === field) lanes[at++] = field;
          else if (!(at = putOther(field, at))) return 0;`,
      )}
      lanes[at++] = ${code};
      return at;
    }
    function clone(object, keep, copy, depth) {
      const made = keep({ ${each((name) => `${name}: object[${name}],`)} });
      ${each((name) => `if (typeof made[${name}] === "object") made[${name}] = copy(made[${name}], depth);`)}
      return made;
    }
    return {
      put,
      putRun(items, index, lanes, at, limit) {
        for (; at <= limit && index + 1 < items.length && matches(items[index + 1]); index++) {
          const next = put(items[index + 1], lanes, at);
          if (!next) break;
          at = next;
        }
        return [index, at];
      },
      clone,
      cloneRun(items, index, keep, copy, depth, known) {
        for (; index < items.length && matches(items[index]); index++) {
          items[index] = known(items[index]) ?? clone(items[index], keep, copy, depth);
        }
        return index;
      },
    };`;
}

/** The shapes that one store has met. */
export class Compiler implements HashShortcuts {
  #count = 0;
  #root = this.#createShape([]);
  #forbidden = false;
  /** Of the object that `put` took last. */
  #last: Compiled | undefined;

  readonly put: HashShortcuts["put"] = (object, lanes, at) => {
    if (Array.isArray(object)) return 0;
    const compiled = this.#compiledFor(object);
    const next = compiled?.put(object, lanes, at);
    this.#last = next ? compiled : undefined;
    return next;
  };

  readonly putRun: HashShortcuts["putRun"] = (items, index, lanes, at, limit) =>
    this.#last?.putRun(
      items,
      index,
      lanes,
      at,
      Math.min(limit, lanes.length - 2 * MAX_FLAT_KEYS - 2),
    ) ?? [index, at];

  readonly copier: CopyHook = (value, keep, copy, depth, known) => {
    if (depth > MAX_RECURSION) return undefined;
    if (!Array.isArray(value)) return this.#compiledFor(value)?.clone(value, keep, copy, depth);
    if (kindOf(value) !== ARRAY) return undefined;
    const made = keep(value.slice());
    for (let i = 0; i < made.length; ) {
      const item = made[i];
      const isObject = typeof item === "object" && item;
      if (isObject) made[i] = copy(item, depth);
      const compiled = i++ % RUN_EVERY_ITEMS === 0 && isObject && this.#compiledFor(item);
      if (compiled) i = compiled.cloneRun(made, i, keep, copy, depth + 1, known);
    }
    return made;
  };

  #compiledFor(object: object): Compiled | undefined {
    if (this.#forbidden || kindOf(object) !== OBJECT) return undefined;
    if (this.#count > MAX_SHAPES) {
      this.#count = 0;
      this.#root = this.#createShape([]);
    }
    let shape = this.#root;
    for (const key in object) {
      let next = shape.likely;
      if (!next || next.lastKey !== key) {
        // In a literal, `__proto__` would set the prototype.
        if (shape.keys.length === MAX_FLAT_KEYS || key === "__proto__") return undefined;
        next = shape.likely = shape.longer.get(key) ?? this.#createShape([...shape.keys, key]);
        shape.longer.set(key, next);
      }
      shape = next;
    }
    if (!shape.compiled && shape.keys.length && ++shape.uses >= COMPILE_AFTER_USES) {
      try {
        shape.compiled = new Function("putOther", sourceFor(shape.keys))(putOther);
      } catch {
        // Only once, since each refusal is reported to whoever watches the page's policy.
        this.#forbidden = true;
      }
    }
    return shape.compiled;
  }

  #createShape(keys: string[]): Shape {
    this.#count++;
    const lastKey = keys.at(-1) ?? "";
    return { keys, lastKey, longer: new Map(), likely: undefined, uses: 0, compiled: undefined };
  }
}
