// Says where two values part. It agrees with the hash: order counts, -0 is not 0, NaN is NaN, and
// a shared object equals its copy.

import { shortened } from "../../base/text.ts";

export interface Difference {
  /** Such as `state.players.get(3).x`. */
  readonly path: string;
  readonly a: string;
  readonly b: string;
}

const MAX_TEXT_LENGTH = 80;
const MAX_PATH_STEPS = 32;
const SHOWN_ITEMS = 4;

/** Stands for what one side does not have, which is not the same as `undefined`. */
const MISSING = /* @__PURE__ */ Symbol();

/** Stands for a fact about a container, such as the order of its keys. */
class Remark {
  readonly text: string;
  constructor(text: string) {
    this.text = text;
  }
}

type Pair = readonly [step: string, a: unknown, b: unknown];
type Fields = Record<string, unknown>;

const isContainer = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !(value instanceof Remark);

/** Classes are told apart by name, so that those of two copies of a module are the same. */
const typeOf = (value: object): string =>
  Object.getPrototypeOf(value)?.constructor?.name ?? "Object without a prototype";

const clip = (text: string): string => shortened(text, MAX_TEXT_LENGTH);

function brief(value: unknown): string {
  if (value === MISSING) return "(missing)";
  if (value instanceof Remark) return value.text;
  if (typeof value === "string") return JSON.stringify(value.slice(0, MAX_TEXT_LENGTH));
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `function ${value.name}`;
  if (!isContainer(value)) return Object.is(value, -0) ? "-0" : String(value);
  if (value instanceof Map || value instanceof Set) return `${typeOf(value)}(${value.size})`;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    return `${typeOf(value)}(${(value as unknown[]).length ?? (value as DataView).byteLength})`;
  }
  return typeOf(value);
}

/** Describes a value one level deep: enough to recognise an entity that only one side has. */
function show(value: unknown): string {
  if (!isContainer(value) || brief(value) !== typeOf(value)) return clip(brief(value));
  const keys = Object.keys(value);
  const parts = keys.slice(0, SHOWN_ITEMS).map((key) => `${key}: ${brief((value as Fields)[key])}`);
  if (keys.length > SHOWN_ITEMS) parts.push("...");
  const name = typeOf(value) === "Object" ? "" : `${typeOf(value)} `;
  return clip(parts.length ? `${name}{ ${parts.join(", ")} }` : `${name}{}`);
}

function stepTo(key: string): string {
  if (/^[A-Za-z_$][\w$]*$/.test(key)) return `.${clip(key)}`;
  return /^(0|[1-9]\d*)$/.test(key) ? `[${key}]` : `[${show(key)}]`;
}

/** The first place at which the keys that both sides have come in another order. */
function* order(a: unknown[], b: unknown[]): Iterable<Pair> {
  const at = a.findIndex((key, i) => !Object.is(key, b[i]));
  if (at < 0) return;
  const before = (x: unknown, y: unknown) => new Remark(`${show(x)} comes before ${show(y)}`);
  yield ["", before(a[at], b[at]), before(b[at], a[at])];
}

function* fields(a: Fields, b: Fields): Iterable<Pair> {
  const shared = (of: Fields, other: Fields) =>
    Object.keys(of).filter((key) => Object.hasOwn(other, key));
  yield* order(shared(a, b), shared(b, a));
  for (const key of Object.keys(a)) {
    const other = Object.hasOwn(b, key) ? b[key] : MISSING;
    if (!Object.is(a[key], other)) yield [stepTo(key), a[key], other];
  }
  for (const key of Object.keys(b))
    if (!Object.hasOwn(a, key)) yield [stepTo(key), MISSING, b[key]];
}

type Keyed = Map<unknown, unknown> | Set<unknown>;

/** Primitive keys are looked up. Keys that are objects have no name, so they pair off in order. */
function* entries(a: Keyed, b: Keyed): Iterable<Pair> {
  const [keysA, keysB] = [[...a.keys()], [...b.keys()]];
  const shared = (keys: unknown[], other: Keyed) =>
    keys.filter((key) => !isContainer(key) && other.has(key));
  const item = (of: Keyed, key: unknown) =>
    of instanceof Set ? of.has(key) : of.has(key) ? of.get(key) : MISSING;
  const unnamed = keysA.some(isContainer) || keysB.some(isContainer);
  if (!unnamed) {
    yield* order(shared(keysA, b), shared(keysB, a));
    for (const key of new Set([...keysA, ...keysB])) {
      yield [`.${a instanceof Set ? "has" : "get"}(${show(key)})`, item(a, key), item(b, key)];
    }
    return;
  }
  for (let i = 0; i < Math.max(a.size, b.size); i++) {
    const [keyA, keyB] = [i < a.size ? keysA[i] : MISSING, i < b.size ? keysB[i] : MISSING];
    yield [`.keys()[${i}]`, keyA, keyB];
    if (a instanceof Map) yield [`.values()[${i}]`, item(a, keyA), item(b, keyB)];
  }
}

