// Hashes a plain state by value and order. Identity must not count: after a restore, a module's
// constant and its copy are two objects where the room has one.
//
// The state is flattened into doubles ("lanes"). A container that grows long is folded into its
// digest, and remembered, so a large object that is shared a thousand times is walked once.
import { digest } from "../../base/digest.ts";
import { MAX_STATE_BYTES, MAX_STATE_DEPTH } from "../limits.ts";
import { notPlain, tooLarge } from "./plain-check.ts";
import {
  ARRAY,
  BIGINT,
  canonicalBytes,
  FALSE,
  type Fields,
  GUEST,
  HOLE,
  kindOf,
  MAP,
  NAN,
  NULL,
  OBJECT,
  REFERENCE,
  SET,
  STRING,
  TRUE,
  type TypedArray,
  UNDEFINED,
} from "./plain-kinds.ts";

/** A finished container of more lanes than this is folded and remembered. */
const REMEMBER_LANES = 64;
/** An unfinished container is folded at this length, which keeps the lanes in the processor's cache. */
const FOLD_LANES = 2048;
/** A collection is no longer tried on `visitFlat` once it has declined more items than this. */
const MAX_DECLINED = 3;
/** Numbers stand for themselves, so tags are doubles that no game will compute by chance. */
const TAG_UNIT = 7.318264918273645e-251;

/** The values that stand for an object that is not plain; or nothing, to leave it to the walker. */
export type HashHook = (value: object) => unknown[] | undefined;

// The walk keeps its place in the module, so that hashing a frame allocates next to nothing.
let hashing = false;
let hook: HashHook | undefined;
let lanes = /* @__PURE__ */ new Float64Array(2 * FOLD_LANES);
let length = 0;
let foldedLanes = 0;
/** Counts folds, back references and typed arrays. A container that holds any is remembered. */
let marks = 0;
let remembered = /* @__PURE__ */ new Map<object, number>();
let buffers = /* @__PURE__ */ new Set<object>();
const ancestors: object[] = [];
// Siblings mostly share a shape, so the last key at each position is usually the next one too.
// With only strings in it, comparing keys is comparing pointers.
const lastKeys: string[] = /* @__PURE__ */ Array(256).fill("");
const lastKeyCodes = /* @__PURE__ */ new Int32Array(256);

function push(lane: number): void {
  if (length === lanes.length) {
    const grown = new Float64Array(2 * length);
    grown.set(lanes);
    lanes = grown;
  }
  lanes[length++] = lane;
}

const pushTag = (kind: number): void => push((kind + 1) * TAG_UNIT);

function fold(start: number): number {
  const folded = digest(lanes.subarray(start, length));
  foldedLanes += length - start;
  if (foldedLanes > MAX_STATE_BYTES) tooLarge();
  length = start;
  marks++;
  push(folded);
  return folded;
}

function codeOf(text: string): number {
  let code = text.length;
  for (let i = 0; i < text.length; i++) {
    code = Math.imul(code ^ text.charCodeAt(i), 0x9e3779b1);
    code ^= code >>> 15;
  }
  return code;
}

function visit(value: unknown): void {
  if (typeof value === "number") {
    if (Number.isNaN(value)) pushTag(NAN);
    else push(value);
  } else if (typeof value === "object" && value) {
    visitContainer(value);
  } else if (typeof value === "string" || typeof value === "bigint") {
    pushTag(typeof value === "string" ? STRING : BIGINT);
    push(codeOf(`${value}`));
  } else if (typeof value === "function" || typeof value === "symbol") {
    notPlain();
  } else {
    pushTag(value ? TRUE : value === false ? FALSE : value === null ? NULL : UNDEFINED);
  }
}

function visitFields(fields: Fields, start: number): void {
  let position = 16 * ancestors.length;
  let shape = 0;
  for (const key in fields) {
    const cached = position++ & 255;
    if (lastKeys[cached] !== key) {
      lastKeys[cached] = key;
      lastKeyCodes[cached] = codeOf(key);
    }
    shape = (Math.imul(shape, 0x9e3779b1) + (lastKeyCodes[cached] as number)) | 0;
    visit(fields[key]);
    if (length - start > FOLD_LANES) fold(start);
  }
  push(shape);
}

