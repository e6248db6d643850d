// One tree as changes to another. Each value starts with a varint, `8 * argument + operation`:
//
//   STEPS  a number that is `argument` (zigzag) steps of its precision from the old one
//   FLOAT  a 32-bit float whose bits are `argument` (zigzag) from the old one's
//   LEAF   any other primitive, as sim/state/plain/codec.ts writes it
//   MASK   a branch with the old one's keys: a bit for each item that follows
//   RUNS   a branch of `argument` items, as runs over the old one's
//   NEW    its kind, then as RUNS over nothing
//   LINKED a graph, as RUNS over the old one, or over a graph of the old tree alone
//
// A run is a varint, `4 * count + kind`: KEEP or CHANGE the next old items, SEEK among them (zigzag),
// or ADD items, each with its key and as changes to the item before it.
//
// So an entity has no id on the wire that could be reused too soon: it is addressed by its place in
// a frame that both ends hold, and a rollback goes back to such a frame.
import { malformed, type Reader, unzigzag, type Writer, zigzag } from "../../../base/bytes.ts";
import { MAX_RECURSION } from "../../../sim/state/plain/check.ts";
import { readPlain, writePlain } from "../../../sim/state/plain/codec.ts";
import { matchKeys } from "./match-keys.ts";
import { PackedTable } from "./packed-table.ts";
import type { Rounding } from "./precision.ts";
import {
  asGraph,
  type Branch,
  GRAPH,
  hasKeys,
  isBranch,
  isSame,
  rootOf,
  roundingOf,
  sameItems,
  type Tree,
} from "./tree.ts";

const [STEPS, FLOAT, LEAF, MASK, RUNS, NEW, LINKED] = [0, 1, 2, 3, 4, 5, 6];
const [KEEP, CHANGE, SEEK, ADD] = [0, 1, 2, 3];
const MAX_MASK_ITEMS = 30;
/** Above what `capture` makes, where an instance takes two levels. */
const MAX_TREE_DEPTH = 3 * MAX_RECURSION;
const MAX_STEPS = 2 ** 44;

const float = /* @__PURE__ */ new Float32Array(1);
const floatBits = /* @__PURE__ */ new Int32Array(float.buffer);

const numberOf = (tree: Tree): number => (Number.isFinite(tree) ? (tree as number) : 0);

function bitsOf(value: number): number {
  float[0] = value;
  return floatBits[0] as number;
}

const stepped = (from: number, steps: number, scale: number): number =>
  (Math.round(from * scale) + steps) / scale + 0;

function writeNumber(writer: Writer, from: number, next: number, scale: number): void {
  if (scale !== 1 || Number.isInteger(next)) {
    const steps = Math.round(next * scale) - Math.round(from * scale);
    if (Math.abs(steps) < MAX_STEPS && Object.is(stepped(from, steps, scale), next)) {
      writer.uint(8 * zigzag(steps) + STEPS);
      return;
    }
  }
  if (Math.fround(next) === next) writer.uint(8 * zigzag(bitsOf(next) - bitsOf(from)) + FLOAT);
  else writePlain(writer.uint(LEAF), next);
}

/** A function of its own, so that engines see only short branches here, which are mostly numbers. */
function writeMasked(writer: Writer, olds: Branch["items"], next: Branch, outer: Rounding): void {
  const { items } = next;
  let mask = 0;
  for (let i = 0; i < items.length; i++) if (!isSame(items[i], olds[i])) mask |= 1 << i;
  writer.uint(8 * mask + MASK);
  for (let i = 0; mask; i++, mask >>= 1) {
    if (!(mask & 1)) continue;
    const item = items[i];
    const rounding = roundingOf(next, i, outer);
    if (typeof item === "number") writeNumber(writer, numberOf(olds[i]), item, rounding.scale);
    else writeDelta(writer, olds[i], item, rounding);
  }
}

/** `places` has each item's old place, or -1. `write` is called for those added or changed. */
function writeRuns(
  writer: Writer,
  places: readonly number[],
  isKept: (i: number, place: number) => boolean,
  write: (i: number, place: number) => void,
): void {
  const kindAt = (i: number): number => {
    const place = places[i] as number;
    return place < 0 ? ADD : isKept(i, place) ? KEEP : CHANGE;
  };
  for (let start = 0, cursor = 0, end = 1; start < places.length; start = end++) {
    const kind = kindAt(start);
    const first = places[start] as number;
    while (
      end < places.length &&
      kindAt(end) === kind &&
      (kind === ADD || places[end] === first + end - start)
    )
      end++;
    if (kind !== ADD) {
      if (first !== cursor) writer.uint(4 * zigzag(first - cursor) + SEEK);
      cursor = first + end - start;
    }
    writer.uint(4 * (end - start) + kind);
    for (let i = start; i < end && kind !== KEEP; i++) write(i, places[i] as number);
  }
}

function writeItems(writer: Writer, base: Branch, next: Branch, rounding: Rounding): void {
  const { kind, keys, items } = next;
  const olds = base.items;
  writeRuns(
    writer,
    matchKeys(base, keys, items.length),
    (i, place) => isSame(olds[place], items[i]),
    (i, place) => {
      if (place < 0 && hasKeys(kind)) writeDelta(writer, keys?.[i - 1], keys?.[i], rounding);
      const before = place < 0 ? items[i - 1] : olds[place];
      writeDelta(writer, before, items[i], roundingOf(next, i, rounding));
    },
  );
}

