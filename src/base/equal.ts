/** Deep equality, for data that is made of objects, arrays and primitives. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) if (!same(a[i], b[i])) return false;
    return true;
  }
  // Loops, since every frame compares records, and lists of keys would be garbage.
  let extraKeys = 0;
  for (const key in a) {
    if (!same(a[key as never], b[key as never])) return false;
    extraKeys++;
  }
  for (const _ in b) extraKeys--;
  return !extraKeys;
}
