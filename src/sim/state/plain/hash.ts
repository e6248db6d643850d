// Hashes a plain state by value and order. Identity must not count: after a restore, a module's
// constant and its copy are two objects where the room has one.
//
// The state is flattened into doubles ("lanes"). A container that grows long is folded into its
// digest, and remembered, so a large object that is shared a thousand times is walked once.
import { digest } from "../../../base/digest.ts";
import { MAX_STATE_BYTES } from "../../limits.ts";
import { MAX_RECURSION, mayBeEndless, notPlain, tooLarge } from "./check.ts";
import {
  ARRAY,
  BIGINT,
  canonicalBytes,
  FALSE,
  fieldOf,
  HOLE,
  kindOf,
  MAP,
  NAN,
  NULL,
  OBJECT,
  REFERENCE,
  REGISTERED,
  SET,
  STRING,
  TRUE,
  type TypedArray,
  UNDEFINED,
} from "./kinds.ts";

/** A finished container of more lanes than this is folded and remembered. */
const REMEMBER_LANES = 64;
/** An unfinished container is folded at this length, which keeps the lanes in the processor's cache. */
const FOLD_LANES = 2048;
/** With two lanes for each, and two of its own, an object is still too short to be remembered. */
export const MAX_FLAT_KEYS = 31;
/** Numbers stand for themselves, so tags are doubles that no game will compute by chance. */
const TAG_UNIT = 7.318264918273645e-251;

/** The values that stand for an object that is not plain; or nothing, to leave it to the walker. */
export type HashHook = (value: object) => unknown[] | undefined;

/** Faster ways to the lanes of small objects of primitives. Each may leave the job to the walker. */
export interface HashShortcuts {
  /** Returns the next lane, or 0 if the object is not of that kind. */
  put(object: object, lanes: Float64Array, at: number): number | undefined;
  /** Goes on with the items after `index` that are like it, until `at` is past `limit`. Returns both. */
  putRun(
    items: unknown[],
    index: number,
    lanes: Float64Array,
    at: number,
    limit: number,
  ): [index: number, at: number];
}

// The walk keeps its place in the module, so that hashing a frame allocates next to nothing.
let shortcuts: HashShortcuts | undefined;
let hook: HashHook | undefined;
let lanes = /* @__PURE__ */ new Float64Array(2 * FOLD_LANES);
let length = 0;
let foldedLanes = 0;
/** Counts folds, back references and typed arrays. A container that holds any is remembered. */
let marks = 0;
let remembered: Map<object, number>;
let buffers: Set<object>;
let ancestors: object[] = [];
// Each shape's keys are remembered: by the hash of some keys, the one that came next, and its code.
// With only strings in it, comparing keys is comparing pointers.
const lastKeys: string[] = /* @__PURE__ */ Array(1024).fill("");
const lastKeyCodes = /* @__PURE__ */ new Int32Array(1024);

function push(lane: number): void {
  if (length === lanes.length) {
    const grown = new Float64Array(2 * length);
    grown.set(lanes);
    lanes = grown;
  }
  lanes[length++] = lane;
}

export const tagOf = (kind: number): number => (kind + 1) * TAG_UNIT;
const pushTag = (kind: number): void => push(tagOf(kind));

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

/** The hash of an object's keys, with one more. `depth` only helps to pick a place in the cache. */
export function withKey(code: number, key: string, depth: number): number {
  const cached = (code + depth) & 1023;
  if (lastKeys[cached] !== key) {
    lastKeys[cached] = key;
    lastKeyCodes[cached] = codeOf(key);
  }
  return (Math.imul(code, 0x9e3779b1) + (lastKeyCodes[cached] as number)) | 0;
}

/** Returns true for an object that `visitFlat` took. */
function visit(value: unknown): boolean {
  if (typeof value === "number") {
    if (Number.isNaN(value)) pushTag(NAN);
    else push(value);
  } else if (typeof value === "object" && value) {
    if (visitFlat(value)) return true;
    visitContainer(value);
  } else if (typeof value === "string" || typeof value === "bigint") {
    pushTag(typeof value === "string" ? STRING : BIGINT);
    push(codeOf(`${value}`));
  } else if (typeof value === "function" || typeof value === "symbol") {
    notPlain();
  } else {
    pushTag(value ? TRUE : value === false ? FALSE : value === null ? NULL : UNDEFINED);
  }
  return false;
}

/** For shortcuts: puts a field that is no number, or is NaN. Returns the next lane, or 0 for an object. */
export function putOther(value: unknown, at: number): number {
  if (typeof value === "object" && value) return 0;
  length = at;
  visit(value);
  return length;
}

/** This loop calls nothing that an engine does not inline, so it declines the rarer primitives. */
function putPrimitives(object: object, start: number, depth: number): number {
  if (kindOf(object) !== OBJECT) return 0;
  const out = lanes;
  let at = start;
  let code = 0;
  out[at++] = tagOf(OBJECT);
  for (const key in object) {
    const field = fieldOf(object, key);
    if (typeof field === "number") {
      if (Number.isNaN(field)) return 0;
      out[at++] = field;
    } else if (typeof field === "string") {
      out[at++] = tagOf(STRING);
      out[at++] = codeOf(field);
    } else if (field === true || field === false || field === null) {
      out[at++] = tagOf(field ? TRUE : field === false ? FALSE : NULL);
    } else return 0;
    if (at - start >= REMEMBER_LANES) return 0;
    code = withKey(code, key, depth);
  }
  out[at++] = code;
  return at;
}

