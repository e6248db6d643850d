// Which item of a branch was which in the branch before it.
import { MAX_SLAB_ROWS } from "../../../sim/limits.ts";

/** As much of a tree's branch as matching reads. */
interface Keyed {
  readonly keys?: readonly unknown[] | undefined;
  readonly items: { readonly length: number };
}

/** Ids mostly rise along a list. A slab's handles always do, in the low bits that are their slot. */
const RISING_BITS = [0x7fffffff, MAX_SLAB_ROWS - 1];

function rises(keys: readonly unknown[], bits: number): keys is readonly number[] {
  let last = -1;
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if (typeof key !== "number" || (key & bits) <= last) return false;
    last = key & bits;
  }
  return true;
}

function merge(olds: readonly number[], keys: readonly number[], bits: number): number[] {
  let at = 0;
  return keys.map((key) => {
    while (at < olds.length && ((olds[at] as number) & bits) < (key & bits)) at++;
    return at < olds.length && olds[at] === key ? at : -1;
  });
}

/** For each of `count` items with these keys, its place in `base` or -1. No place is given twice. */
export function matchKeys(base: Keyed, keys: Keyed["keys"], count: number): number[] {
  const olds = base.keys;
  if (!keys || !olds || keys === olds) {
    const { length } = olds ?? base.items;
    const places = [];
    for (let i = 0; i < count; i++) places.push(i < length ? i : -1);
    return places;
  }
  for (const bits of RISING_BITS) {
    if (rises(keys, bits) && rises(olds, bits)) return merge(olds, keys, bits);
  }
  const places = new Map(olds.map((key, i) => [key, i]));
  return keys.map((key) => {
    const place = places.get(key) ?? -1;
    places.delete(key);
    return place;
  });
}
