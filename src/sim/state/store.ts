import type { Reader, Writer } from "../../base/bytes.ts";

/** A class, whatever its constructor takes. */
export interface Class<Instance = object> {
  readonly prototype: Instance;
  readonly name: string;
}

/**
 * How one kind of state is copied, hashed, saved and freed. `slab`, `custom` and `plain` each make
 * one. The law for every store: restoring a state, from a copy or from bytes, and continuing equals
 * never having stopped.
 */
export interface Store<S = unknown> {
  /** The class of its states, by which `plain` knows one that is a part of a larger state. */
  readonly type?: Class<unknown> | undefined;
  /** An independent copy. `spare` is a state that is no longer needed: reuse it or free it. */
  copy(state: S, spare?: S): S;
  /** A safe integer that is equal for equal states on every engine. */
  hash(state: S): number;
  write(writer: Writer, state: S): void;
  /** Must not keep views of the reader's bytes. */
  read(reader: Reader): S;
  /** Frees what the garbage collector cannot. Called at most once for a state. */
  dispose?(state: S): void;
  /** The state as named data, for reports that say where two states differ. */
  inspect?(state: S): unknown;
  /** @internal It can leave nothing out, as a serializer can, so equal hashes need no closer look. */
  readonly hashesAll?: true;
}

/** The default store has no `write`, which a page would carry and never call: use `writeState`. */
export type GameStore = Omit<Store, "write"> & Partial<Pick<Store, "write">>;
