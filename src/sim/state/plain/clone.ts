import type { Fields } from "./kinds.ts";

type Clone = (object: object) => Fields;

/**
 * A spread is three times as fast while it has met at most four shapes of object, and an engine keeps
 * that count for each place in the source. So these are alike on purpose: they share out the shapes.
 */
const SPREADS: readonly Clone[] = [
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
  (object) => ({ ...object }),
];

/** A spread that follows another is never a quick one. */
const NO_FIELDS = {};

/**
 * A shallow copy of a plain object, which has `primitives` fields that hold no object.
 *
 * The V8 of Node 20, the last without `Object.groupBy`, gives a quick spread a hidden class of its own,
 * in which numbers are boxed. A game's `step` then loses more than the copy has gained.
 */
export const cloneFields = (object: object, primitives: number): Fields =>
  (Object as { groupBy?: unknown }).groupBy
    ? (SPREADS[primitives % SPREADS.length] as Clone)(object)
    : { ...NO_FIELDS, ...object };
