// A run of poses as bytes, each as its change from the one before. Rooms and replays store these.
// Like things stand together, so that compression finds the repeats between the noise of the floats:
//
//   literals  a plain array: each value that is given whole, and the keys of each new shape
//   floats    a blob: for each FLOAT a count, and that many low bytes of it XOR its guess
//   changes   a list, of one change for each pose
//
// A change is a tag, then:
//
//   LITERAL  nothing: it is the next literal      INTEGER  zigzag varint: what was added
//   FLOAT    nothing: it is the next float        SHAPE    as FIELDS, with the next literal for keys
//   FIELDS   for each eight fields a byte, with a bit for each that changed, and then their changes
//   ENTRIES  the Map's size. Then in turn: how many entries follow unchanged, and one that does not.
//            That is 1 + how far from the next it stood (zigzag), and its change. A new one is 0,
//            and the changes of its key and value from those of the entry before it
import { malformed, Reader, unzigzag, Writer, zigzag } from "../../base/bytes.ts";
import { MAX_STATE_BYTES } from "../limits.ts";
import { MAX_RECURSION, tooLarge } from "../state/plain/check.ts";
import { readPlain, writePlain } from "../state/plain/codec.ts";
import { define, type Fields, fieldOf } from "../state/plain/kinds.ts";

const LITERAL = 0;
const INTEGER = 1;
const FLOAT = 2;
const FIELDS = 3;
const SHAPE = 4;
const ENTRIES = 5;

/** An unchanged entry takes no bytes, and this bounds the memory that a few bytes can ask for. */
const MAX_ENTRIES = MAX_STATE_BYTES / 4;

type Entries = ReadonlyMap<unknown, unknown>;

const NO_FIELDS: Fields = /* @__PURE__ */ Object.create(null);
const NO_ENTRIES: Entries = /* @__PURE__ */ new Map();
const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(16));

const isInteger = (value: unknown): value is number =>
  typeof value === "number" && Object.is(value, value | 0);
const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && !!value && !(value instanceof Map || Array.isArray(value));
const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : NO_FIELDS);
const entriesOf = (value: unknown): Entries => (value instanceof Map ? value : NO_ENTRIES);

/** By value and order, so that equal histories give equal bytes whatever their poses share. */
export function isSamePose(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object") return false;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((it, i) => isSamePose(it, b[i]));
  }
  if (a instanceof Map) return b instanceof Map && a.size === b.size && hasSameEntries(a, b);
  if (!(isFields(a) && isFields(b))) return false;
  const keys = Object.keys(b);
  let at = 0;
  for (const key in a) {
    if (key !== keys[at++] || !isSamePose(fieldOf(a, key), fieldOf(b, key))) return false;
  }
  return at === keys.length;
}

function hasSameEntries(a: Entries, b: Entries): boolean {
  const [keys, values] = [b.keys(), b.values()];
  for (const [key, value] of a) {
    if (!(Object.is(key, keys.next().value) && isSamePose(value, values.next().value)))
      return false;
  }
  return true;
}

/** Puts in the upper half of `bits` where a number would be, had it kept its pace. */
function guess(before: unknown, earlier: unknown): void {
  const last = typeof before === "number" ? before : 0;
  const next = typeof earlier === "number" ? last + (last - earlier) : last;
  bits.setFloat64(8, Number.isFinite(next) ? next : 0, true);
}

class ChangeWriter {
  readonly literals: unknown[] = [];
  readonly floats = new Writer();
  readonly changes = new Writer();
  /** The plain codec writes a list that it has met before as a reference. */
  readonly #shapes = new Map<string, string[]>();
  #entries = 0;

  /** `before` and `earlier` are the same thing in the last two poses. */
  write(value: unknown, before: unknown, earlier?: unknown): void {
    if (isInteger(value) && isInteger(before)) this.changes.u8(INTEGER).int(value - before);
    else if (typeof value === "number" && !Number.isNaN(value)) this.#float(value, before, earlier);
    else if (value instanceof Map) this.#map(value, entriesOf(before), entriesOf(earlier));
    else if (isFields(value)) this.#object(value, fieldsOf(before), fieldsOf(earlier));
    else {
      this.changes.u8(LITERAL);
      this.literals.push(Array.isArray(value) ? this.#shape(value) : value);
    }
  }

  #float(value: number, before: unknown, earlier: unknown): void {
    this.changes.u8(FLOAT);
    guess(before, earlier);
    bits.setFloat64(0, value, true);
    let count = 8;
    while (count && bits.getUint8(count - 1) === bits.getUint8(count + 7)) count--;
    this.floats.u8(count);
    for (let i = 0; i < count; i++) this.floats.u8(bits.getUint8(i) ^ bits.getUint8(i + 8));
  }

  #shape(keys: string[]): string[] {
    const name = JSON.stringify(keys);
    if (!this.#shapes.has(name)) this.#shapes.set(name, keys);
    return this.#shapes.get(name) as string[];
  }

  #object(value: Fields, before: Fields, earlier: Fields): void {
    const keys = Object.keys(value);
    const keepsShape = isSamePose(keys, Object.keys(before));
    this.changes.u8(keepsShape ? FIELDS : SHAPE);
    if (!keepsShape) this.literals.push(this.#shape(keys));
    for (let first = 0; first < keys.length; first += 8) {
      const count = Math.min(8, keys.length - first);
      let mask = 0;
      for (let i = 0; i < count; i++) {
        const key = keys[first + i] as string;
        if (!isSamePose(value[key], before[key])) mask |= 1 << i;
      }
      this.changes.u8(mask);
      for (let i = 0; i < count; i++) {
        const key = keys[first + i] as string;
        if (mask & (1 << i)) this.write(value[key], before[key], earlier[key]);
      }
    }
  }

