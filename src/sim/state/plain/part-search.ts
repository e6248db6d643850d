// Finds the parts in a plain state, each with the path to it, and follows such paths later.

import type { Store } from "../store.ts";
import { type Fields, kindOf, MAP, SET, TYPED_ARRAY } from "./kinds.ts";

/** Says what an object that is not plain is: a part if it has a store, and otherwise its fields. */
export interface TypeFinder {
  find(value: object, root: unknown): { caches: readonly string[]; store?: Store } | undefined;
}

/** The last step of a path. The root's own path is undefined. */
export interface Path {
  readonly parent: Path | undefined;
  readonly key: unknown;
  /** The step leads to `key` itself, which is a member of a Set or a key of a Map. */
  readonly toKey: boolean;
}

/** Calls `found` once for each part, and returns how many values the search looked at. */
export function findParts(
  root: unknown,
  registry: TypeFinder,
  found: (part: object, store: Store, path: Path | undefined) => void,
): number {
  const paths = new Map<object, Path | undefined>();
  let size = 0;
  const add = (value: unknown, parent: Path | undefined, key: unknown, toKey = false): void => {
    size++;
    if (typeof value !== "object" || !value || paths.has(value)) return;
    paths.set(value, { parent, key, toKey });
  };
  if (typeof root === "object" && root) paths.set(root, undefined);
  paths.forEach((path, value) => {
    const registered = registry.find(value, root);
    const kind = kindOf(value) ?? TYPED_ARRAY;
    if (registered?.store) {
      found(value, registered.store, path);
    } else if (kind === MAP || kind === SET) {
      (value as Map<unknown, unknown>).forEach((item, key) => {
        add(key, path, key, true);
        if (kind === MAP) add(item, path, key);
      });
    } else if (Array.isArray(value)) {
      value.forEach((item, i) => void add(item, path, i));
    } else if (registered || kind < TYPED_ARRAY) {
      for (const key of Object.keys(value)) {
        if (!registered?.caches.includes(key)) add((value as Fields)[key], path, key);
      }
    }
  });
  return size;
}

/** What is at the end of `path` now, or undefined if the path is broken. */
export function follow(root: unknown, path: Path | undefined): unknown {
  const steps: Path[] = [];
  for (let step = path; step; step = step.parent) steps.push(step);
  return steps.reduceRight(stepFrom, root);
}

function stepFrom(holder: unknown, { key, toKey }: Path): unknown {
  if (toKey) {
    return (holder instanceof Set || holder instanceof Map) && holder.has(key) ? key : undefined;
  }
  if (holder instanceof Map) return holder.get(key);
  return typeof key === "object" ? undefined : (holder as Fields | undefined)?.[key as string];
}
