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
//
// This file has the numbers and the reader; write-delta.ts has the writer.
import { malformed, type Reader, unzigzag, type Writer, zigzag } from "../../../base/bytes.ts";
import { MAX_RECURSION } from "../../../sim/state/plain/check.ts";
import { readPlain, writePlain } from "../../../sim/state/plain/codec.ts";
import type { Rounding } from "./precision.ts";
import { asGraph, type Branch, hasKeys, isBranch, rootOf, roundingOf, type Tree } from "./tree.ts";

export const [STEPS, FLOAT, LEAF, MASK, RUNS, NEW, LINKED] = [0, 1, 2, 3, 4, 5, 6];
export const [KEEP, CHANGE, SEEK, ADD] = [0, 1, 2, 3];
export const MAX_MASK_ITEMS = 30;
/** Above what `capture` makes, where an instance takes two levels. */
const MAX_TREE_DEPTH = 3 * MAX_RECURSION;
const MAX_STEPS = 2 ** 44;

const float = /* @__PURE__ */ new Float32Array(1);
const floatBits = /* @__PURE__ */ new Int32Array(float.buffer);

export const numberOf = (tree: Tree): number => (Number.isFinite(tree) ? (tree as number) : 0);

function bitsOf(value: number): number {
  float[0] = value;
  return floatBits[0] as number;
}

const stepped = (from: number, steps: number, scale: number): number =>
  (Math.round(from * scale) + steps) / scale + 0;

export function writeNumber(writer: Writer, from: number, next: number, scale: number): void {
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
