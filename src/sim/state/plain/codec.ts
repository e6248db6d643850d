// A plain state as bytes. Each value is a tag from kinds.ts, then:
//
//   INTEGER  zigzag varint          STRING, BIGINT  count, UTF-16 units as varints
//   FLOAT    8 bytes                REFERENCE       index of a container, in order of appearance
//   ARRAY    count, values          MAP, SET        count, keys and values
//   TYPED_ARRAY  byte count, bytes  OBJECT          shape index (a new one brings its keys), values
//
// UTF-16 units, because UTF-8 cannot carry half a surrogate pair, which `slice` can make. Neither
// direction recurses, since a linked list can be deeper than an engine's stack.
import { malformed, type Reader, type Writer } from "../../../base/bytes.ts";
import { stringOfUnits } from "../../../base/code-units.ts";
import { MAX_STATE_BYTES } from "../../limits.ts";
import { tooLarge } from "./check.ts";
import {
  ARRAY,
  BARE_OBJECT,
  BIGINT,
  canonicalBytes,
  define,
  FALSE,
  type Fields,
  FLOAT,
  HOLE,
  INTEGER,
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
  TYPED_ARRAY,
  TYPED_ARRAYS,
  type TypedArray,
  UNDEFINED,
} from "./kinds.ts";

/** Writes the start of an object that is not plain, and gives the values that follow; or leaves it. */
export type WriteHook = (value: object) => readonly unknown[] | undefined;

/** Reads what follows the tag REGISTERED. Gives the object, and how many keys with values follow. */
export type ReadHook = () => [made: object, fields: number];

/** `state` must have passed `assertPlain`. */
export function writePlain(writer: Writer, state: unknown, hook?: WriteHook): void {
  const containers = new Map<object, number>();
  const shapes = new Map<string, number>();
  let last: { readonly keys: string[]; readonly shape: string } | undefined;
  const unfinished: { readonly items: readonly unknown[]; next: number }[] = [];

  function writeString(text: string): void {
    writer.uint(text.length);
    for (let i = 0; i < text.length; i++) writer.uint(text.charCodeAt(i));
  }

  function writeShape(keys: string[]): void {
    // Siblings mostly share a shape, and to name one costs more than to write its values.
    const isLast = keys.length === last?.keys.length && keys.every((it, i) => it === last?.keys[i]);
    const shape = last && isLast ? last.shape : JSON.stringify(keys);
    if (!isLast) last = { keys, shape };
    writer.uint(shapes.get(shape) ?? shapes.size);
    if (shapes.has(shape)) return;
    shapes.set(shape, shapes.size);
    writer.list(keys, writeString);
  }

  /** Writes the start of a container, and gives the values that follow. */
  function writeStart(value: object): readonly unknown[] {
    containers.set(value, containers.size);
    const registered = hook?.(value);
    if (registered) return registered;
    const kind = kindOf(value) as number;
    writer.u8(kind);
    if (kind < ARRAY) {
      writeShape(Object.keys(value));
      return Object.values(value);
    }
    if (kind >= TYPED_ARRAY) {
      writer.blob(canonicalBytes(value as TypedArray));
      return [];
    }
    const items = kind === ARRAY ? (value as unknown[]) : [...(value as Set<unknown>)];
    writer.uint(items.length);
    return kind === MAP ? items.flat() : items;
  }

  function write(value: unknown): void {
    if (typeof value === "number") {
      if (Object.is(value, value | 0)) writer.u8(INTEGER).int(value);
      else if (Number.isNaN(value)) writer.u8(NAN);
      else writer.u8(FLOAT).f64(value);
    } else if (typeof value === "string" || typeof value === "bigint") {
      writer.u8(typeof value === "string" ? STRING : BIGINT);
      writeString(`${value}`);
    } else if (typeof value === "object" && value) {
      const index = containers.get(value);
      if (index === undefined) unfinished.push({ items: writeStart(value), next: 0 });
      else writer.u8(REFERENCE).uint(index);
    } else {
      writer.u8(value ? TRUE : value === false ? FALSE : value === null ? NULL : UNDEFINED);
    }
    if (writer.length > MAX_STATE_BYTES) tooLarge();
  }

  write(state);
  for (let top = unfinished.at(-1); top; top = unfinished.at(-1)) {
    const { items } = top;
    const depth = unfinished.length;
    while (top.next < items.length && unfinished.length === depth) {
      const at = top.next++;
      const item = items[at];
      if (item !== undefined || at in items) write(item);
      else writer.u8(HOLE);
    }
    if (unfinished.length === depth) unfinished.pop();
  }
}