/** A row as changes to the row of `base` at `place`, or to nothing at -1. */
function writeRow(
  writer: Writer,
  base: PackedTable,
  place: number,
  next: PackedTable,
  row: number,
  outer: Rounding,
): void {
  const { names, cells } = next;
  const width = names.length;
  if (place < 0 || width > MAX_MASK_ITEMS) {
    writeDelta(writer, place < 0 ? undefined : base.row(place), next.row(row), outer);
    return;
  }
  const olds = base.cells;
  let mask = 0;
  for (let i = 0; i < width; i++) {
    if (!Object.is(cells[row * width + i], olds[place * width + i])) mask |= 1 << i;
  }
  writer.uint(8 * mask + MASK);
  for (let i = 0; mask; i++, mask >>= 1) {
    if (!(mask & 1)) continue;
    const before = numberOf(olds[place * width + i]);
    writeNumber(writer, before, cells[row * width + i] as number, outer.under(names[i]).scale);
  }
}

/** The bytes that the two tables would give as Maps of objects. */
function writeTable(writer: Writer, base: PackedTable, next: PackedTable, outer: Rounding): void {
  const { keys } = next;
  const isKept = (row: number, place: number): boolean => next.equals(row, base, place);
  if (keys.length <= MAX_MASK_ITEMS && sameItems(keys, base.keys)) {
    const changed = [...keys.keys()].filter((row) => !isKept(row, row));
    writer.uint(8 * changed.reduce((mask, row) => mask | (1 << row), 0) + MASK);
    for (const row of changed) writeRow(writer, base, row, next, row, outer);
    return;
  }
  writer.uint(8 * keys.length + RUNS);
  writeRuns(writer, matchKeys(base, keys, keys.length), isKept, (row, place) => {
    if (place >= 0) return writeRow(writer, base, place, next, row, outer);
    writeDelta(writer, keys[row - 1], keys[row], outer);
    writeRow(writer, next, row - 1, next, row, outer);
  });
}

export function writeDelta(writer: Writer, old: Tree, next: Tree, rounding: Rounding): void {
  if (!isBranch(next)) {
    if (typeof next === "number") writeNumber(writer, numberOf(old), next, rounding.scale);
    else writePlain(writer.uint(LEAF), next);
    return;
  }
  if (next.kind === GRAPH) {
    writeItems(writer.uint(8 * next.items.length + LINKED), asGraph(old), next, rounding);
    return;
  }
  const base = rootOf(old);
  if (next instanceof PackedTable && next.hasColumnsOf(base)) {
    writeTable(writer, base, next, rounding);
    return;
  }
  const { kind, keys, items } = next;
  if (!isBranch(base) || base.kind !== kind) {
    writePlain(writer.uint(8 * items.length + NEW), kind);
    writeItems(writer, { kind, keys: undefined, items: [] }, next, rounding);
  } else if (
    items.length <= MAX_MASK_ITEMS &&
    items.length === base.items.length &&
    sameItems(keys, base.keys)
  ) {
    writeMasked(writer, base.items, next, rounding);
  } else {
    writeItems(writer.uint(8 * items.length + RUNS), base, next, rounding);
  }
}

function readRuns(
  reader: Reader,
  base: Branch,
  length: number,
  rounding: Rounding,
  depth: number,
): Branch {
  // An old item is used once, and a new one takes a byte.
  if (length > base.items.length + reader.left) malformed("it is cut short");
  const items: Tree[] = [];
  const keys = hasKeys(base.kind) ? ([] as Tree[]) : undefined;
  const next = { kind: base.kind, keys, items };
  for (let cursor = 0; items.length < length; ) {
    const head = reader.uint();
    const [kind, count] = [head % 4, Math.floor(head / 4)];
    if (kind === SEEK) {
      cursor += unzigzag(count);
      continue;
    }
    const inBase = kind === ADD || (cursor >= 0 && cursor + count <= base.items.length);
    if (!inBase || items.length + count > length) malformed("a run is out of range");
    for (let left = count; left > 0; left--) {
      keys?.push(
        kind === ADD ? readDelta(reader, keys.at(-1), rounding, depth) : base.keys?.[cursor],
      );
      const before = kind === ADD ? items.at(-1) : base.items[cursor++];
      items.push(
        kind === KEEP
          ? before
          : readDelta(reader, before, roundingOf(next, items.length, rounding), depth),
      );
    }
  }
  return next;
}

/** @throws `bad_message` */
export function readDelta(reader: Reader, old: Tree, rounding: Rounding, depth = 0): Tree {
  const head = reader.uint();
  const [operation, argument] = [head % 8, Math.floor(head / 8)];
  if (depth > MAX_TREE_DEPTH) malformed("it nests too deeply");
  if (operation === STEPS) return stepped(numberOf(old), unzigzag(argument), rounding.scale);
  if (operation === FLOAT) {
    floatBits[0] = bitsOf(numberOf(old)) + unzigzag(argument);
    return float[0];
  }
  if (operation === LEAF || operation === NEW) {
    const leaf = readPlain(reader) as Tree;
    if (isBranch(leaf)) malformed("a leaf that is not one");
    if (operation === LEAF) return leaf;
    if (typeof leaf !== "number" && typeof leaf !== "string") malformed("an unknown value");
    return readRuns(
      reader,
      { kind: leaf as number, keys: undefined, items: [] },
      argument,
      rounding,
      depth + 1,
    );
  }
  if (operation === LINKED) return readRuns(reader, asGraph(old), argument, rounding, depth + 1);
  const base = rootOf(old);
  if (!isBranch(base) || operation > NEW) return malformed("a change to what is not there");
  if (operation === RUNS) return readRuns(reader, base, argument, rounding, depth + 1);
  const items = base.items.map((item, i) =>
    i < MAX_MASK_ITEMS && argument & (1 << i)
      ? readDelta(reader, item, roundingOf(base, i, rounding), depth + 1)
      : item,
  );
  return { kind: base.kind, keys: base.keys, items };
}
