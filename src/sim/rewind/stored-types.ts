// A history is plain data, so its poses name their types. Rooms and replays store these names.
import { ARRAY, kindOfPrototype, TYPED_ARRAY, TYPED_ARRAYS } from "../state/plain/kinds.ts";
import type { TypeRegistry } from "../state/plain/parts.ts";
import type { TypeOf } from "../view/pose-types.ts";

/** A class that no store declares, such as one inside a custom state. */
const UNDECLARED = true;

export interface StoredTypes {
  /** Gives a tag of plain/kinds.ts, a declared name, or `UNDECLARED`. */
  readonly typeOf: TypeOf;
  /** `livePrototype` is that of the same object now, if it is still there. */
  prototypeOf(type: unknown, livePrototype: unknown): unknown;
}

export const storedTypes = (registry: TypeRegistry | undefined): StoredTypes => ({
  typeOf: (prototype) => kindOfPrototype(prototype) ?? registry?.nameOf(prototype) ?? UNDECLARED,
  prototypeOf(type, livePrototype) {
    if (type === UNDECLARED) return livePrototype;
    if (typeof type === "string") return registry?.named(type)?.prototype;
    if (type === ARRAY) return Array.prototype;
    return TYPED_ARRAYS[(type as number) - TYPED_ARRAY]?.prototype ?? null;
  },
});