/** A container whose values are still to be read. A Map's or an instance's keys count as values. */
interface Unfinished {
  readonly tag: number;
  readonly container: object;
  readonly count: number;
  /** Of a plain object. */
  readonly keys: readonly string[] | undefined;
  next: number;
  /** The key whose value comes next. */
  key: unknown;
}

function put(into: Unfinished, at: number, value: unknown): void {
  const { tag, container, keys, key } = into;
  if (keys) (container as Fields)[keys[at] as string] = value;
  else if (tag === ARRAY) (container as unknown[]).push(value);
  else if (tag === SET) (container as Set<unknown>).add(value);
  else if (at % 2 === 0) into.key = value;
  else if (tag === MAP) (container as Map<unknown, unknown>).set(key, value);
  else define(container as Fields, typeof key === "string" ? key : malformed("a bad key"), value);
}

export function readPlain(reader: Reader, hook?: ReadHook): unknown {
  const containers: object[] = [];
  /** Each shape has an object to clone, on which even "__proto__" is an ordinary field. */
  const shapes: {
    readonly blank: Fields;
    readonly keys: string[];
    readonly json: string | false;
  }[] = [];
  const unfinished: Unfinished[] = [];

  const readUnit = (): number => reader.uint();
  const readString = (): string => stringOfUnits(reader.count(), readUnit);

  function keep(tag: number, container: object, count: number, keys?: string[]): object {
    containers.push(container);
    if (count) unfinished.push({ tag, container, count, keys, next: 0, key: undefined });
    return container;
  }

  function startFields(tag: number): object {
    const index = reader.uint();
    if (index === shapes.length) {
      // Zeros, since V8 boxes every number in a field that once held something else.
      const blank = Object.fromEntries(reader.list(() => [readString(), 0]));
      const keys = Object.keys(blank);
      // Parsing costs by the keys' length, which the bytes of one more object do not pay for.
      shapes.push({
        blank,
        keys,
        json: keys.every((key) => key.length < 64) && JSON.stringify(blank),
      });
    }
    const { blank, keys, json } = shapes[index] ?? malformed("an unknown shape");
    // V8 gives a parsed object the hidden class of a literal. With a second class for the same shape,
    // a game's `step` takes up to twice as long.
    const fields = json ? JSON.parse(json) : { ...blank };
    if (tag === BARE_OBJECT) Object.setPrototypeOf(fields, null);
    return keep(tag, fields, keys.length, keys);
  }

  function startContainer(tag: number): object {
    if (tag === OBJECT || tag === BARE_OBJECT) return startFields(tag);
    if (tag === REGISTERED && hook) {
      const [made, fields] = hook();
      return keep(tag, made, 2 * fields);
    }
    const count = reader.count();
    if (tag === ARRAY) return keep(tag, [], count);
    if (tag === MAP) return keep(tag, new Map(), 2 * count);
    if (tag === SET) return keep(tag, new Set(), count);
    const Type = TYPED_ARRAYS[tag - TYPED_ARRAY];
    if (!Type || count % Type.BYTES_PER_ELEMENT) return malformed("an unknown value");
    return keep(tag, new Type(new Uint8Array(reader.raw(count)).buffer), 0);
  }

  function read(tag: number): unknown {
    if (tag <= TRUE) return [undefined, null, false, true][tag];
    if (tag === INTEGER) return reader.int();
    if (tag === FLOAT) return reader.f64();
    if (tag === NAN) return NaN;
    if (tag === STRING) return readString();
    if (tag === BIGINT)
      return BigInt(/^-?\d+$/.exec(readString())?.[0] ?? malformed("a bad bigint"));
    if (tag === REFERENCE) return containers[reader.uint()] ?? malformed("an unknown reference");
    return startContainer(tag);
  }

  const state = read(reader.u8());
  for (let top = unfinished.at(-1); top; top = unfinished.at(-1)) {
    const at = top.next++;
    if (top.next === top.count) unfinished.pop();
    const tag = reader.u8();
    if (tag === HOLE && top.tag === ARRAY) (top.container as unknown[]).length++;
    else put(top, at, read(tag));
  }
  return state;
}
