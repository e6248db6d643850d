import fc from "fast-check";

/** Sound bytes, cut short, with bytes replaced, or with a huge length spliced in. */
export const damaged = (sound) =>
  fc
    .tuple(
      sound,
      fc.array(fc.tuple(fc.nat(3), fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 }),
    )
    .map(([original, edits]) => {
      const bytes = [...original];
      for (const [kind, place, byte] of edits) {
        const at = place % (bytes.length || 1);
        if (kind === 0) bytes.length = at;
        else if (kind === 1) bytes.splice(at, 1, 255, 255, 255, byte & 127);
        else if (kind === 2) bytes.splice(at, 0, byte);
        else bytes[at] = byte;
      }
      return Uint8Array.from(bytes);
    });

/** About how much memory a value holds, in items and characters. */
export function weightOf(value, seen = new Set()) {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || !value || seen.has(value)) return 1;
  seen.add(value);
  if (ArrayBuffer.isView(value)) return value.byteLength;
  const children = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
  return children.reduce(
    (sum, child) => sum + weightOf(child, seen),
    Array.isArray(value) ? value.length : 1,
  );
}