/** Gives a small object of primitives the lanes that `visitContainer` would, with no bookkeeping. */
function visitFlat(object: object): boolean {
  const start = length;
  const depth = ancestors.length;
  // The root may be of a registered type, though it is a plain object.
  if (!depth || start + REMEMBER_LANES > lanes.length) return false;
  const end = shortcuts?.put(object, lanes, start) ?? putPrimitives(object, start, depth);
  length = end || start;
  return end > 0;
}

function visitFields(object: object, start: number): void {
  let code = 0;
  const depth = ancestors.length - 1;
  for (const key in object) {
    code = withKey(code, key, depth);
    visit(fieldOf(object, key));
    if (length - start > FOLD_LANES) fold(start);
  }
  push(code);
}

function visitItems(items: unknown[], start: number): void {
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    if (item === undefined && !(i in items)) pushTag(HOLE);
    else if (visit(item) && shortcuts) {
      [i, length] = shortcuts.putRun(items, i, lanes, length, start + FOLD_LANES);
    }
    if (length - start > FOLD_LANES) fold(start);
  }
  push(items.length);
}

function visitEntries(map: Map<unknown, unknown>, start: number): void {
  for (const [key, item] of map) {
    visit(key);
    visit(item);
    if (length - start > FOLD_LANES) fold(start);
  }
  push(map.size);
}

/** Puts the lanes of a container that is finished already, or that holds itself. */
function visitAgain(value: object, depth: number, deepLevel?: number): boolean {
  const known = remembered.get(value);
  if (known !== undefined) {
    push(known);
  } else {
    const level = deepLevel ?? ancestors.indexOf(value);
    if (level < 0) return false;
    pushTag(REFERENCE);
    push(depth - level);
  }
  marks++;
  return true;
}

function finish(value: object, start: number, marksBefore: number): void {
  if (marks !== marksBefore || length - start > REMEMBER_LANES) {
    remembered.set(value, fold(start));
  }
}

function visitContainer(value: object): void {
  const depth = ancestors.length;
  if (depth === MAX_RECURSION) {
    visitDeep(value);
    return;
  }
  if (visitAgain(value, depth)) return;
  const registered = hook?.(value);
  const kind = registered ? REGISTERED : (kindOf(value) ?? notPlain());

  const start = length;
  const marksBefore = marks;
  pushTag(kind);
  ancestors.push(value);
  if (registered) visitItems(registered, start);
  else if (kind < ARRAY) visitFields(value, start);
  else if (kind === ARRAY) visitItems(value as unknown[], start);
  else if (kind === MAP) visitEntries(value as Map<unknown, unknown>, start);
  else if (kind === SET) visitItems([...(value as Set<unknown>)], start);
  else visitTypedArray(value as TypedArray);
  ancestors.pop();
  finish(value, start, marksBefore);
}

/** Gives the lanes that `visitContainer` would, and yields each child that is an object to its caller. */
function* walk(value: object): Generator<object, void> {
  const registered = hook?.(value);
  const kind = registered ? REGISTERED : (kindOf(value) ?? notPlain());
  const start = length;
  const marksBefore = marks;
  pushTag(kind);
  if (registered || kind <= SET) {
    let items = registered ?? (value as unknown[]);
    if (kind < ARRAY) items = Object.values(value);
    else if (kind === MAP) items = [...items].flat();
    else if (kind === SET) items = [...items];
    // A Map's key is never folded apart from its value.
    const stride = kind === MAP ? 2 : 1;
    for (let i = 0; i < items.length; ) {
      const item = items[i];
      if (typeof item === "object" && item) yield item;
      else if (item === undefined && !(i in items)) pushTag(HOLE);
      else visit(item);
      if (++i % stride === 0 && length - start > FOLD_LANES) fold(start);
    }
    push(kind < ARRAY ? Object.keys(value).reduce(withKey, 0) : items.length / stride);
  } else visitTypedArray(value as TypedArray);
  finish(value, start, marksBefore);
}

/** Goes on without recursion. */
function visitDeep(root: object): void {
  const levels: [value: object, rest: Generator<object, void>][] = [];
  const depths = new Map<object, number>();
  const descend = (value: object): void => {
    const depth = MAX_RECURSION + levels.length;
    if (visitAgain(value, depth, depths.get(value))) return;
    if (mayBeEndless(value, depth)) notPlain();
    levels.push([value, walk(value)]);
    depths.set(value, depth);
  };
  descend(root);
  for (let level = levels.at(-1); level; level = levels.at(-1)) {
    const child = level[1].next().value;
    if (child) descend(child);
    else {
      levels.pop();
      depths.delete(level[0]);
    }
  }
}

function visitTypedArray(array: TypedArray): void {
  if (buffers.has(array.buffer)) notPlain();
  buffers.add(array.buffer);
  foldedLanes += array.byteLength;
  marks++;
  push(digest(canonicalBytes(array)));
}

/** It may be called in the middle of another hash, as by a part's store. That one's lanes stay put. */
export function hashPlain(state: unknown, typeHook?: HashHook, faster?: HashShortcuts): number {
  const outer = [
    length,
    hook,
    shortcuts,
    foldedLanes,
    marks,
    ancestors,
    remembered,
    buffers,
  ] as const;
  hook = typeHook;
  shortcuts = faster;
  foldedLanes = 0;
  ancestors = [];
  remembered = new Map();
  buffers = new Set();
  try {
    visit(state);
    return fold(outer[0]);
  } finally {
    [length, hook, shortcuts, foldedLanes, marks, ancestors, remembered, buffers] = outer;
  }
}
