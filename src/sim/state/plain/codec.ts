// A plain state as bytes. Each value is a tag from kinds.ts, then:
//
//   INTEGER  zigzag varint          STRING, BIGINT  count, UTF-16 units as varints
//   FLOAT    8 bytes                REFERENCE       index of a container, in order of appearance
//   ARRAY    count, values          MAP, SET        count, keys and values
//   TYPED_ARRAY  byte count, bytes  OBJECT          shape index (a new one brings its keys), values
//
// UTF-16 units, because UTF-8 cannot carry half a surrogate pair, which `slice` can make.
import { malformed, type Reader, type Writer } from "../../../base/bytes.ts";
import { stringOfUnits } from "../../../base/code-units.ts";
import { MAX_STATE_BYTES, MAX_STATE_DEPTH } from "../../limits.ts";
import { tooLarge } from "./check.ts";
import {
  ARRAY,
  BARE_OBJECT,
  BIGINT,
  canonicalBytes,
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

/** Writes an object that is not plain, or returns false. */
export type WriteHook = (value: object, write: (child: unknown) => void) => boolean;

/** Reads what follows the tag REGISTERED. It must `keep` the object before it reads any child. */
export type ReadHook = (
  keep: <T extends object>(made: T) => T,
  read: (depth: number) => unknown,
  depth: number,
) => object;

/** `state` must have passed `assertPlain`. */
export function writePlain(writer: Writer, state: unknown, hook?: WriteHook): void {
  const containers = new Map<object, number>();
  const shapes = new Map<string, number>();

  function writeString(text: string): void {
    writer.uint(text.length);
    for (let i = 0; i < text.length; i++) writer.uint(text.charCodeAt(i));
  }

  function writeFields(fields: Fields): void {
    const keys = Object.keys(fields);
    const shape = JSON.stringify(keys);
    writer.uint(shapes.get(shape) ?? shapes.size);
    if (!shapes.has(shape)) {
      shapes.set(shape, shapes.size);
      writer.list(keys, writeString);
    }
    for (const key of keys) write(fields[key]);
  }

  function writeContainer(value: object): void {
    containers.set(value, containers.size);
    if (hook?.(value, write)) return;
    const kind = kindOf(value) as number;
    writer.u8(kind);
    if (kind < ARRAY) {
      writeFields(value as Fields);
    } else if (kind === ARRAY) {
      const items = value as unknown[];
      writer.uint(items.length);
      for (let i = 0; i < items.length; i++) {
        if (i in items) write(items[i]);
        else writer.u8(HOLE);
      }
    } else if (kind < TYPED_ARRAY) {
      writer.uint((value as Set<unknown>).size);
      (value as Map<unknown, unknown>).forEach((item, key) => {
        write(key);
        if (kind === MAP) write(item);
      });
    } else {
      writer.blob(canonicalBytes(value as TypedArray));
    }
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
      if (index === undefined) writeContainer(value);
      else writer.u8(REFERENCE).uint(index);
    } else {
      writer.u8(value ? TRUE : value === false ? FALSE : value === null ? NULL : UNDEFINED);
    }
    if (writer.length > MAX_STATE_BYTES) tooLarge();
  }
  write(state);
}

export function readPlain(reader: Reader, hook?: ReadHook): unknown {
  const containers: object[] = [];
  /** Each shape as an object to clone, on which even "__proto__" is an ordinary field. */
  const shapes: Fields[] = [];
  const keep = <T extends object>(container: T): T => {
    containers.push(container);
    return container;
  };

  const readUnit = (): number => reader.uint();
  const readString = (): string => stringOfUnits(reader.count(), readUnit);

  function readFields(tag: number, depth: number): Fields {
    const index = reader.uint();
    if (index === shapes.length) {
      // Zeros, since V8 boxes every number in a field that once held something else.
      shapes.push(Object.fromEntries(reader.list(() => [readString(), 0])));
    }
    const fields = keep({ ...(shapes[index] ?? malformed("an unknown shape")) });
    if (tag === BARE_OBJECT) Object.setPrototypeOf(fields, null);
    for (const key in fields) fields[key] = read(depth);
    return fields;
  }

  function readContainer(tag: number, depth: number): object {
    if (tag === OBJECT || tag === BARE_OBJECT) return readFields(tag, depth);
    if (tag === REGISTERED && hook) return hook(keep, read, depth);
    const count = reader.count();
    if (tag === ARRAY) {
      const items = keep<unknown[]>([]);
      while (items.length < count) {
        const itemTag = reader.u8();
        if (itemTag === HOLE) items.length++;
        else items.push(read(depth, itemTag));
      }
      return items;
    }
    if (tag === MAP) {
      const map = keep(new Map());
      for (let i = 0; i < count; i++) map.set(read(depth), read(depth));
      return map;
    }
    if (tag === SET) {
      const set = keep(new Set());
      for (let i = 0; i < count; i++) set.add(read(depth));
      return set;
    }
    const Type = TYPED_ARRAYS[tag - TYPED_ARRAY];
    if (!Type || count % Type.BYTES_PER_ELEMENT) return malformed("an unknown value");
    return keep(new Type(new Uint8Array(reader.raw(count)).buffer));
  }

  function read(depth: number, tag = reader.u8()): unknown {
    if (tag <= TRUE) return [undefined, null, false, true][tag];
    if (tag === INTEGER) return reader.int();
    if (tag === FLOAT) return reader.f64();
    if (tag === NAN) return NaN;
    if (tag === STRING) return readString();
    if (tag === BIGINT)
      return BigInt(/^-?\d+$/.exec(readString())?.[0] ?? malformed("a bad bigint"));
    if (tag === REFERENCE) return containers[reader.uint()] ?? malformed("an unknown reference");
    return depth > MAX_STATE_DEPTH
      ? malformed("it nests too deeply")
      : readContainer(tag, depth + 1);
  }
  return read(0);
}
