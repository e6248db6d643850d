// Writes the delta of a branch from a list of what happened to it, without looking at the rest.
import { type Writer, zigzag } from "../../../base/bytes.ts";
import { ADD, CHANGE, KEEP, MASK, MAX_MASK_ITEMS, RUNS, SEEK } from "./delta.ts";

export interface Edit {
  /** `ADD`, `CHANGE`, or `SEEK` past an item that is gone. */
  readonly kind: number;
  /** Of the old item. A new one goes before it. */
  readonly place: number;
}

/**
 * Gives the bytes that `writeDelta` would. `edits` are in the order of their items, and `write` is
 * called with the new place of each that is added or changed.
 */
export function writeEdits<T extends Edit>(
  writer: Writer,
  edits: readonly T[],
  length: number,
  write: (edit: T, i: number) => void,
): void {
  if (length <= MAX_MASK_ITEMS && edits.every(({ kind }) => kind === CHANGE)) {
    writer.uint(8 * edits.reduce((mask, { place }) => mask | (1 << place), 0) + MASK);
    for (const edit of edits) write(edit, edit.place);
    return;
  }
  writer.uint(8 * length + RUNS);
  // The next old item, the one that the reader has next, and the next new one.
  let [place, cursor, i] = [0, 0, 0];
  const startRun = (kind: number, count: number): void => {
    if (kind !== ADD) {
      if (place !== cursor) writer.uint(4 * zigzag(place - cursor) + SEEK);
      place += count;
      cursor = place;
    }
    writer.uint(4 * count + kind);
  };
  for (let at = 0; at < edits.length; ) {
    const { kind, place: first } = edits[at] as T;
    if (first > place) {
      i += first - place;
      startRun(KEEP, first - place);
    }
    if (kind === SEEK) {
      place++;
      at++;
      continue;
    }
    // Items that are gone do not part a run of new ones.
    let [end, count, after] = [at, 0, first];
    for (; end < edits.length; end++) {
      const next = edits[end] as T;
      if (next.place !== after || (kind === ADD ? next.kind === CHANGE : next.kind !== CHANGE))
        break;
      if (next.kind !== ADD) after++;
      if (next.kind !== SEEK) count++;
    }
    startRun(kind, count);
    for (; at < end; at++) if (edits[at]?.kind !== SEEK) write(edits[at] as T, i++);
    place = after;
  }
  if (i < length) startRun(KEEP, length - i);
}