/**
 * Gives a small object of numbers the lanes that `visitContainer` would, at twice the speed, since
 * this loop calls nothing. It declines anything else, and keys that it did not expect.
 */
function visitFlat(value: unknown): boolean {
  const depth = ancestors.length;
  if (typeof value !== "object" || !value || depth > MAX_STATE_DEPTH) return false;
  if (kindOf(value) !== OBJECT) return false;
  let at = length;
  let position = 16 * depth + 16;
  let shape = 0;
  lanes[at++] = (OBJECT + 1) * TAG_UNIT;
  for (const key in value) {
    const cached = position++ & 255;
    const field = (value as Fields)[key];
    if (typeof field !== "number" || Number.isNaN(field) || lastKeys[cached] !== key) return false;
    shape = (Math.imul(shape, 0x9e3779b1) + (lastKeyCodes[cached] as number)) | 0;
    lanes[at++] = field;
  }
  lanes[at++] = shape;
  if (at > lanes.length || at - length > REMEMBER_LANES) return false;
  length = at;
  return true;
}

function visitItems(items: unknown[], start: number): void {
  let declined = 0;
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    if (item === undefined && !(i in items)) pushTag(HOLE);
    else if (declined > MAX_DECLINED || !visitFlat(item)) {
      declined++;
      visit(item);
    }
    if (length - start > FOLD_LANES) fold(start);
  }
  push(items.length);
}

function visitEntries(map: Map<unknown, unknown>, start: number): void {
  let declined = 0;
  for (const [key, item] of map) {
    visit(key);
    if (declined > MAX_DECLINED || !visitFlat(item)) {
      declined++;
      visit(item);
    }
    if (length - start > FOLD_LANES) fold(start);
  }
  push(map.size);
}

function visitContainer(value: object): void {
  const known = remembered.get(value);
  if (known !== undefined) {
    marks++;
    push(known);
    return;
  }
  const depth = ancestors.length;
  const level = ancestors.indexOf(value);
  if (level >= 0) {
    marks++;
    pushTag(REFERENCE);
    push(depth - level);
    return;
  }
  const guest = hook?.(value);
  const kind = guest ? GUEST : (kindOf(value) ?? notPlain());
  if (depth > MAX_STATE_DEPTH) notPlain();

  const start = length;
  const marksBefore = marks;
  pushTag(kind);
  ancestors.push(value);
  if (guest) visitItems(guest, start);
  else if (kind < ARRAY) visitFields(value as Fields, start);
  else if (kind === ARRAY) visitItems(value as unknown[], start);
  else if (kind === MAP) visitEntries(value as Map<unknown, unknown>, start);
  else if (kind === SET) visitItems([...(value as Set<unknown>)], start);
  else visitTypedArray(value as TypedArray);
  ancestors.pop();
  if (marks !== marksBefore || length - start > REMEMBER_LANES) {
    remembered.set(value, fold(start));
  }
}

function visitTypedArray(array: TypedArray): void {
  if (buffers.has(array.buffer)) notPlain();
  buffers.add(array.buffer);
  foldedLanes += array.byteLength;
  marks++;
  push(digest(canonicalBytes(array)));
}

/** Hashes in the middle of another hash, as a part's store may. The outer walk's lanes stay put. */
function hashNested(state: unknown, guestHook: HashHook | undefined): number {
  const outer = { hook, length, foldedLanes, marks, remembered, buffers };
  const outerAncestors = ancestors.splice(0);
  hook = guestHook;
  foldedLanes = 0;
  remembered = new Map();
  buffers = new Set();
  try {
    visit(state);
    return fold(outer.length);
  } finally {
    ({ hook, length, foldedLanes, marks, remembered, buffers } = outer);
    ancestors.splice(0, Infinity, ...outerAncestors);
  }
}

export function hashPlain(state: unknown, guestHook?: HashHook): number {
  if (hashing) return hashNested(state, guestHook);
  hashing = true;
  hook = guestHook;
  try {
    visit(state);
    return fold(0);
  } finally {
    hashing = false;
    length = foldedLanes = ancestors.length = 0;
    hook = undefined;
    remembered.clear();
    buffers.clear();
  }
}
