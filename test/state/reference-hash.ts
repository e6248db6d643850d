// The hash of a plain state, with no cache and no quick way. Replays hold its values, so it never changes.
// It takes objects, arrays and Maps that are neither deep nor in a cycle.
import { digest } from "../../src/base/digest.ts";

const tag = (kind) => (kind + 1) * 7.318264918273645e-251;

function codeOf(text) {
  let code = text.length;
  for (let i = 0; i < text.length; i++) {
    code = Math.imul(code ^ text.charCodeAt(i), 0x9e3779b1);
    code ^= code >>> 15;
  }
  return code;
}

function lanesOfPrimitive(value) {
  if (typeof value === "number") return [Number.isNaN(value) ? tag(6) : value];
  if (typeof value === "string") return [tag(7), codeOf(value)];
  if (typeof value === "bigint") return [tag(8), codeOf(`${value}`)];
  return [tag([undefined, null, false, true].indexOf(value))];
}

/** A container's kind, its values in the groups between which it may be folded, and its last lane. */
function partsOf(value) {
  if (value instanceof Map) return [14, [...value], value.size];
  if (Array.isArray(value)) return [13, value.map((item) => [item]), value.length];
  const withKey = (code, key) => (Math.imul(code, 0x9e3779b1) + codeOf(key)) | 0;
  const groups = Object.values(value).map((field) => [field]);
  return [Object.getPrototypeOf(value) ? 11 : 12, groups, Object.keys(value).reduce(withKey, 0)];
}

export function referenceHash(state) {
  let folds = 0;
  function fold(lanes) {
    folds++;
    return [digest(lanes)];
  }
  function lanesOf(value) {
    if (Object(value) !== value) return lanesOfPrimitive(value);
    const [kind, groups, last] = partsOf(value);
    const foldsBefore = folds;
    let lanes = [tag(kind)];
    for (const group of groups) {
      lanes.push(...group.flatMap(lanesOf));
      if (lanes.length > 2048) lanes = fold(lanes);
    }
    lanes.push(last);
    return folds > foldsBefore || lanes.length > 64 ? fold(lanes) : lanes;
  }
  return digest(lanesOf(state));
}