  #map(map: Entries, before: Entries, earlier: Entries): void {
    this.#entries += map.size;
    if (this.#entries > MAX_ENTRIES) tooLarge();
    const changes = this.changes.u8(ENTRIES).uint(map.size);
    const [keys, values] = [[...before.keys()], [...before.values()]];
    let places: Map<unknown, number> | undefined;
    let [next, unchanged] = [0, 0];
    let lastKey: unknown;
    let lastValue: unknown;
    map.forEach((value, key) => {
      const isNext = next < keys.length && keys[next] === key;
      if (isNext && isSamePose(value, values[next])) {
        unchanged++;
        next++;
      } else {
        changes.uint(unchanged);
        unchanged = 0;
        if (before.has(key)) {
          if (!isNext) places ??= new Map(keys.map((it, i) => [it, i]));
          const place = isNext ? next : (places?.get(key) as number);
          changes.uint(1 + zigzag(place - next));
          this.write(value, values[place], earlier.get(key));
          next = place + 1;
        } else {
          changes.uint(0);
          this.write(key, lastKey);
          this.write(value, lastValue);
        }
      }
      lastKey = key;
      lastValue = value;
    });
    if (unchanged) changes.uint(unchanged);
  }
}

/** @throws `bad_state` if the poses are over their limit. */
export function writeChanges(writer: Writer, poses: readonly unknown[]): void {
  const parts = new ChangeWriter();
  parts.changes.uint(poses.length);
  for (const [i, pose] of poses.entries()) parts.write(pose, poses[i - 1], poses[i - 2]);
  writePlain(writer, parts.literals);
  writer.blob(parts.floats.finish()).raw(parts.changes.finish());
  if (writer.length > MAX_STATE_BYTES) tooLarge();
}

export const damaged = (): never => malformed("the pose history is damaged");

class ChangeReader {
  readonly #literals: Iterator<unknown>;
  readonly #floats: Reader;
  readonly #changes: Reader;
  #entries = 0;

  constructor(reader: Reader) {
    const literals = readPlain(reader);
    this.#literals = Array.isArray(literals) ? literals.values() : damaged();
    this.#floats = new Reader(reader.blob());
    this.#changes = reader;
  }

  read(depth: number, before: unknown, earlier?: unknown): unknown {
    const tag = this.#changes.u8();
    if (tag === LITERAL) return this.#literal();
    if (tag === INTEGER) return (isInteger(before) ? before : damaged()) + this.#changes.int();
    if (tag === FLOAT) return this.#float(before, earlier);
    if (tag > ENTRIES || depth > MAX_RECURSION) damaged();
    if (tag === ENTRIES) return this.#map(depth + 1, entriesOf(before), entriesOf(earlier));
    const keys = tag === SHAPE ? this.#literal() : Object.keys(fieldsOf(before));
    if (!(Array.isArray(keys) && keys.every((key) => typeof key === "string"))) return damaged();
    return this.#object(depth + 1, keys, fieldsOf(before), fieldsOf(earlier));
  }

  #literal(): unknown {
    const { done, value } = this.#literals.next();
    return done ? damaged() : value;
  }

  #float(before: unknown, earlier: unknown): number {
    guess(before, earlier);
    const count = this.#floats.u8();
    if (count > 8) damaged();
    for (let i = 0; i < count; i++) bits.setUint8(i + 8, bits.getUint8(i + 8) ^ this.#floats.u8());
    return bits.getFloat64(8, true);
  }

  #object(depth: number, keys: readonly string[], before: Fields, earlier: Fields): Fields {
    const made: Fields = {};
    let mask = 0;
    keys.forEach((key, i) => {
      mask = i % 8 ? mask >> 1 : this.#changes.u8();
      define(made, key, mask & 1 ? this.read(depth, before[key], earlier[key]) : before[key]);
    });
    return made;
  }

  #map(depth: number, before: Entries, earlier: Entries): Entries {
    let left = this.#changes.uint();
    this.#entries += left;
    if (this.#entries > MAX_ENTRIES) damaged();
    const entries = [...before];
    const made = new Map<unknown, unknown>();
    let next = 0;
    let [key, value]: unknown[] = [];
    while (left > 0) {
      for (let unchanged = this.#changes.uint(); unchanged; unchanged--, left--) {
        [key, value] = entries[next++] ?? damaged();
        made.set(key, value);
      }
      if (left-- <= 0) break;
      const moved = this.#changes.uint();
      if (moved) {
        next += unzigzag(moved - 1);
        [key, value] = entries[next++] ?? damaged();
      } else key = this.read(depth, key);
      value = this.read(depth, value, moved ? earlier.get(key) : undefined);
      made.set(key, value);
    }
    return made;
  }
}

/** What did not change, a pose shares with the one before. @throws `bad_message` */
export function readChanges(reader: Reader): unknown[] {
  const changes = new ChangeReader(reader);
  const poses: unknown[] = [];
  for (let left = reader.count(); left > 0; left--) {
    poses.push(changes.read(0, poses.at(-1), poses.at(-2)));
  }
  return poses;
}
