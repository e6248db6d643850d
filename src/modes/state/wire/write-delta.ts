// Writes what delta.ts reads. The bytes follow from the values of the two trees, and not from which
// of their branches are the same objects: that may depend on what other viewers see.
import { type Writer, zigzag } from "../../../base/bytes.ts";
import { writePlain } from "../../../sim/state/plain/codec.ts";
import {
  ADD,
  CHANGE,
  KEEP,
  LEAF,
  LINKED,
  MASK,
  MAX_MASK_ITEMS,
  NEW,
  numberOf,
  RUNS,
  SEEK,
  writeNumber,
} from "./delta.ts";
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

/** How a branch differs from `base`, where that is known without comparing the two. */
export interface KnownChange {
  readonly base: Tree;
  readonly rounding: Rounding;
  write(writer: Writer): void;
}

/** By the branch that each leads to. None is between equal branches. */
export type KnownChanges = Map<Branch, KnownChange>;

function allEqual(olds: readonly Tree[], items: readonly Tree[], known?: KnownChanges): boolean {
  if (olds === items) return true;
  if (olds.length !== items.length) return false;
  for (let i = 0; i < items.length; i++) if (!isEqual(olds[i], items[i], known)) return false;
  return true;
}

/** Whether two trees give the same state. */
export function isEqual(old: Tree, next: Tree, known?: KnownChanges): boolean {
  if (isSame(old, next)) return true;
  if (!isBranch(old) || !isBranch(next) || old.kind !== next.kind) return false;
  if (known?.get(next)?.base === old) return false;
  const needsKeys = hasKeys(next.kind) && old.keys !== next.keys;
  if (needsKeys && !allEqual(old.keys ?? [], next.keys ?? [])) return false;
  return next instanceof PackedTable && next.hasColumnsOf(old)
    ? next.equals(0, old, 0, next.keys.length)
    : allEqual(old.items, next.items, known);
}

/** A function of its own, so that engines see only short branches here, which are mostly numbers. */
function writeMasked(
  writer: Writer,
  olds: Branch["items"],
  next: Branch,
  outer: Rounding,
  known?: KnownChanges,
): void {
  const { items } = next;
  let mask = 0;
  for (let i = 0; i < items.length; i++) if (!isEqual(olds[i], items[i], known)) mask |= 1 << i;
  writer.uint(8 * mask + MASK);
  for (let i = 0; mask; i++, mask >>= 1) {
    if (!(mask & 1)) continue;
    const item = items[i];
    const rounding = roundingOf(next, i, outer);
    if (typeof item === "number") writeNumber(writer, numberOf(olds[i]), item, rounding.scale);
    else writeDelta(writer, olds[i], item, rounding, known);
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

function writeItems(
  writer: Writer,
  base: Branch,
  next: Branch,
  rounding: Rounding,
  known?: KnownChanges,
): void {
  const { kind, keys, items } = next;
  const olds = base.items;
  writeRuns(
    writer,
    matchKeys(base, keys, items.length),
    (i, place) => isEqual(olds[place], items[i], known),
    (i, place) => {
      if (place < 0 && hasKeys(kind)) writeDelta(writer, keys?.[i - 1], keys?.[i], rounding);
      const before = place < 0 ? items[i - 1] : olds[place];
      writeDelta(writer, before, items[i], roundingOf(next, i, rounding), known);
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

export function writeDelta(
  writer: Writer,
  old: Tree,
  next: Tree,
  rounding: Rounding,
  known?: KnownChanges,
): void {
  if (!isBranch(next)) {
    if (typeof next === "number") writeNumber(writer, numberOf(old), next, rounding.scale);
    else writePlain(writer.uint(LEAF), next);
    return;
  }
  if (next.kind === GRAPH) {
    writeItems(writer.uint(8 * next.items.length + LINKED), asGraph(old), next, rounding, known);
    return;
  }
  const base = rootOf(old);
  const change = known?.get(next);
  if (change && change.base === base && change.rounding === rounding) {
    change.write(writer);
    return;
  }
  if (next instanceof PackedTable && next.hasColumnsOf(base)) {
    writeTable(writer, base, next, rounding);
    return;
  }
  const { kind, keys, items } = next;
  if (!isBranch(base) || base.kind !== kind) {
    writePlain(writer.uint(8 * items.length + NEW), kind);
    writeItems(writer, { kind, keys: undefined, items: [] }, next, rounding, known);
  } else if (
    items.length <= MAX_MASK_ITEMS &&
    items.length === base.items.length &&
    sameItems(keys, base.keys)
  ) {
    writeMasked(writer, base.items, next, rounding, known);
  } else {
    writeItems(writer.uint(8 * items.length + RUNS), base, next, rounding, known);
  }
}