function numbersOf(value: ArrayBuffer | ArrayBufferView): ArrayLike<unknown> {
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  if (value instanceof DataView)
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return value as Uint8Array;
}

/** `a` and `b` are of one type. */
function* children(a: object, b: object): Generator<Pair, void> {
  if (a instanceof ArrayBuffer || ArrayBuffer.isView(a)) {
    const [x, y] = [numbersOf(a), numbersOf(b as ArrayBuffer)];
    yield [".length", x.length, y.length];
    for (let i = 0; i < Math.min(x.length, y.length); i++) {
      if (!Object.is(x[i], y[i])) yield [`[${i}]`, x[i], y[i]];
    }
    return;
  }
  if (a instanceof Map || a instanceof Set) yield* entries(a, b as Keyed);
  else if (a instanceof Date) yield [".getTime()", +a, +b];
  else if (Array.isArray(a)) yield [".length", a.length, (b as unknown[]).length];
  yield* fields(a as Fields, b as Fields);
}

/** Union-find over the containers compared so far, so that sharing cannot multiply the work. */
function pairing(): (a: object, b: object) => boolean {
  const parents = new Map<object, object>();
  const rootOf = (start: object): object => {
    let at = start;
    for (let parent = parents.get(at); parent; parent = parents.get(at)) {
      const grandparent = parents.get(parent) ?? parent;
      parents.set(at, grandparent);
      at = grandparent;
    }
    return at;
  };
  return (a, b) => {
    const [rootA, rootB] = [rootOf(a), rootOf(b)];
    if (rootA !== rootB) parents.set(rootA, rootB);
    return rootA !== rootB;
  };
}

/** The first `limit` places, depth first, at which `a` and `b` differ. Paths start at `state`. */
export function differences(a: unknown, b: unknown, limit = 10): Difference[] {
  const found: Difference[] = [];
  const isNewPair = pairing();
  // A stack of our own, since a linked list can be deeper than the engine's.
  const stack: { step: string; a: object; b: object; rest: Iterator<Pair, void> }[] = [];
  const depthsA = new Map<unknown, number>();
  const depthsB = new Map<unknown, number>();

  function report(step: string, x: unknown, y: unknown): void {
    const steps = [...stack.map((level) => level.step), step];
    if (steps.length > MAX_PATH_STEPS) {
      steps.splice(MAX_PATH_STEPS / 2, steps.length - MAX_PATH_STEPS, "[...]");
    }
    found.push({ path: steps.join(""), a: show(x), b: show(y) });
  }

  function compare(step: string, x: unknown, y: unknown): void {
    if (typeof x === "string" && typeof y === "string" && x !== y) {
      // Long strings are shown from just before the place where they part.
      let at = 0;
      while (x[at] === y[at]) at++;
      const from = at > MAX_TEXT_LENGTH / 2 ? at - 8 : 0;
      report(from ? `${step}.slice(${from})` : step, x.slice(from), y.slice(from));
    } else if (!(isContainer(x) && isContainer(y) && typeOf(x) === typeOf(y))) {
      const twins = typeof x === "function" && typeof y === "function" && `${x}` === `${y}`;
      if (!(twins || Object.is(x, y))) report(step, x, y);
    } else if (depthsA.get(x) !== depthsB.get(y)) {
      const cycle = (depth: number | undefined, value: object) =>
        depth === undefined ? value : new Remark(`(a cycle, ${stack.length - depth} up)`);
      report(step, cycle(depthsA.get(x), x), cycle(depthsB.get(y), y));
    } else if (isNewPair(x, y)) {
      depthsA.set(x, stack.length);
      depthsB.set(y, stack.length);
      stack.push({ step, a: x, b: y, rest: children(x, y) });
    }
  }

  if (limit > 0) compare("state", a, b);
  for (let top = stack.at(-1); top && found.length < limit; top = stack.at(-1)) {
    const { value } = top.rest.next();
    if (value) {
      compare(...value);
    } else {
      depthsA.delete(top.a);
      depthsB.delete(top.b);
      stack.pop();
    }
  }
  return found;
}
